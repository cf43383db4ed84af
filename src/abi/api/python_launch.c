/* The part of a launch from Python that is done each time. In Python, it would cost half as much again as the launch.
 *
 * python/gpuld/_arguments.py makes a plan for each list of argument types that a kernel has been given. It owns the
 * plans and all that they point to. */
#include "abi/api/errors.h"
#include "abi/api/python.h"
#include "runtime/failure.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum form { AS_INTEGER, AS_FLOAT, AS_BYTES, AS_ARRAY };

struct step {
  void *type;
  /* Null, or what makes the value. For an array that is a tuple: address, GPU, and whether it has each dense order. */
  void *convert;
  enum form form;
};

struct plan {
  const struct plan *next;
  gpuld_kernel *kernel;
  const struct step *steps;
  void *current_stream, *handle_of; /* null, or the stream for a GPU's number, and the CUstream for that */
};

/* A result above 0 is the number of an argument that is out of range. */
enum { DONE = 0, RAISED = -1, NO_PLAN = -2, BAD_SIZES = -3, NOT_IN_PLACE = -4 };

/* Device code does not say which integers have a sign, so either range will do. */
static bool put_integer(void *value, void *place, size_t size) {
  int overflow;
  long long number = python->as_signed(value, &overflow);
  if (overflow > 0 && size == sizeof number) {
    void *integer = python->index_of(value);
    number = (long long)python->as_unsigned(integer);
    python->drop(integer);
    overflow = 0;
  }
  memcpy(place, &number, size);
  if (overflow || (number == -1 && python->has_error()))
    return false;
  return size == sizeof number || (number >= -(1LL << (8 * size - 1)) && number < 1LL << 8 * size);
}

static bool put_float(void *value, void *place, size_t size) {
  double number = python->as_double(value);
  if (python->has_error() || (size == sizeof(float) && isfinite(number) && fabs(number) > FLT_MAX))
    return false;
  memcpy(place, size == sizeof(float) ? (void *)&(float){(float)number} : &number, size);
  return true;
}

static bool put_array(void *facts, void *place, gpuld_launch *launch) {
  int gpu, earlier = launch->gpu;
  if (!put_integer(python->tuple_item(facts, 0), place, sizeof(void *)) ||
      !put_integer(python->tuple_item(facts, 1), &gpu, sizeof gpu))
    return false;
  launch->gpu = gpu;
  return gpu >= 0 && (earlier < 0 || gpu == earlier) &&
         (python->is_true(python->tuple_item(facts, 2)) || python->is_true(python->tuple_item(facts, 3)));
}

static bool put(enum form form, void *value, void *place, size_t size, gpuld_launch *launch) {
  if (form == AS_BYTES)
    return memcpy(place, python->as_bytes(value), size);
  if (form == AS_ARRAY)
    return put_array(value, place, launch);
  return (form == AS_INTEGER ? put_integer : put_float)(value, place, size);
}

static bool read_size(void *value, unsigned *size) {
  int overflow;
  long long number = python->as_signed(value, &overflow);
  *size = (unsigned)number;
  return number == *size;
}

static bool read_sizes(void *given, unsigned sizes[3]) {
  sizes[1] = sizes[2] = 1;
  if (python->is_index(given))
    return read_size(given, sizes);
  void *tuple = python->tuple_of(given);
  ssize_t count = tuple ? python->tuple_size(tuple) : 0;
  bool is_good = count >= 1 && count <= 3;
  for (ssize_t axis = 0; is_good && axis < count; axis++)
    is_good = read_size(python->tuple_item(tuple, axis), &sizes[axis]);
  python->drop(tuple);
  return is_good;
}

static bool read_current_stream(const struct plan *plan, gpuld_launch *launch) {
  void *gpu = python->new_integer(launch->gpu), *stream = python->call(plan->current_stream, gpu, NULL);
  void *handle = stream ? python->call(plan->handle_of, stream, NULL) : NULL;
  launch->stream = handle ? python->as_pointer(handle) : NULL;
  python->drop(gpu), python->drop(stream), python->drop(handle);
  return !python->has_error();
}

static bool suits(const struct plan *plan, void *arguments) {
  size_t count;
  gpuld_kernel_parameters(plan->kernel, &count);
  bool is_same = python->tuple_size(arguments) == (ssize_t)count;
  for (size_t i = 0; is_same && i < count; i++) {
    void *type = python->type_of(python->tuple_item(arguments, (ssize_t)i));
    is_same = type == plan->steps[i].type;
    python->drop(type);
  }
  return is_same;
}

static long follow(const struct plan *plan, void *arguments, gpuld_launch *launch, bool has_stream) {
  size_t count;
  const gpuld_parameter *parameters = gpuld_kernel_parameters(plan->kernel, &count);
  char packed[count ? parameters[count - 1].offset + parameters[count - 1].size : 1];
  for (size_t i = 0; i < count; i++) {
    const struct step *step = &plan->steps[i];
    void *value = python->tuple_item(arguments, (ssize_t)i), *made = NULL;
    if (step->form == AS_ARRAY && !step->convert)
      return NOT_IN_PLACE;
    if (step->convert && !(value = made = python->call(step->convert, value, NULL)))
      return RAISED;
    bool fits = put(step->form, value, packed + parameters[i].offset, parameters[i].size, launch);
    python->drop(made);
    if (!fits)
      return step->form == AS_ARRAY ? NOT_IN_PLACE : (long)i + 1;
  }
  if (!has_stream && plan->current_stream && !read_current_stream(plan, launch))
    return RAISED;
  void *state = python->save();
  gpuld_error *error = gpuld_kernel_launch(plan->kernel, launch, packed);
  python->restore(state);
  if (error)
    python_raise((struct error *)error, true);
  return error ? RAISED : DONE;
}

/* Takes the newest plan's address, grid, block, arguments and bytes of shared memory, and perhaps a CUstream. */
static void *launch_by_plan(void *self, void *const *given, ssize_t count) {
  (void)self;
  const struct plan *plan = python->as_pointer(given[0]);
  bool has_stream = count > 5;
  gpuld_launch launch = {.gpu = -1, .stream = has_stream ? python->as_pointer(given[5]) : NULL};
  void *arguments = python->has_error() ? NULL : python->tuple_of(given[3]);
  if (!arguments)
    return NULL;
  while (plan && !suits(plan, arguments))
    plan = plan->next;
  long result = BAD_SIZES;
  if (read_sizes(given[1], launch.grid) && read_sizes(given[2], launch.block) &&
      read_size(given[4], &launch.shared_size))
    result = plan ? follow(plan, arguments, &launch, has_stream) : NO_PLAN;
  python->drop(arguments);
  if (result == RAISED)
    return NULL;
  if (result != DONE)
    python->clear_error();
  return python->new_integer(result);
}

void *gpuld_python_launcher(void) {
  enum { METH_FASTCALL = 0x80 };
  static const struct {
    const char *name;
    void *(*function)(void *, void *const *, ssize_t);
    int flags;
    const char *documentation;
  } definition = {"launch", launch_by_plan, METH_FASTCALL, NULL};
  struct error *error = python_find();
  if (error)
    runtime_fail(error);
  return python->new_function(&definition, NULL, NULL);
}
