// The whole device library, as the one unit that is compiled. Each file may use those before it.
#ifdef __NVPTX__
#include "devlib/c/libdevice.cc"
#else
#include "devlib/c/libm.cc"
#endif

// clang-format off
#include "devlib/c/failure.cc"
#include "devlib/c/math.cc"
#include "devlib/c/complex.cc"
#include "devlib/c/integers.cc"
#include "devlib/c/strings.cc"
#include "devlib/c/heap.cc"
#include "devlib/c/output.cc"
#include "devlib/c/cxx.cc"
#include "devlib/c/offload.cc"
#include "devlib/fortran/stops.cc"
#include "devlib/fortran/strings.cc"
#include "devlib/fortran/scalars.cc"
#include "devlib/fortran/arrays.cc"
#include "devlib/fortran/reductions.cc"
#include "devlib/fortran/print.cc"
#include "devlib/fortran/curand.cc"
#include "devlib/openmp/team.cc"
#include "devlib/openmp/reductions.cc"
#include "devlib/openmp/sharing.cc"
#include "devlib/openmp/tasks.cc"
#include "devlib/openmp/locks.cc"
#include "devlib/openmp/routines.cc"
#include "devlib/openmp/allocators.cc"
// clang-format on
