/* What the compiler says of a kernel (format/manifest.h). */
#ifndef GPULD_FORMAT_KERNELS_H
#define GPULD_FORMAT_KERNELS_H

enum kernel_flag {
  KERNEL_BY_VALUE = 1 << 0,    /* its parameter is the argument block itself, and not the block's address */
  KERNEL_PACKS_GANGS = 1 << 1, /* a gang is one warp, and gang number is ctaid.x * ntid.y + tid.y */
  KERNEL_REDUCES = 1 << 2,     /* every gang ends by updating a shared total */
  /* A block is a team, and a warp a thread. After the argument block come the address of the teams' memory, the size of
   * a thread's stack, and the device number. Each team has OPENMP_TEAM_HEAP bytes there, and then its stacks. */
  KERNEL_OPENMP = 1 << 3,

  KERNEL_PRINTED = 1 << 4, /* it follows format/launch.h, which explains the next two */
  KERNEL_NEST = 1 << 5,
  KERNEL_THIN = 1 << 6,
  KERNEL_SHAPES_NEST = 1 << 7, /* it reads launch_facts.is_shapeless */
  KERNEL_LIGHT = 1 << 8,       /* an iteration is a few loads and stores, with no loop, call or atomic */
  KERNEL_TEAMS = 1 << 9,       /* OpenMP's, with its own runtime. KERNEL_REDUCES then means that teams take one lock. */
  KERNEL_GROWS = 1 << 10,      /* its teams may need more stack than its trip program says */
};

#endif
