"""The compile step's use of clang, libdevice and the device library."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import shell

WORK = """
#include <math.h>
void work(int n, float *a, double *b) {
#pragma acc parallel loop copy(a[0:n], b[0:n])
  for (int i = 0; i < n; i++)
    a[i] = sqrtf(a[i]) / a[i], b[i] = b[i] * b[i] + exp(b[i]);
}
"""
DATA = "void enter(int *a) {\n#pragma acc enter data copyin(a[0:1])\n}\n"


@pytest.fixture
def sh(tmp_path):
    (tmp_path / "work.c").write_text(WORK)
    return lambda commands, check=True, **variables: shell(commands, tmp_path, check, **variables)


def failure(sh, **variables):
    done = sh("gpuld-cc -acc -c work.c $MORE", check=False, **variables)
    assert done.returncode == 1
    return done.stderr


def wrapper(tmp_path, version, then):
    """A clang that gives another version, and otherwise does as it is told."""
    path = tmp_path / "other-clang"
    path.write_text(f'#!/bin/sh\n[ "$1" != --version ] || exec echo "{version}"\n{then}\n')
    path.chmod(0o755)
    return str(path)


def real_clang():
    return os.environ.get("GPULD_CLANG") or shutil.which("clang")


def ptx_under(sh, tmp_path, flags):
    sh(f"gpuld-cc -acc -gpu=keep {flags} -c work.c")
    return (tmp_path / "work.ptx").read_text()


def test_missing_clang_names_its_package(sh):
    assert re.search("absent\n  fix +run `.* install .*clang`.*GPULD_CLANG", failure(sh, GPULD_CLANG="absent"))


def test_missing_libdevice_names_its_package(sh):
    assert re.search("libdevice at absent(.|\n)*install .*nvvm", failure(sh, GPULD_LIBDEVICE="absent"))


def test_old_clang_is_refused(sh, tmp_path):
    assert "clang 13, which is too old" in failure(sh, GPULD_CLANG=wrapper(tmp_path, "clang version 13.0.1", ""))


def test_complaint_of_clang_shows_only_under_v(sh, tmp_path):
    version = sh(f"{real_clang()} --version").stdout.splitlines()[0]
    clang = wrapper(tmp_path, version, "echo grumble >&2; exit 1")
    message = failure(sh, GPULD_CLANG=clang)
    assert "work.c: clang cannot compile" in message and "gpuld's fault" in message and "grumble" not in message
    assert "grumble" in failure(sh, GPULD_CLANG=clang, MORE="-v")
    assert not (tmp_path / "work.o").exists()


def test_another_clang_gets_its_own_bitcode_once(sh, tmp_path):
    clang = wrapper(tmp_path, "other clang version 14.9", f'echo "$@" >> calls; exec {real_clang()} "$@"')
    sh("gpuld-cc -acc -c work.c; gpuld-cc -acc -c work.c", GPULD_CLANG=clang)
    calls = (tmp_path / "calls").read_text().splitlines()
    (bitcode,) = Path(os.environ["GPULD_CACHE_DIR"]).glob("clang-14-devlib-*/devlib.bc")
    assert [str(bitcode) in call for call in calls] == [False, True, True]


def test_source_with_no_device_code_needs_no_clang(sh, tmp_path):
    (tmp_path / "data.c").write_text(DATA)
    sh("gpuld-cc -acc -shared data.c -o libdata.so", GPULD_CLANG="absent", GPULD_LIBDEVICE="absent")
    assert (tmp_path / "libdata.so").exists()


def test_keep_leaves_a_cuda_source_of_that_name_alone(sh, tmp_path):
    (tmp_path / "work.cu").write_text("mine")
    assert ".entry work$_omp_fn$0" in ptx_under(sh, tmp_path, "")
    assert "prelude.h" in (tmp_path / "work.gpuld.cu").read_text()
    assert (tmp_path / "work.cu").read_text() == "mine"


def test_library_functions_are_inlined_even_at_o0(sh, tmp_path):
    assert not re.search(r"\bcall\b", ptx_under(sh, tmp_path, "-O0"))


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("", ["sqrt.rn.f32", "div.rn.f32"]),
        ("-gpu=flushz", ["sqrt.rn.ftz.f32", "div.rn.ftz.f32"]),
        ("-gpu=fastmath", ["sqrt.approx.ftz.f32", "div.approx.ftz.f32"]),
        ("-Mnofma", ["mul.rn.f64", "add.rn.f64"]),
    ],
)
def test_arithmetic_flags_reach_the_instructions(sh, tmp_path, flags, wanted):
    ptx = ptx_under(sh, tmp_path, flags)
    assert [instruction for instruction in wanted if instruction not in ptx] == []


def test_line_information_names_the_source_and_no_temporary_file(sh, tmp_path):
    ptx = ptx_under(sh, tmp_path, "-gpu=lineinfo")
    assert re.search(r'\.file\s+\d+ "(\./)?work\.c"', ptx)
    first = (tmp_path / "work.o").read_bytes()
    assert ptx_under(sh, tmp_path, "-gpu=lineinfo") == ptx and (tmp_path / "work.o").read_bytes() == first
