"""examples/plugins."""

import pytest

from support import ROOT, Project

FOLDER = ROOT / "examples" / "plugins"
NAMES = ("Makefile", "core.h", "core.cu", "fall.cu", "wind.c", "main.c")
EXAMPLE = Project({name: (FOLDER / name).read_text() for name in NAMES}, "make")


@pytest.mark.devices("nvidia")
def test_the_plugins_share_the_state_of_the_core(device):
    lines = device.run(EXAMPLE, "./main", "./fall.so", "./wind.so", "./fall.so").stdout.splitlines()
    assert lines == ["after ./fall.so: -2048", "after ./wind.so: -1536", "after ./fall.so: -3584"]


def test_the_openacc_plugin_links_with_the_core(fake):
    fake.python(EXAMPLE, "load('wind.so').apply(); expect(len(Driver().launches()), 1)")


def test_with_no_gpu_the_program_says_why_and_gets_an_error_code(fake):
    done = fake.run(EXAMPLE, "./main", status=1)
    assert "`gravity` in" in done.stderr
    assert "no usable GPU" in done.stderr
