/* What the compiler says of a kernel (format/manifest.h). */
#ifndef GPULD_FORMAT_KERNELS_H
#define GPULD_FORMAT_KERNELS_H

enum kernel_flag {
  KERNEL_BY_VALUE = 1 << 0, /* its parameter is the argument block itself, and not the block's address */
  KERNEL_REDUCES = 1 << 2,  /* every gang ends by updating a shared total */
  KERNEL_NEST = 1 << 5,     /* format/launch.h explains this and the next */
  KERNEL_THIN = 1 << 6,
  KERNEL_SHAPES_NEST = 1 << 7, /* it reads launch_facts.is_shapeless */
  KERNEL_LIGHT = 1 << 8,       /* an iteration is a few loads and stores, with no loop, call or atomic */
  KERNEL_TEAMS = 1 << 9,       /* OpenMP's, with its own runtime. KERNEL_REDUCES then means that teams take one lock. */
  KERNEL_GROWS = 1 << 10,      /* its teams may need more stack than its trip program says */
  KERNEL_SIZED = 1 << 11,      /* a KERNEL_NEST that does not stride: the launch must cover its counts */
  KERNEL_TRANSPOSES = 1 << 12, /* some of its nest's arrays are contiguous along x, and others along y */
};

#endif
