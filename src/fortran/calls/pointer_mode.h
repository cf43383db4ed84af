/* cuBLAS and cuSPARSE are told by a handle's pointer mode whether scalars are on the host or the device. As under
 * nvfortran, each call sets that for itself. The including file defines the two functions' names. */
#ifndef GPULD_FORTRAN_CALLS_POINTER_MODE_H
#define GPULD_FORTRAN_CALLS_POINTER_MODE_H

#include "fortran/calls/arguments.h"

enum { MODE_UNCHANGED = -1, MODE_HOST, MODE_DEVICE };

#define SCALARS(...) ((const struct argument *const[]){__VA_ARGS__, NULL})

/* Gives the mode to restore. */
static int choose_pointer_mode(const char *routine, void *handle, const struct argument *const *scalars) {
  unsigned sides = 0;
  for (; *scalars; scalars++)
    sides |= gpuld_memory_side(as_address((struct given){routine, "alpha", *scalars}));
  if (sides == (SIDE_HOST | SIDE_GPU))
    gpuld_argument_refuse(routine, NULL, "its scalars must be all on the host, or all on the device");
  int old, wanted = sides == SIDE_GPU ? MODE_DEVICE : MODE_HOST;
  if (!sides || GET_POINTER_MODE(handle, &old) || old == wanted)
    return MODE_UNCHANGED;
  SET_POINTER_MODE(handle, wanted);
  return old;
}

/* CUDA aligns a complex number to its whole size, and the libraries' host code relies on that. Fortran aligns it to
 * half, so one on the host may have to go through a copy. */
struct scalar {
  _Alignas(16) char bytes[16];
  void *original;
  size_t size;
};

/* The handle already has the call's mode. */
static void *scalar_place(struct given given, void *handle, struct scalar *scalar) {
  void *address = as_address(given);
  size_t size = given.argument->element_size;
  int mode;
  if (given.argument->type == TYPE_C_PTR || !size || size > sizeof scalar->bytes || (uintptr_t)address % size == 0 ||
      GET_POINTER_MODE(handle, &mode) || mode != MODE_HOST)
    return address;
  scalar->original = address;
  scalar->size = size;
  return memcpy(scalar->bytes, address, size);
}

/* One that the library only reads may be a constant. */
static void scalar_store(const struct scalar *scalar) {
  if (scalar->original && memcmp(scalar->original, scalar->bytes, scalar->size) != 0)
    memcpy(scalar->original, scalar->bytes, scalar->size);
}

static void restore_pointer_mode(void *handle, int old) {
  if (old != MODE_UNCHANGED)
    SET_POINTER_MODE(handle, old);
}

#endif
