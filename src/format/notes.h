/* What the plugin tells the compile step about the object it has just written.
 *
 * The notes are a temporary text file, named by -fplugin-arg-gpuld-notes=FILE, of one line per fact with fields
 * separated by tabs. Names are spelled as in the PTX.
 *
 *     kernel    NAME  BLOCK_SIZE  FLAGS  LINE  FILE
 *     variable  NAME
 *     layout    NAME  OFFSET...     where a kernel's inline items lie
 *     flat      NAME                a target region that has a flat kernel in the plain flavour
 *     flavour   openmp              the streamed code needs -mgomp
 *     flavour   twin                and the source must be compiled again, with -fplugin-arg-gpuld-twin
 *
 * Device code that the plugin prints is in the file of -fplugin-arg-gpuld-text=FILE, and has these notes:
 *
 *     text                          the plugin has printed this source's device code
 *     printed   NAME  GANGS  WORKERS  LANES  FLAGS  BLOCK_SIZE  LINE  EXCHANGE  GANG  WORKER  TOTALS  FILE
 *                                   a kernel, with the numbers of struct kernel_entry and then of struct kernel_needs
 *     refusal   SYMBOL  LINE...     a diagnostic in GCC's layout, which holds if the compiled code still needs SYMBOL
 *
 * The plugin calls these functions from device code; the compile step defines them in the PTX, and the shim on the
 * host. Each is `void f(T *total, T part)` and does `*total = *total OP part` atomically.
 *
 *     gpuld_reduce_{add,mul,min,max}_{s32,u32,s64,u64,f32,f64}
 *     gpuld_reduce_{and,or,xor}_{u32,u64}
 *
 * Flat kernels also call gpuld_reduce_warp_*, which every lane of a warp must reach, and gpuld_thread_number and
 * gpuld_thread_count, which count over the whole grid. The host has none of those.
 */
#ifndef GPULD_FORMAT_NOTES_H
#define GPULD_FORMAT_NOTES_H

enum kernel_note_flag {
  NOTE_CALLS_PARTITIONED_ROUTINE = 1 << 0, /* it calls a routine that is not `seq` */
  NOTE_REDUCES = 1 << 1,                   /* every gang ends by updating a shared total */
};

#endif
