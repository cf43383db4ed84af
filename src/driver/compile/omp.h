/* The drivers put this first. conda's GCC searches its environment's headers before its own, and LLVM's omp.h may be
 * among them, whose types have other sizes. Only GCC's own folder lies beside one named `plugin`. */
#if __has_include(<../plugin/../include/omp.h>)
#include <../plugin/../include/omp.h>
#else
#include_next <omp.h>
#endif
