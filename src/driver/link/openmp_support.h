/* gpuld's own additions to the OpenMP flavour of GCC's device libraries, as PTX. */
#ifndef GPULD_DRIVER_LINK_OPENMP_SUPPORT_H
#define GPULD_DRIVER_LINK_OPENMP_SUPPORT_H

/* A block's shared words, which a kernel's entry sets, and the offset of each. */
#define TEAM_STATE "gpuld_team"
#define TEAM_HEAP "+0"     /* the address of OPENMP_TEAM_HEAP bytes */
#define TEAM_HEAP_USE "+8" /* two 32-bit counts: the bytes handed out, and the blocks not yet freed */
#define TEAM_DEVICE "+16"

/* Stand-ins for the GPU's malloc and free, which take a millisecond when every team calls them at once. */
#define TEAM_ALLOCATE "gpuld_team_allocate"
#define TEAM_FREE "gpuld_team_free"

/* GCC 14's library keeps a heap in the shared memory that a launch asks for, and writes its header even if that is
 * none. It gets a fixed array with room for the header alone, so that its allocators fall back on the GPU's heap. */
#define LOW_LATENCY_POOL "__nvptx_lowlat_pool"
#define EMPTY_POOL "gpuld_empty_pool"
#define EMPTY_POOL_DECLARATION ".shared .align 8 .u8 " EMPTY_POOL "[16];\n"
#define EMPTY_POOL_LIMIT "8" /* the size that the library is told, which leaves out the end of its free list */

/* The support object that defines a name; null when it is not one of these. */
const char *openmp_support_define(const char *name);

#endif
