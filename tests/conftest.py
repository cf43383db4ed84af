"""Fixtures for the behavioural tests.

    GPULD_TEST_PREFIX=build build/venv/bin/pytest tests/language/test_data.py -k copyin  # `make test` runs all

A rule that one program can check is a file under programs/, whose test_programs.py says how to write it. Any other
test describes what to build, then runs it in a fresh process and checks a value:

    from support import Project, checks, each_check, library

    SUM = library("sum.c", "double total(int n) { ... }")   # libsum.so; the suffix picks the driver
    PAIR = Project({"a.c": ..., "b.cu": ...}, "any shell commands, with the drivers on PATH")

    def test_rule(device):                                  # on `emulated` and `nvidia`; in language/, `checked` too
        assert device.call(SUM, "total", 4) == 6            # functions return doubles
        device.python(PAIR, 'assert load("liba.so").f(1.5) == 3')   # sees support/child.py; returns the process
        assert device.run(PAIR, "./program").stdout == "3\\n"
        assert "is not present" in device.refused(SUM, "load('libsum.so').bad()")   # exit status 1; returns stderr

    @pytest.mark.devices("nvidia")                          # or any of "checked", "emulated", "host", "fake"

    def test_calls(fake):                                   # `nvidia` over tests/fake_cuda, which runs no kernel
        fake.python(SUM, "load('libsum.so').total(4); expect(Driver().calls('cuLaunchKernel'), 1)", FAKE_CUDA_SM=80)

Rules that are easiest to state in C, C++ or Fortran share a library, and each becomes a test:

    DATA = checks("data.c", "CHECK(copyin_is_one_way) { ...; EXPECT(a[0], 1); }")   # support/check.h, check.f90

    @each_check(DATA)
    def test_data(device, check):
        device.check(DATA, check)

Checks also run on `fake` with their values ignored, which shows that their code links and their CUDA calls are legal.

Projects are built on first use and cached by content; `project.folder` is read-only. `make gpu-tests` prebuilds them
for a machine with no compiler, so a GPU test must define each one at module level or before it first runs anything.
Tests that need no device can use `support.PREFIX` and `support.shell(commands, tmp_path)`.
"""

import pytest

pytest.register_assert_rewrite("support")

from support import Device, Project, gpu_is_present  # noqa: E402
from support.projects import PACKED  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--prebuild", action="store_true", help="build what the selected tests need, and run nothing")


def pytest_configure(config):
    config.addinivalue_line("markers", "fake: runs on the fake CUDA driver")


def pytest_generate_tests(metafunc):
    chosen = any(
        marker.kwargs.get("indirect") == ["device"] for marker in metafunc.definition.iter_markers("parametrize")
    )
    if "device" not in metafunc.fixturenames or chosen:
        return
    marker = metafunc.definition.get_closest_marker("devices")
    is_language = metafunc.definition.path.parent.name == "language"
    devices = marker.args if marker else ("emulated", *["checked"] * is_language, "nvidia")
    marker = metafunc.definition.get_closest_marker("each_check")
    if not marker:
        cases = [pytest.param(device, marks=getattr(pytest.mark, device)) for device in devices]
        metafunc.parametrize("device", cases, indirect=True)
        return
    # Loading device code costs more than all of a library's checks, so there they first try to share a process.
    names = marker.kwargs["names"]
    if "nvidia" in devices and "fake" not in devices:
        devices = (*devices, "fake")
    cases = [
        pytest.param(device, group, marks=getattr(pytest.mark, device), id=f"{device}-{label}")
        for device in devices
        for label, group in ([(name, [name]) for name in names] if device in {"emulated", "host"} else [("all", names)])
    ]
    metafunc.parametrize(("device", "check"), cases, indirect=["device"])


@pytest.fixture(autouse=True)
def _private_environment(request, monkeypatch, tmp_path_factory):
    # Tests of the language never look at the cache, and would each compile their library's text for `checked` again.
    is_shared = request.path.parent.name == "language" and request.node.get_closest_marker("checked")
    cache = tmp_path_factory.getbasetemp() / "shared-cache" if is_shared else tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("GPULD_CACHE_DIR", str(cache))
    for name in ("GPULD_DEVICE", "ACC_DEVICE_TYPE", "ACC_DEVICE_NUM"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def fake():
    return Device("fake")


def pytest_itemcollected(item):
    if "fake" in item.fixturenames:
        item.add_marker(pytest.mark.fake)


@pytest.fixture
def device(request):
    if not request.config.getoption("prebuild"):
        if request.param == "nvidia" and not PACKED and not gpu_is_present():
            pytest.skip("no NVIDIA GPU")
        yield Device(request.param)
        return
    earlier = len(Project.defined)
    yield Device(request.param, prebuild=True)
    for value in [*Project.defined[earlier:], *vars(request.module).values()]:
        if isinstance(value, Project):
            value.build()
