/* The objects from `nvcc -dc` that a host file carries. A file has several after a link, `ld -r` included. */
#ifndef GPULD_DRIVER_CUDA_OBJECTS_H
#define GPULD_DRIVER_CUDA_OBJECTS_H

#include "format/elf.h"
#include "format/fatbin.h"
#include "tool/pool.h"

/* A local symbol of the CUDA objects in which only the user has hidden anything. */
#define VISIBILITY_SYMBOL "gpuld_visibility_is_as_written"

/* An object's constructor calls this, followed by its id. `nvcc -dlink` would define it. */
#define REGISTRATION_PREFIX "__cudaRegisterLinkedBinary"
/* The ids, in the order of the fat binaries, with zeros between them. */
#define ID_SECTION "__nv_module_id"

struct cuda_object {
  const char *id;
  const char *source; /* for messages; as nvcc spells it in the id, so a guess */
  struct fatbin fatbin;
};

struct cuda_objects {
  VECTOR(struct cuda_object) all;
};

bool cuda_objects_present(const struct elf_file *file);
MUST_CHECK struct error *cuda_objects_read(const struct elf_file *file, struct cuda_objects *objects);

#endif
