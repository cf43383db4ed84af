/* OpenMP's device routines, which shim/openmp.c reaches under their standard names. The first `count` device numbers
 * are the GPUs, or the emulated device, and the next is the host. */
#ifndef GPULD_ABI_OPENMP_API_H
#define GPULD_ABI_OPENMP_API_H

#include "format/openmp_calls.h"

int gpuld_omp_get_num_devices(void);
int gpuld_omp_get_device_num(void);
int gpuld_omp_is_initial_device(void);

void *gpuld_omp_target_alloc(size_t size, int device);
void gpuld_omp_target_free(void *memory, int device);
int gpuld_omp_target_is_present(const void *host, int device);
void *gpuld_omp_get_mapped_ptr(const void *host, int device);

/* These return 0, or EINVAL for arguments that name no device or no mapping. */
int gpuld_omp_target_memcpy(void *target, const void *source, size_t size, size_t target_offset, size_t source_offset,
                            int target_device, int source_device);
int gpuld_omp_target_memcpy_rect(void *target, const void *source, size_t element_size, int rank, const size_t *volume,
                                 const size_t *target_offsets, const size_t *source_offsets,
                                 const size_t *target_extents, const size_t *source_extents, int target_device,
                                 int source_device);
int gpuld_omp_target_associate_ptr(const void *host, const void *memory, size_t size, size_t offset, int device);
int gpuld_omp_target_disassociate_ptr(const void *host, int device);

#endif
