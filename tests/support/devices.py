"""Runs what a project built, in a fresh process, on one device."""

import functools
import os
import re
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass

import pytest

from .child import SKIPPED
from .projects import FAKE_CUDA, HERE, PACKAGES, shell

PATHS = [str(HERE), str(PACKAGES)]
TIMED_OUT = 124
PRELUDE = f"import sys; sys.path[:0] = {PATHS}; from child import *; run_script(sys.argv[1], globals())"


@functools.cache
def gpu_is_present():
    probe = "import ctypes, sys; sys.exit(ctypes.CDLL('libcuda.so.1').cuInit(0))"
    return subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False).returncode == 0


def each_check(project):
    """Make one test of each check in a library from `checks`."""
    pattern = r"^\s*(?:CHECK\(|subroutine check_)(\w+)"
    names = [name for text in project.files.values() for name in re.findall(pattern, text, re.MULTILINE)]
    assert names, f"{project.target} has no checks"
    return pytest.mark.each_check(names=names)


def driver_with_no_compiler(folder):
    """The variables for a fake driver whose compiler's library lacks the nvPTXCompiler functions."""
    shell("gcc -shared -x c /dev/null -o libnvidia-ptxjitcompiler.so.1", folder)
    return {"LD_LIBRARY_PATH": f"{folder}{os.pathsep}{Device('fake')._choice()['LD_LIBRARY_PATH']}"}


@dataclass(frozen=True)
class Device:
    """Every method takes environment variables as keywords; None unsets one."""

    name: str
    prebuild: bool = False

    def _choice(self):
        if self.name != "fake":
            return {"GPULD_DEVICE": self.name}
        assert (FAKE_CUDA / "libcuda.so.1").exists(), "the fake driver is built by -DGPULD_TESTS=ON"
        path = os.pathsep.join(filter(None, [str(FAKE_CUDA), os.environ.get("LD_LIBRARY_PATH")]))
        return {"GPULD_DEVICE": "nvidia", "LD_LIBRARY_PATH": path}

    def run(self, project, *command, status=0, **variables):
        """Run a program in the project's folder. `status=None` accepts any exit status."""
        folder = project.build()
        if self.prebuild:
            pytest.skip("prebuilt")
        environment = {**os.environ, **self._choice(), **variables}
        wrapper = shlex.split(environment.get("GPULD_TEST_GPU_WRAPPER") or "") if self.name == "nvidia" else []
        done = subprocess.run(
            ["timeout", "--kill-after=2", environment.get("GPULD_TEST_SECONDS", "90"), *wrapper, *command],
            cwd=folder,
            env={name: str(value) for name, value in environment.items() if value is not None},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if wrapper and status != 0 and done.returncode == 0:
            # compute-sanitizer drops the exit status of a program that made no CUDA call.
            return self.run(project, *command, status=status, **{**variables, "GPULD_TEST_GPU_WRAPPER": None})
        if done.returncode == SKIPPED:
            pytest.skip(done.stderr.strip())
        if status is not None and done.returncode != status:
            pytest.fail(f"in {folder}: {_outcome(done)}", pytrace=False)
        return done

    def python(self, project, script, status=0, **variables):
        return self.run(project, sys.executable, "-c", PRELUDE, textwrap.dedent(script), status=status, **variables)

    def call(self, project, function, *arguments, **variables):
        """The double that a function of the project's library returns."""
        script = f"print('\\n', load({project.target!r}).{function}(*{arguments!r}), file=sys.stderr)"
        return float(self.python(project, script, **variables).stderr.split()[-1])

    def refused(self, project, script, **variables):
        """The message with which gpuld ends a script."""
        message = self.python(project, script, status=1, **variables).stderr
        assert message.startswith("gpuld: "), message
        return message

    def check(self, project, names, **variables):
        def attempt(group):
            script = f"run_checks({project.target!r}, {group!r}, ignore_values={self.name == 'fake'})"
            return self.python(project, script, status=None, **variables)

        together = attempt(names)
        if together.returncode == 0:
            return
        assert together.returncode != TIMED_OUT, f"no end to the last of: {together.stdout[-300:]}"
        alone = {name: attempt([name]) for name in names} if len(names) > 1 else {}
        failures = [f"{name}: {_outcome(done)}" for name, done in alone.items() if done.returncode]
        pytest.fail(f"in {project.folder}:\n" + "\n".join(failures or [_outcome(together)]), pytrace=False)


def _outcome(done):
    return f"exit status {done.returncode}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
