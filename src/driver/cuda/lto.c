#include "driver/cuda/lto.h"

#include "base/file.h"
#include "driver/cuda/toolkit.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

#include <unistd.h>

bool cuda_lto_is_needed(const struct cuda_object *object) {
  struct fatbin_entry entry;
  return object->fatbin.entries.size && !fatbin_choose(&object->fatbin, 0, &entry);
}

static struct error *start(const char *program, struct words *command) {
  const char *path;
  TRY(cuda_toolkit_find(TOOLKIT_PROGRAM, program, &path));
  *command = (struct words){0};
  POOL_PUSH(command, path);
  return NULL;
}

/* nvlink wants FOLDER/lib64/libnvvm.so, and NVIDIA's wheels have neither that folder nor that name. */
static struct error *make_nvvm_folder(const char **folder) {
  const char *library;
  struct error *error = cuda_toolkit_find(TOOLKIT_PROGRAM, "../nvvm/lib64/libnvvm.so*", &library);
  error_free(error);
  if (error)
    TRY(cuda_toolkit_find(TOOLKIT_LIBRARY, "libnvvm.so*", &library));
  *folder = scratch_path("nvvm");
  const char *link = text_format("%s/lib64/libnvvm.so", *folder), *target = path_resolve(library);
  TRY(folder_create(path_folder(link)));
  return symlink(target ? target : library, link) ? error_from_errno("cannot create %s", link) : NULL;
}

/* A relocatable link keeps what nothing refers to, and leaves what is undefined. */
static struct error *compile_entry(const char *input, const struct fatbin_entry *entry, struct words *images) {
  const char *sm = text_format("%u%.*s", entry->sm, entry->suffix != 0, &entry->suffix), *nvvm;
  const char *ptx = scratch_path("lto.ptx"), *cubin = scratch_path("lto.cubin"), *flag = text_format("-arch=sm_%s", sm);
  struct words command;
  TRY(make_nvvm_folder(&nvvm));
  TRY(start("nvlink", &command));
  WORDS_ADD(&command, flag, "-lto", "-r", "-emit-ptx", "-nvvmpath", nvvm, input, "-o", ptx);
  TRY(process_run(&command));
  TRY(start("ptxas", &command));
  WORDS_ADD(&command, flag, "-c", "--disable-optimizer-constants", ptx, "-o", cubin);
  TRY(process_run(&command));
  WORDS_ADD(images, text_format("--image3=kind=elf,sm=%s,file=%s", sm, cubin),
            text_format("--image3=kind=ptx,sm=%s,file=%s", sm, ptx));
  return NULL;
}

static struct error *compile(const struct cuda_object *object, struct compiled_lto *compiled) {
  const char *input;
  struct words images = {0}, command;
  struct fatbin_entry entry;
  TRY(scratch_write(text_format("%s.fatbin", object->source), object->fatbin.bytes, &input));
  for (struct view rest = object->fatbin.entries; fatbin_next_entry(&rest, &entry);)
    if (entry.kind == FATBIN_LTO_IR)
      TRY(compile_entry(input, &entry, &images));
  if (!images.count)
    return error_new(ERROR_UNSUPPORTED, "its device code is neither machine code, PTX nor LTO-IR");
  compiled->path = scratch_path("lto.fatbin");
  TRY(start("fatbinary", &command));
  WORDS_ADD(&command, "-64", "--device-c", text_format("--create=%s", compiled->path));
  words_add_all(&command, &images);
  TRY(process_run(&command));
  struct view bytes;
  TRY(file_map(compiled->path, &bytes));
  return fatbin_next(&bytes, &compiled->fatbin);
}

struct error *cuda_lto_compile(const struct cuda_object *object, const struct compiled_lto **compiled) {
  static struct table *done;
  if (!done)
    done = pool_table();
  if ((*compiled = table_get(done, object->fatbin.bytes)))
    return NULL;
  struct compiled_lto *result = pool_allocate(sizeof *result);
  struct error *error = compile(object, result);
  if (error && process_error_is_explained(error)) {
    error_free(error);
    error = error_note(error_new(ERROR_LINK, "cannot compile its LTO-IR"), "fix",
                       "link with the toolkit that compiled it, or compile it to PTX as well");
  }
  TRY(error);
  pool_put(done, object->fatbin.bytes, result);
  *compiled = result;
  return NULL;
}
