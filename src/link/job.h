/* Runs a job of the GPU's compiler by way of the cache. `device` is as for jit_link. Hold no lock. */
#ifndef GPULD_LINK_JOB_H
#define GPULD_LINK_JOB_H

#include "base/hash.h"
#include "device/jit.h"

struct job {
  struct jit_job jit;
  struct device *device;
  const char *library; /* for messages */
  struct digest key;
};

/* Sets the key. `identity` is jit_identity's. */
void job_seal(struct job *job, const char *identity);
/* GPULD_KEEP names a folder that gets each job's inputs, for reading the line that an error points at. */
MUST_CHECK struct error *job_keep_inputs(const struct job *job);
/* Fills an empty buffer. When that takes long, it says so. */
MUST_CHECK struct error *job_run(const struct job *job, struct buffer *cubin);

#endif
