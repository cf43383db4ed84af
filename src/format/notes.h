/* What the plugin tells the compile step about the device code that it has printed.
 *
 * The code is in the file of -fplugin-arg-gpuld-text=FILE. The notes are in that of -fplugin-arg-gpuld-notes=FILE,
 * which is written only for a source with directives. Each is a line of fields separated by tabs, with names spelled as
 * in the PTX.
 *
 *     kernel   NAME  GANGS  WORKERS  LANES  FLAGS  BLOCK_SIZE  LINE  EXCHANGE  GANG  WORKER  TOTALS  FILE
 *                               the numbers of struct kernel_entry, and then of struct kernel_needs
 *     refusal  SYMBOL  LINE...  a diagnostic in GCC's layout, which holds if the compiled code still needs SYMBOL */
#ifndef GPULD_FORMAT_NOTES_H
#define GPULD_FORMAT_NOTES_H

#define NOTE_KERNEL "kernel"
#define NOTE_REFUSAL "refusal"

#endif
