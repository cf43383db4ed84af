/* The calls of cudafor whose arguments are not those of cudart's. */
#include "fortran/calls/arguments.h"
#include "map/descriptor.h"

#include "cudafor_prototypes.h"

#include "cudafor_calls.h"

#include <stdlib.h>

const char *cudaGetErrorString(int code);

/* It is not bind(c), so it gets gfortran's own descriptor. */
CALL(void, gpuld_error_string_, (char **text, size_t *length, const struct descriptor *number)) {
  ROUTINE("cudaGetErrorString");
  struct argument code = {number->data, number->element_size, .rank = number->rank, .type = (uint8_t)number->type};
  if (!(*text = strdup(cudaGetErrorString(as_int(GIVEN_AS(code, &code))))))
    gpuld_argument_refuse(routine, NULL, "out of memory");
  *length = strlen(*text);
}
/* NOLINTNEXTLINE(bugprone-reserved-identifier): as -Msecond_underscore spells it */
__typeof__(gpuld_error_string_) gpuld_error_string__ __attribute__((alias("gpuld_error_string_")));

/* cudart's structure changes with its release, apart from its start. The rest is asked for by attribute. */
struct cudart_properties {
  char name[256], identifiers[32];
  int64_t memory;
  char rest[4096];
};

static const int wide_properties[] = {cudaDevAttrMaxSharedMemoryPerBlock, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
                                      cudaDevAttrTotalConstantMemory, cudaDevAttrMaxPitch, cudaDevAttrTextureAlignment};
static const int narrow_properties[] = {cudaDevAttrComputeCapabilityMajor,
                                        cudaDevAttrComputeCapabilityMinor,
                                        cudaDevAttrMultiProcessorCount,
                                        cudaDevAttrWarpSize,
                                        cudaDevAttrMaxRegistersPerBlock,
                                        cudaDevAttrMaxRegistersPerMultiprocessor,
                                        cudaDevAttrMaxThreadsPerBlock,
                                        cudaDevAttrMaxThreadsPerMultiProcessor,
                                        cudaDevAttrMaxBlockDimX,
                                        cudaDevAttrMaxBlockDimY,
                                        cudaDevAttrMaxBlockDimZ,
                                        cudaDevAttrMaxGridDimX,
                                        cudaDevAttrMaxGridDimY,
                                        cudaDevAttrMaxGridDimZ,
                                        cudaDevAttrClockRate,
                                        cudaDevAttrMemoryClockRate,
                                        cudaDevAttrGlobalMemoryBusWidth,
                                        cudaDevAttrL2CacheSize,
                                        cudaDevAttrPciDomainId,
                                        cudaDevAttrPciBusId,
                                        cudaDevAttrPciDeviceId,
                                        cudaDevAttrGpuOverlap,
                                        cudaDevAttrAsyncEngineCount,
                                        cudaDevAttrKernelExecTimeout,
                                        cudaDevAttrIntegrated,
                                        cudaDevAttrCanMapHostMemory,
                                        cudaDevAttrComputeMode,
                                        cudaDevAttrConcurrentKernels,
                                        cudaDevAttrEccEnabled,
                                        cudaDevAttrUnifiedAddressing,
                                        cudaDevAttrManagedMemory};
enum { WIDE_COUNT = sizeof wide_properties / sizeof(int), NARROW_COUNT = sizeof narrow_properties / sizeof(int) };

/* cudaDeviceProp of libraries.f90. */
struct properties {
  char name[256];
  int64_t memory, wide[WIDE_COUNT];
  int narrow[NARROW_COUNT];
};

