// See run_ramp.py.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <gpuld_python.hpp>

namespace py = pybind11;

static void fill(py::array_t<double, py::array::c_style> &array, double step) {
  double *values = array.mutable_data();
  long count = array.size();
#pragma acc parallel loop copyout(values[:count])
  for (long i = 0; i < count; i++)
    values[i] = step * i;
}

PYBIND11_MODULE(ramp, module) {
  module.def("fill", gpuld::raising(fill), py::arg("array").noconvert(), py::arg("step"));
}
