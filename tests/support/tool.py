"""Runs the `gpuld` command, and loads libraries for real to see whether it was right."""

import json
import os
import subprocess
import sys
from pathlib import Path

from .projects import PREFIX, Project

GPULD = PREFIX / "bin" / "gpuld"
LOADER = (
    "import ctypes, sys; loaded = [ctypes.CDLL(path, int(sys.argv[1])) for path in sys.argv[3:]]; exec(sys.argv[2])"
)
# Any architecture will do for a test of something else, and naming one keeps this machine's GPU out of it.
SM_90 = ("--arch", "sm_90")


def _run(command, place, variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    folder = place.folder if isinstance(place, Project) else Path(place)
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=90, check=False)


def gpuld(place, *arguments, status=0, **variables):
    """Run in a folder, or in a project's. `status=None` accepts any exit status."""
    done = _run([GPULD, *map(str, arguments)], place, variables)
    assert status is None or done.returncode == status, f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def report(place, *arguments, status=0, **variables):
    return json.loads(gpuld(place, *arguments, "--json", status=status, **variables).stdout)


def findings(place, *arguments, **variables):
    """Doctor's findings, once its exit status has been checked against them."""
    done = gpuld(place, "doctor", "--json", *SM_90, *arguments, status=None, **variables)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "fault" for finding in found), done.stderr
    for finding in found:
        assert all(finding.values()), finding
    return found


def faults(place, *arguments, **variables):
    return [finding for finding in findings(place, *arguments, **variables) if finding["severity"] == "fault"]


def the(found, kind, severity="fault"):
    """All that the one finding of a kind says, as text. It must be the only finding of its severity, if a fault."""
    matching = [f for f in found if f["severity"] == severity and (severity == "fault" or f["kind"] == kind)]
    assert [finding["kind"] for finding in matching] == [kind], found
    (finding,) = matching
    return "\n".join(
        [f"{finding['file']}: {finding['summary']}", *finding["evidence"], finding["effect"], finding["fix"]]
    )


def really_load(place, *paths, then="", mode=os.RTLD_GLOBAL, **variables):
    """Load libraries in a fresh Python, and run a statement that sees them as `loaded`."""
    paths = [path if "/" in str(path) else f"./{path}" for path in paths]
    return _run([sys.executable, "-c", LOADER, str(mode), then, *paths], place, variables)
