/* What a cubin adds to ELF: the kinds of its symbols, their prototypes, and its call graph. */
#ifndef GPULD_FORMAT_CUBIN_H
#define GPULD_FORMAT_CUBIN_H

#include "base/buffer.h"
#include "format/elf.h"

/* A library that defines this is NVIDIA's device runtime, libcudadevrt.a. */
#define DEVICE_RUNTIME_SYMBOL "__CNPRT_VERSION_NUMBER__"

enum cubin_kind { CUBIN_KERNEL, CUBIN_FUNCTION, CUBIN_VARIABLE };
enum cubin_space { CUBIN_GLOBAL, CUBIN_CONSTANT, CUBIN_SHARED, CUBIN_MANAGED };

struct cubin {
  struct elf_file file;
  struct elf_table symbols;
  struct view prototypes, call_graph;
  struct view taken; /* in place of `prototypes`, for the functions whose addresses are taken */
};

struct cubin_symbol {
  struct view name;
  enum cubin_kind kind;
  enum cubin_space space; /* only a relocatable cubin tells it */
  unsigned binding;       /* STB_LOCAL, STB_GLOBAL or STB_WEAK */
  bool defined;
  uint64_t size;
};

MUST_CHECK struct error *cubin_open(struct view bytes, struct cubin *cubin);
/* False for an entry of `symbols` that is no function or variable, or is one of the toolchain's own. */
bool cubin_symbol_at(const struct cubin *cubin, size_t index, struct cubin_symbol *symbol);
/* The architecture of its machine code, as in 90. */
unsigned cubin_sm(const struct cubin *cubin);
/* The architecture of the PTX that it was compiled from, as in 80; 0 when it does not say. */
unsigned cubin_source_sm(const struct cubin *cubin);
/* Literals, tables and helpers that nvcc or clang adds to whichever object needs them. They hold no state. */
bool nvcc_made_name(struct view name);
/* A function's machine code; empty when it is not defined. */
struct view cubin_function_code(const struct cubin *cubin, size_t index, struct view *name);

/* Steps through a copy of `prototypes` or `taken`. The spelling has the result, then each parameter: `v` for none, `i`
 * for up to 4 bytes, `l` for 8, and `b24` for an aggregate of 24. */
bool cubin_next_prototype(const struct cubin *cubin, struct view *prototypes, uint32_t *symbol, struct view *spelling);

struct cubin_parameter {
  uint32_t number, offset, size;
};

/* The attributes of a kernel; empty when there is none of the name. */
struct view cubin_kernel_facts(const struct cubin *cubin, struct view name);
/* Steps through a copy of those, to the kernel's parameters in any order. */
bool cubin_next_parameter(struct view *facts, struct cubin_parameter *parameter);

enum cubin_relation {
  CUBIN_CALLS = -1,            /* `symbol` calls the symbol `other` */
  CUBIN_ADDRESS_TAKEN = -2,    /* `symbol`'s address is taken */
  CUBIN_CALLS_INDIRECTLY = -3, /* `symbol` calls through a pointer */
};

/* Starts as {cubin->call_graph}. */
struct cubin_edge {
  struct view rest;
  int32_t relation;
  uint32_t symbol, other;
};

bool cubin_next_edge(struct cubin_edge *edge);

#endif
