#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <gpuld_python.hpp>

namespace nb = nanobind;

template <typename Element> using Vector = nb::ndarray<Element, nb::ndim<1>, nb::c_contig>;

// Arrays that are present, or in GPU memory, are used where they are. Others are copied there and back.
static void saxpy(float a, const Vector<const float> &x_array, const Vector<float> &y_array) {
  if (x_array.size() != y_array.size())
    throw nb::value_error("x and y differ in length");
  const float *x = x_array.data();
  float *y = y_array.data();
  size_t count = y_array.size();
  nb::gil_scoped_release released;
#pragma acc parallel loop copyin(x[:count]) copy(y[:count])
  for (size_t i = 0; i < count; i++)
    y[i] += a * x[i];
}

NB_MODULE(_core, module) {
  module.def("saxpy", gpuld::raising(saxpy), nb::arg("a"), nb::arg("x"), nb::arg("y").noconvert(), "Add a * x to y.");
}
