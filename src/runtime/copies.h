/* Several copies of the runtime in one process, as when each wheel bundles its own under a new name.
 *
 * The first copy to load joins the global scope, which ld.so searches before a library's own dependencies. Libraries
 * that load later bind to that copy, and the others lie idle. */
#ifndef GPULD_RUNTIME_COPIES_H
#define GPULD_RUNTIME_COPIES_H

/* Warns, once, if this copy is being used although another is the process's. Hold no lock. */
void copies_check(void);

#endif
