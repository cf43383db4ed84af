"""gpuld's wheel, and a wheel built with it. Nothing here uses the build tree or a package index."""

import hashlib
import re
import shutil
import subprocess
import sysconfig
import textwrap
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest

from support import Project, shell
from support.examples import PIP, PYTHON, ROOT, TOOLS, example_files

SOURCES = ["CMakeLists.txt", "LICENSE", "NOTICE", "README.md", "pyproject.toml", "cmake", "include", "python", "src"]
SITE = sysconfig.get_path("purelib", vars={"base": "."}, scheme="venv").removeprefix("./")


def make_environment(name):
    """Commands for a virtual environment that has NumPy, lent by this one, and nothing else."""
    numpy = Path(distribution("numpy").locate_file("numpy"))
    return f"{PYTHON} -m venv --without-pip {name}; ln -s '{numpy}'* {name}/{SITE}"


@pytest.fixture(scope="module")
def built():
    """Has `builder`, with gpuld installed from a git URL, and `wheels`, with gpuld's and the repaired example's."""
    roots = [ROOT / name for name in SOURCES]
    paths = sorted(path for root in roots for path in [root, *root.rglob("*")] if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.suffix != ".pyc")).hexdigest()
    files = {f"saxpy/{name}": text for name, text in example_files("nanobind").items()}
    nvvm = Path(shutil.which("nvcc")).resolve().parents[1] / "nvvm"  # stands for NVIDIA's wheel with libdevice
    commands = f"""
        export PATH=/usr/local/bin:/usr/bin:/bin
        {TOOLS}
        mkdir checkout
        cp -r {" ".join(f"'{root}'" for root in roots if root.exists())} '{ROOT}/.gitignore' checkout
        (cd checkout; git init -q; git add .; git -c user.name=test -c user.email=test commit -qm test)
        {PIP} wheel --no-index --no-build-isolation --no-deps -w wheels "git+file://$PWD/checkout" \\
          --config-settings cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0
        rm -rf checkout

        {make_environment("builder")}
        {PIP} --python builder/bin/python install --no-index wheels/gpuld-*.whl
        mkdir -p builder/{SITE}/nvidia/cu13; ln -s '{nvvm}' builder/{SITE}/nvidia/cu13
        echo '{sysconfig.get_path("purelib")}' >builder/{SITE}/tools.pth
        builder/bin/python -m pip -q wheel --no-index --no-build-isolation --no-deps -w plain ./saxpy \\
          --config-settings cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O1
        PATH={sysconfig.get_path("scripts")}:$PATH auditwheel repair --exclude libgpuld.so.0 -w wheels plain/saxpy-*.whl
        """
    return Project({**files, "sources.sha256": digest}, commands).folder


def python(environment, script, **variables):
    """With no compiler on PATH, and no other setting."""
    command = [environment / "bin" / "python", "-c", textwrap.dedent(script)]
    variables = {"PATH": str(environment / "bin"), "GPULD_DEVICE": "emulated", **variables}
    done = subprocess.run(command, cwd=environment, env=variables, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_one_wheel_suits_every_python_and_holds_one_runtime(built):
    (wheel,) = built.glob("wheels/gpuld-*-py3-none-linux_x86_64.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert [name for name in names if "libgpuld.so" in name] == ["gpuld/lib/libgpuld.so.0"]
    assert {"gpuld/py.typed", "gpuld/include/gpuld.h", "gpuld/share/gpuld/src/plugin/plugin.cc"} <= names
    assert {Path(name).name for name in names if ".dist-info/licenses/" in name} >= {"LICENSE", "NOTICE"}


def test_the_installed_commands_build_what_the_package_runs(built, tmp_path):
    for name, text in example_files("heat").items():
        (tmp_path / name).write_text(text)
    commands = f"""
        export PATH='{built}/builder/bin':/usr/bin:/bin
        for driver in gpuld-cc gpuld-c++; do $driver --version | grep "^$driver (gpuld)"; done
        gpuld --version | grep ^gpuld
        gpuld-fortran -acc -shared heat.f90 -o libheat.so
        ldd libheat.so
        python -c 'import gpuld; gpuld.load("./libheat.so").diffuse(bytes(1), 0, 0, 1); print(gpuld.counters())'
        pkg-config --with-path '{built}/builder/{SITE}/gpuld/lib/pkgconfig' --modversion gpuld
        """
    printed = shell(commands, tmp_path, GPULD_DEVICE="emulated").stdout
    assert f"{built}/builder/{SITE}/gpuld/lib/libgpuld.so.0" in printed
    assert "launches=2" in printed


def test_cmake_and_man_find_the_package_through_path(built, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(user NONE)
        find_package(gpuld 0.1 REQUIRED)
        message(STATUS "found ${gpuld_PREFIX}.")
        """)
    printed = shell(f"PATH='{built}/builder/bin':/usr/bin:/bin cmake -B build", tmp_path).stdout
    assert re.search("found (.*)[.]", printed)[1].endswith("/site-packages/gpuld")
    assert (built / "builder/share/man/man1/gpuld.1").is_file()


def test_cuda_is_found_in_nvidias_wheels_first(built, tmp_path):
    shutil.copytree(built / "builder" / SITE / "gpuld", tmp_path / "gpuld")
    headers = tmp_path / "nvidia" / "cu13" / "include"
    headers.mkdir(parents=True)
    (headers / "cuda_runtime_api.h").write_text("from_the_wheel")
    (tmp_path / "a.c").write_text("#include <cuda_runtime_api.h>")
    assert "from_the_wheel" in shell("gpuld/bin/gpuld-cc -cuda -E a.c", tmp_path).stdout


def test_a_repaired_wheel_runs_with_no_compiler(built, tmp_path):
    (wheel,) = built.glob("wheels/saxpy-*manylinux*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "libgpuld" in name]
    commands = f"""
        {make_environment("clean")}
        {PIP} --python clean/bin/python install --no-index --find-links '{built}/wheels' saxpy
        readelf -d clean/{SITE}/saxpy/_core*.so
        """
    assert "runpath: [$ORIGIN/../gpuld/lib]" in shell(commands, tmp_path).stdout
    script = """
        import shutil, numpy as np, saxpy, gpuld
        x, y = np.arange(4, dtype="f"), np.ones(4, "f")
        with gpuld.data(copyin=x, copy=y):
            saxpy.saxpy(2, x, y)
            saxpy.saxpy(3, x, y)
            print(y, shutil.which("gcc"))
        print(y, gpuld.counters())
        try:
            saxpy.saxpy(1, *np.ones((2, 1 << 20), "f"))
        except gpuld.Error as error:
            print(error.kind)
        print(*{line.split()[-1] for line in open("/proc/self/maps") if "libgpuld" in line})
        """
    assert python(tmp_path / "clean", script, GPULD_EMULATED_MEMORY="1M").splitlines() == [
        "[1. 1. 1. 1.] None",
        "[ 1.  6. 11. 16.] Counters(launches=2, bytes_to_device=32, bytes_to_host=16)",
        "device-memory",
        f"{tmp_path}/clean/{SITE}/gpuld/lib/libgpuld.so.0",
    ]
