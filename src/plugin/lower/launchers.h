// Host functions that launch kernels, and have no loop of their own work.
#ifndef GPULD_PLUGIN_LOWER_LAUNCHERS_H
#define GPULD_PLUGIN_LOWER_LAUNCHERS_H

namespace gpuld {

// After inlining: finds whether the current function is one.
void note_launcher();
// For PLUGIN_OVERRIDE_GATE: spares such a function the passes that cost most and gain it nothing.
void skip_passes_in_launcher(void *is_open, void *);

} // namespace gpuld

#endif
