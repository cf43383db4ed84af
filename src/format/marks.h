/* What device code says of a function that its prototype cannot. */
#ifndef GPULD_FORMAT_MARKS_H
#define GPULD_FORMAT_MARKS_H

/* An object that exports a gang, worker or vector routine also has an empty local function, of its name and this. */
#define PARALLEL_ROUTINE_MARK "$parallel"

#endif
