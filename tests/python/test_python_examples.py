"""The examples for Python. test_wheel.py has nanobind's, and test_mpi.py has MPI's."""

import shutil
import sys

import pytest

from support import PREFIX, Project
from support.examples import PIP, PYTHON, TOOLS, WITH_GPULD, example, example_files

HEAT = example("heat", "gpuld-fortran -acc -O2 -shared heat.f90 -o libheat.so")

# An extension module suits only the Python that built it, so these are not in the GPU pack.
only_emulated = pytest.mark.devices("emulated")


def survives(device, project, function):
    script = f"""
        import gpuld, numpy as np
        function = {function}
        with raises(gpuld.Error, "out of device memory") as caught:
            function(np.ones(1 << 20))
        expect(caught.error.kind, "device-memory")
        function(np.ones(10))
        expect((gpuld.counters().launches, gpuld.present_table()), (1, []))
        """
    device.python(project, script, GPULD_EMULATED_MEMORY="1M")


def test_ctypes(device):
    assert "The results agree" in device.run(HEAT, sys.executable, "heat.py", "./libheat.so").stdout


@only_emulated
def test_f2py(device):
    build = f"""
        {TOOLS} CC=gpuld-cc FC=gpuld-fortran
        {PYTHON} -m numpy.f2py -c smoothing.f90 -m smoothing --backend meson --f90flags=-acc
        """
    project = example("f2py", build)
    survives(device, project, "gpuld.raising(gpuld.raising(need('smoothing'))).smooth")
    printed = device.run(project, sys.executable, "run_smoothing.py", **WITH_GPULD).stdout
    assert "agree. On emulated device: Counters(launches=1, bytes_to_device=8000, bytes_to_host=7984)" in printed


@only_emulated
def test_cython_through_setuptools(device):
    build = f"""
        CC=gpuld-cc CFLAGS=-O0 {PIP} install --no-index --no-build-isolation --no-deps --target built .
        mv built/*.so .
        """
    project = example("cython", build)
    survives(device, project, "need('norms').norm")
    printed = device.run(project, sys.executable, "run_norms.py", **WITH_GPULD).stdout
    assert "agree. On emulated device: Counters(launches=3, bytes_to_device=80" in printed


FORMS = """
    #include "ramp.cpp"

    struct Box {
      int value = 1;
      Box &miss(bool fails) {
        py::gil_scoped_release released;
        #pragma acc update device(value) if(fails)
        return *this;
      }
      int get() const { return value; }
    };

    PYBIND11_MODULE(forms, module) {
      py::class_<Box>(module, "Box")
          .def(py::init())
          .def("miss", gpuld::raising(&Box::miss), py::return_value_policy::reference)
          .def("get", gpuld::raising(&Box::get));
      module.def("unlocked", gpuld::raising([](int n) {
        if (n < 0) throw py::value_error("negative");
        #pragma acc update device(n)
      }), py::call_guard<py::gil_scoped_release>());
    }
    """


@only_emulated
def test_pybind11(device):
    build = f"""
        gpuld-c++ -acc -std=c++17 -shared -fPIC $({PYTHON} -m pybind11 --includes) forms.cpp -o ramp.so
        ln ramp.so forms.so
        """
    project = Project({**example_files("pybind11"), "forms.cpp": FORMS}, build)
    survives(device, project, "lambda array: need('ramp').fill(array, 1)")
    assert "agree" in device.run(project, sys.executable, "run_ramp.py", **WITH_GPULD).stdout
    script = """
        import forms, gpuld
        box = forms.Box()
        with raises(ValueError, "negative"):
            forms.unlocked(-1)
        for call in lambda: box.miss(True), lambda: forms.unlocked(1):
            with raises(gpuld.Error, "is not present"):
                call()
        assert box.miss(False) is box and box.get() == 1
        """
    device.python(project, script)


@pytest.mark.devices("nvidia")
def test_kernels_written_in_python(device):
    build = """
        gpuld-fortran -acc -O2 -shared drag.f90 -o libdrag.so
        gpuld-cc -acc -O2 -shared -fPIC work.c -o libwork.so
        """
    assert "agree" in device.run(example("kernels", build), sys.executable, "drag.py", **WITH_GPULD).stdout


@pytest.mark.devices("nvidia")
def test_a_pytorch_extension_with_relocatable_device_code(device, tmp_path):
    project = example("torch", "gpuld-c++ -shared -fPIC activation.cu -o libactivation.so")
    if not device.prebuild and not shutil.which("nvcc"):
        pytest.skip("no nvcc")
    variables = {"CXX": PREFIX / "bin" / "gpuld-c++", "TORCH_EXTENSIONS_DIR": tmp_path, "TORCH_CUDA_ARCH_LIST": None}
    # nvcc is long over PyTorch's headers, so the build has a limit of its own, and the run finds it done.
    build = """
        import runpy
        extension = need("torch.utils.cpp_extension")
        build = extension.load
        extension.load = lambda *arguments, **options: (build(*arguments, **options), sys.exit())
        runpy.run_path("run_leaky.py")
        """
    device.python(project, build, GPULD_TEST_SECONDS="600", **variables)
    script = "import runpy; runpy.run_path('run_leaky.py')"
    assert "agree" in device.python(project, script, **variables).stdout
