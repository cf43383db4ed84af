"""The examples of ctypes, f2py and Cython. test_wheel.py has nanobind's, and test_mpi.py has MPI's."""

import sys

import pytest

from support.examples import PIP, PYTHON, TOOLS, WITH_GPULD, example

HEAT = example("heat", "gpuld-fortran -acc -O2 -shared heat.f90 -o libheat.so")

# An extension module suits only the Python that built it, so these are not in the GPU pack.
only_emulated = pytest.mark.devices("emulated")


def test_ctypes(device):
    assert "The results agree" in device.run(HEAT, sys.executable, "heat.py", "./libheat.so").stdout


@only_emulated
def test_f2py(device):
    build = f"""
        {TOOLS} CC=gpuld-cc FC=gpuld-fortran
        {PYTHON} -m numpy.f2py -c smoothing.f90 -m smoothing --backend meson --f90flags=-acc
        """
    printed = device.run(example("f2py", build), sys.executable, "run_smoothing.py", **WITH_GPULD).stdout
    assert "agree. On emulated device: Counters(launches=1, bytes_to_device=8000, bytes_to_host=7984)" in printed


@only_emulated
def test_cython_through_setuptools(device):
    build = f"""
        CC=gpuld-cc CFLAGS=-O0 {PIP} install --no-index --no-build-isolation --no-deps --target built .
        mv built/*.so .
        """
    printed = device.run(example("cython", build), sys.executable, "run_norms.py", **WITH_GPULD).stdout
    assert "agree. On emulated device: Counters(launches=3, bytes_to_device=80" in printed
