"""Programs from tests/generator give the answer that they give with their directives ignored."""

import sys

import pytest

from generator.libraries import batches, recipe
from generator.programs import program
from support import ROOT, Project

RUN = (sys.executable, str(ROOT / "tests/generator/run.py"), "--jobs=1", ".")
TOGETHER = 12
LIBRARIES = {f"{seeds[0]}-{seeds[-1]}": Project(*recipe(seeds)) for seeds in batches(range(8 * TOGETHER), TOGETHER)}


@pytest.mark.devices("checked", "nvidia")
@pytest.mark.parametrize("seeds", LIBRARIES)
def test_directives_change_no_answer(device, seeds):
    assert device.run(LIBRARIES[seeds], *RUN).stdout == f"{TOGETHER} passed, 0 failed\n"


@pytest.mark.devices("host")
def test_a_wrong_answer_and_a_crash_are_named_and_the_rest_still_run(device):
    files, commands = recipe([0, 8, 16])
    output = next(iter(program(0).outputs))
    files["faults.sed"] = f"/^void program_0(/a {output}[0] = 1000;\n/^void program_8(/a abort();\n"
    faulty = "sed -i -f faults.sed main.c; gcc -w -fPIC -shared apart.c main.c -o offloaded.so"
    said = device.run(Project(files, f"{commands.splitlines()[0]}; {faulty}"), *RUN, status=1).stdout
    assert said.startswith(f"seed 0: {output}[0] is ")
    assert "seed 8: exit status -6\n" in said
    assert said.endswith("1 passed, 2 failed\n")
