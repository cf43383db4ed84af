/* NV_ACC_TIME's table: counts and device times for each file, function and line. Its lock is innermost. */
#ifndef GPULD_TRACE_TIMING_H
#define GPULD_TRACE_TIMING_H

#include "trace/trace.h"

void timing_add(const struct trace *trace, double microseconds);
void timing_print_at_exit(void);

#endif