CALL(int, gpuld_cudaGetDeviceProperties, (const struct argument *prop, const struct argument *device)) {
  ROUTINE("cudaGetDeviceProperties");
  if (prop->type != TYPE_STRUCTURE || prop->element_size != sizeof(struct properties))
    refuse(GIVEN(prop), "must be a type(cudaDeviceProp)");
  struct properties *properties = prop->data;
  struct cudart_properties start = {0};
  int number = as_int(GIVEN(device)), status = cudaGetDeviceProperties(&start, number), value = 0;
  memset(properties->name, ' ', sizeof properties->name);
  memcpy(properties->name, start.name, strnlen(start.name, sizeof start.name));
  properties->memory = start.memory;
  for (int index = 0; !status && index < WIDE_COUNT; index++) {
    status = cudaDeviceGetAttribute(&value, wide_properties[index], number);
    properties->wide[index] = value;
  }
  for (int index = 0; !status && index < NARROW_COUNT; index++)
    status = cudaDeviceGetAttribute(&properties->narrow[index], narrow_properties[index], number);
  return status;
}

static bool is_address(const struct argument *argument) {
  return argument->type == TYPE_C_PTR && !argument->rank;
}

static int64_t bytes_to_copy(const char *routine, const struct argument *dst, const struct argument *src,
                             const struct argument *count) {
  if (!is_address(dst) && !is_address(src) && dst->element_size != src->element_size)
    refuse(GIVEN(src), "must have the type of `dst`");
  return as_long(GIVEN(count)) * (int64_t)(!is_address(dst)   ? dst->element_size
                                           : !is_address(src) ? src->element_size
                                                              : 1);
}

/* CUDA can tell the direction from the addresses. */
CALL(int, gpuld_cudaMemcpy, (const struct argument *dst, const struct argument *src, const struct argument *count)) {
  ROUTINE("cudaMemcpy");
  return cudaMemcpy(as_address(GIVEN(dst)), as_address(GIVEN(src)), bytes_to_copy(routine, dst, src, count),
                    cudaMemcpyDefault);
}

/* A stream may stand in the direction's place. */
CALL(int, gpuld_cudaMemcpyAsync,
     (const struct argument *dst, const struct argument *src, const struct argument *count, const struct argument *kdir,
      const struct argument *stream)) {
  ROUTINE("cudaMemcpyAsync");
  if (!stream && kdir && (uintptr_t)as_stream(GIVEN(kdir)) > cudaMemcpyDefault)
    stream = kdir;
  return cudaMemcpyAsync(as_address(GIVEN(dst)), as_address(GIVEN(src)), bytes_to_copy(routine, dst, src, count),
                         cudaMemcpyDefault, stream ? as_stream(GIVEN(stream)) : NULL);
}

/* cudart sets only bytes, so a value whose bytes differ is set a column at a time. */
static int fill(const char *routine, const struct argument *devptr, const struct argument *value,
                const struct argument *count, void *stream) {
  char *address = as_address(GIVEN(devptr));
  int64_t elements = as_long(GIVEN(count)), size = (int64_t)devptr->element_size;
  if (is_address(devptr))
    return cudaMemsetAsync(address, as_int(GIVEN(value)), elements, stream);
  const unsigned char *bytes = value->data;
  bool is_uniform = !memcmp(bytes, bytes + 1, value->element_size - 1);
  if ((value->type != devptr->type || value->element_size != devptr->element_size) && (!is_uniform || *bytes))
    refuse(GIVEN(value), "must have the type of `devptr`");
  if (is_uniform)
    return cudaMemsetAsync(address, *bytes, elements * size, stream);
  int status = cudaSuccess;
  for (int64_t column = 0; !status && column < size; column++)
    status = cudaMemset2DAsync(address + column, size, bytes[column], 1, elements, stream);
  return status;
}

CALL(int, gpuld_cudaMemset,
     (const struct argument *devptr, const struct argument *value, const struct argument *count)) {
  return fill("cudaMemset", devptr, value, count, NULL);
}

CALL(int, gpuld_cudaMemsetAsync,
     (const struct argument *devptr, const struct argument *value, const struct argument *count,
      const struct argument *stream)) {
  ROUTINE("cudaMemsetAsync");
  return fill(routine, devptr, value, count, as_stream(GIVEN(stream)));
}
