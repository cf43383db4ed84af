"""The ABI holds, and what has another format is refused by name."""

import re
import struct

import pytest

import abi
from support import Project, shell
from support.tool import faults, the

TODAYS = Project(
    {
        "base.c": """
        #pragma acc routine seq
        double scaled(double x) { return 2 * x; }
        double twice(double x) {
        #pragma acc serial copy(x)
          x = scaled(x);
          return x;
        }
        """,
        "user.c": "double twice(double); int main(void) { return twice(1) != 2; }",
    },
    "gpuld-cc -acc -O2 -c base.c user.c; gpuld-cc -shared base.o -o libbase.so",
)
ADVICE = {1: "rebuild it from its sources", 99: "upgrade gpuld"}


def test_abi_has_lost_nothing():
    assert len(abi.recorded()) > 100
    lost = sorted(abi.recorded() - abi.current())
    assert not lost, f"built libraries need {lost}: see docs/compatibility.md"


def test_abi_is_all_recorded():
    added = sorted(abi.current() - abi.recorded())
    assert not added, f"record {added} with `make abi`"


def test_the_manual_has_every_format():
    (newest,) = re.findall(r"#define GPULD_FORMAT (\d+)", (abi.ROOT / "src/format/records.h").read_text())
    rows = re.findall(r"^\| (\d+) \|", (abi.ROOT / "docs/compatibility.md").read_text(), re.MULTILINE)
    assert list(map(int, rows)) == list(range(1, int(newest) + 1))


@pytest.fixture(params=ADVICE)
def other(request, tmp_path):
    """The format that other.o and libother.so, in `tmp_path`, say they have."""
    number = struct.pack("<I", request.param)
    listing = shell("objdump -h libbase.so", TODAYS.folder).stdout
    record = int(re.search(r"gpuld_library +\w+ +\w+ +\w+ +(\w+)", listing)[1], 16)
    for name, copy in [("base.o", "other.o"), ("libbase.so", "libother.so")]:
        contents = bytearray(re.sub(rb"(?s)GPULDOBJ....", b"GPULDOBJ" + number, (TODAYS.folder / name).read_bytes()))
        if name == "libbase.so":
            contents[record : record + 4] = number
        (tmp_path / copy).write_bytes(contents)
    if request.param == 1:  # whose record had no section of its own
        shell("objcopy --rename-section gpuld_library=.data.record libother.so", tmp_path)
    (tmp_path / "user.o").symlink_to(TODAYS.folder / "user.o")
    return request.param


@pytest.mark.devices("emulated", "fake")
def test_the_runtime_refuses_another_format(device, other, tmp_path):
    message = device.refused(TODAYS, f"ctypes.CDLL({str(tmp_path / 'libother.so')!r}).twice(ctypes.c_double(1))")
    assert f"{tmp_path}/libother.so has format {other}," in message and ADVICE[other] in message


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("gpuld-cc -shared other.o -o out", "other.o"),
        ("ar rc libkept.a other.o; gpuld-cc user.o libkept.a -o out", "other.o"),
        ("gpuld-cc user.o ./libother.so -o out", "libother.so"),
        ("gpuld-cc -shared user.o -L. -lother -o out", "libother.so"),
        ("gpuld ldd ./libother.so", "libother.so"),
    ],
    ids=["object", "archive", "library", "found-library", "ldd"],
)
def test_the_link_step_and_ldd_refuse_another_format(other, tmp_path, command, name):
    done = shell(command, tmp_path, check=False)
    assert done.returncode > 0 and not (tmp_path / "out").exists()
    printed = done.stdout + done.stderr
    assert name in printed and f"has format {other}," in printed and ADVICE[other] in printed, printed


def test_doctor_finds_another_format(other, tmp_path):
    said = the(faults(tmp_path, "libother.so"), "unreadable-device-code")
    assert "libother.so" in said and f"has format {other}," in said
    assert ADVICE[other] in said.splitlines()[-1]
