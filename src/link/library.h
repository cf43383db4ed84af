/* A library's device objects and their symbols, as they are for one GPU architecture.
 *
 * A library owns copies of all that it points to and never changes once read, so it is used without a lock and can
 * outlive the shared library that it came from. */
#ifndef GPULD_LINK_LIBRARY_H
#define GPULD_LINK_LIBRARY_H

#include "base/table.h"
#include "format/cubin.h"
#include "format/manifest.h"
#include "format/ptx.h"

#include <stdatomic.h>

enum symbol_kind { SYMBOL_KERNEL, SYMBOL_FUNCTION, SYMBOL_VARIABLE };
enum symbol_linkage { LINKAGE_LOCAL, LINKAGE_STRONG, LINKAGE_WEAK };
enum symbol_space { SPACE_GLOBAL, SPACE_CONSTANT, SPACE_SHARED, SPACE_MANAGED };

struct symbol {
  struct view name;
  struct object *object;
  enum symbol_kind kind;
  enum symbol_linkage linkage;
  enum symbol_space space;
  bool defined;
  bool address_is_taken;     /* of a function, by this object */
  bool uses_pointers;        /* its PTX takes a function's address, or calls through one */
  struct ptx_range mentions; /* among its object's: the symbols that its body or initialiser names, once each */
  uint64_t size;             /* of a variable; 0 when unknown */
  struct view prototype;     /* of a function, as link/prototype.h spells it; empty when unknown */
  uint32_t index;            /* of its PTX declaration or ELF symbol */
  struct symbol *namesake;   /* the library's next definition of this name */
};

enum object_format { FORMAT_OWN_PTX, FORMAT_NVCC_PTX, FORMAT_CUBIN };

struct object {
  struct library *library;
  enum object_format format;
  struct view source, packed_text;
  struct view parts; /* of a manifest's object, for its kernel entries */
  struct ptx_module ptx;
  bool takes_addresses, calls_indirectly; /* of functions */

  /* For an object from nvcc. */
  bool is_device_runtime; /* it is NVIDIA's libcudadevrt.a, of which each library carries a private copy */
  size_t fatbin_offset;
  struct buffer code, label;
  struct buffer forms; /* what its fat binary has, when none of that runs on the GPU */
  char sm_suffix;
  unsigned source_sm; /* its __CUDA_ARCH__ / 10, or 0 */

  struct buffer prototypes;
  VECTOR(struct symbol) symbols;
  struct table symbols_by_name;
  VECTOR(const struct symbol *) mentions;
};

struct library {
  atomic_uint references;
  atomic_bool unloaded; /* set by its owner; images then let go of it */
  char *path;
  unsigned sm;
  void *owner; /* for whoever implements struct scope */
  struct buffer manifest;
  VECTOR(struct object *) objects;
  struct table definitions, runtime_definitions; /* name to the first symbol that is not local */
};

/* The sections MANIFEST_SECTION and RELOCATABLE_FATBIN_SECTION. */
struct library_code {
  struct view manifest, fatbins;
};

MUST_CHECK struct error *library_read(const char *path, struct library_code code, unsigned sm,
                                      struct library **library);
struct library *library_retain(struct library *library);
void library_release(struct library *library);

/* The object at an offset of the manifest, or of the fat binaries. */
struct object *library_object_at(const struct library *library, size_t offset);
struct object *library_object_of_fatbin(const struct library *library, size_t offset);
/* Strong before weak. */
struct symbol *library_definition(const struct table *definitions, struct view name);

static inline struct symbol *object_symbol(const struct object *object, struct view name) {
  return table_get(&object->symbols_by_name, name);
}

static inline size_t symbol_number(const struct symbol *symbol) {
  return (size_t)(symbol - symbol->object->symbols.items);
}

/* Whether all images on a device must share the variable. Literals need not be shared, and NVIDIA's device
 * runtime keeps its state per image. */
static inline bool symbol_has_home(const struct symbol *symbol) {
  return symbol->kind == SYMBOL_VARIABLE && symbol->space != SPACE_SHARED && !symbol->object->is_device_runtime &&
         !nvcc_made_name(symbol->name);
}

#endif
