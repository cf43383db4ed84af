"""Runs each file in the folders here: a program that checks one rule, named in its first line, and exits 0 if it holds.

Comment lines of these forms say how:

    flags: -acc -O2             the driver's flags
    needs: a GPU                it runs billions of iterations, so CI only links it
    needs: GCC 15               an older parser refuses it
    most launches: 3
    refused with: PATTERN       the build or the run must end in an error that matches
    or refused with: PATTERN    it may do that instead of passing
    reports: PATTERN            it has a fault, which `checked` must report; no other device runs it

Each runs on the CPU in CI and on a GPU from the pack. On the fake driver, which runs no kernel, its code must link.
"""

import re
from pathlib import Path

import pytest

from support import Project
from support.devices import TIMED_OUT
from support.projects import DRIVERS

HERE = Path(__file__).absolute().parent
KEYS = ("flags", "needs", "most launches", "refused with", "or refused with", "reports")
CRASH = re.compile("internal compiler error|kernel faulted|Segmentation")
REGION = re.compile(
    r"acc (parallel|kernels|serial)|omp target(?! (data|enter|exit|update))|do concurrent", re.IGNORECASE
)


class Program:
    def __init__(self, path):
        text = path.read_text()
        self.name = f"{path.parent.name}/{path.stem}"
        self.header = dict(re.findall(rf"^(?://|!) ({'|'.join(KEYS)}): (.*)", text, re.MULTILINE))
        self.refusal = self.header.get("refused with") or self.header.get("or refused with")
        self.has_region = bool(REGION.search(text))
        command = f"{DRIVERS[path.suffix.lower()]} {path.name} {self.header['flags']} -o program"
        if oldest := re.search(r"GCC (\d+)", self.header.get("needs", "")):
            command = (
                f'[ "$(gpuld-cc -dumpversion | cut -d. -f1)" -ge {oldest[1]} ] || {{ touch old; exit; }}\n{command}'
            )
        self.has_library = "-cudalib=cu" in self.header["flags"] and not self.refusal
        if self.has_library:
            command += ' 2> errors || grep "cannot find CUDA\'s lib" errors > absent || { cat errors; false; }'
        self.project = Project({path.name: text}, command + " 2> errors || test $? = 1" * bool(self.refusal))

    def devices(self):
        if "reports" in self.header:
            return ["checked"]
        on_cpu = [] if "a GPU" in self.header.get("needs", "") else ["checked"]
        return [*on_cpu, "nvidia", *([] if self.refusal else ["fake"])]

    def expect_refusal(self, said):
        assert not CRASH.search(said), said
        # The file's own name and text are no evidence.
        messages = re.findall(r"(?:[Ee]rror|^gpuld): (.*(?:\n  [a-z].*)*)", said, re.MULTILINE)
        assert any(re.search(self.refusal, message) for message in messages), said


PROGRAMS = [Program(path) for path in sorted(HERE.glob("*/*")) if path.suffix.lower() in DRIVERS]
CASES = [
    pytest.param(device, program, marks=getattr(pytest.mark, device), id=f"{device}-{program.name}")
    for program in PROGRAMS
    for device in program.devices()
]


@pytest.mark.parametrize(("device", "program"), CASES, indirect=["device"])
def test_program(device, program):
    folder, header = program.project.folder, program.header
    if (folder / "old").exists():
        pytest.skip(f"needs {header['needs']}")
    if (folder / "absent").exists():
        pytest.skip((folder / "absent").read_text())
    if not (folder / "program").exists():
        program.expect_refusal((folder / "errors").read_text())
        return

    if device.name == "fake" and program.has_library:
        return  # It has linked. NVIDIA's libraries start only on a real driver.

    is_counted = device.name == "fake" or "most launches" in header
    done = device.run(program.project, "./program", status=None, NV_ACC_NOTIFY=1 if is_counted else None)
    said = re.sub(r"(?m)^launch .*\n", "", done.stderr)
    launches = done.stderr.count("\n") - said.count("\n")
    outcome = f"in {folder}: exit status {done.returncode}\n{done.stdout[-2000:]}{said[-2000:]}"
    if device.name == "fake":
        assert (launches or not program.has_region) and 0 <= done.returncode < TIMED_OUT and "gpuld:" not in said, (
            outcome
        )
    elif "reports" in header:
        assert done.returncode == 1 and re.search(header["reports"], said, re.DOTALL), outcome
    elif "refused with" in header or (program.refusal and done.returncode):
        assert done.returncode == 1, outcome
        program.expect_refusal(said)
    else:
        assert done.returncode == 0, outcome
        if is_counted:
            assert 0 < launches <= int(header["most launches"])
