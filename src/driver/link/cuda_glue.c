#include "driver/link/cuda_glue.h"

#include "driver/cuda/lto.h"
#include "driver/link/library_record.h"

static void define(struct buffer *text, const char *section, const char *type, const char *name) {
  buffer_printf(text, "%1$s\n.balign 8\n.globl \"%3$s\"\n.hidden \"%3$s\"\n.type \"%3$s\", @%2$s\n\"%3$s\":\n", section,
                type, name);
}

/* Where an object from `nvcc -dlink` has the plain name, the link wraps it, and that object is never called. */
static void define_registration(struct buffer *text, const struct cuda_link *cuda, const char *id) {
  bool is_wrapped = table_get(cuda->linked_already, view_of_string(id));
  define(text, ".text", "function", text_format("%s" REGISTRATION_PREFIX "%s", is_wrapped ? "__wrap_" : "", id));
}

/* A shadow is large enough for the pointer of a managed variable. Only the kernel's own stub knows its arguments. */
static void define_stand_in(struct buffer *text, const struct device_symbol *symbol, bool works) {
  define(text, symbol->is_kernel ? ".text" : ".bss", symbol->is_kernel ? "function" : "object", symbol->name);
  if (symbol->is_kernel && works)
    buffer_printf(text, "jmp \"" STUB_PREFIX "%s\"@PLT\n", symbol->name);
  else
    buffer_add_string(text, ".zero 8\n");
}

struct view cuda_glue_for_trial(const struct cuda_link *cuda) {
  struct buffer text = {0};
  struct table *defined = pool_table();
  VECTOR_EACH (const char *, id, &cuda->ids) {
    define_registration(&text, cuda, *id);
    buffer_add_string(&text, "ret\n");
  }
  VECTOR_EACH (const struct stand_in, stand_in, &cuda->stand_ins) {
    struct view name = view_of_string(stand_in->symbol->name);
    if (!table_get(defined, name))
      define_stand_in(&text, stand_in->symbol, false);
    pool_put(defined, name, stand_in);
  }
  return pool_keep(&text);
}

/* The constructor runs just after the one in shim/library.c. */
static void write_stand_ins(struct buffer *text, const struct cuda_link *cuda) {
  VECTOR_EACH (const struct device_symbol *, symbol, &cuda->used_stand_ins)
    define_stand_in(text, *symbol, true);
  buffer_add_string(text, ".section .data.rel.ro, \"aw\"\n.balign 8\n.Lstand_ins:\n");
  VECTOR_EACH (const struct device_symbol *, symbol, &cuda->used_stand_ins)
    buffer_printf(text, ".quad \"%1$s\", 1f\n.pushsection .rodata\n1: .asciz \"%1$s\"\n.popsection\n", (*symbol)->name);
  buffer_add_string(text, ".quad 0, 0\n.text\n.Lregister_stand_ins:\nlea .Lstand_ins(%rip), %rdi\n"
                          "jmp gpuld_cuda_register_stand_ins@PLT\n"
                          ".section .init_array.00001, \"aw\", @init_array\n.balign 8\n.quad .Lregister_stand_ins\n");
}

/* Passes on another wrapper than the object's own, whose second word is the fat binary. */
static void register_instead(struct buffer *text, const char *id, const char *fatbin) {
  buffer_printf(text,
                "lea 1f(%%rip), %%rsi\n.pushsection .data.rel.ro, \"aw\"\n.balign 8\n1: .quad 0, 2f\n"
                ".section " ID_SECTION ", \"aR\"\n.asciz \"%s\"\n"
                ".section " RELOCATABLE_FATBIN_SECTION ", \"a\"\n.balign 8\n2:\n",
                id);
  assembly_include(text, fatbin);
  buffer_add_string(text, ".popsection\n");
}

struct error *cuda_glue_write(const struct cuda_link *cuda, struct view *glue) {
  struct buffer text = {0};
  struct error *error = NULL;
  VECTOR_EACH (const struct cuda_object, object, &cuda->taken.all) {
    const struct compiled_lto *compiled = NULL;
    define_registration(&text, cuda, object->id);
    if (!error && cuda_lto_is_needed(object) && !(error = cuda_lto_compile(object, &compiled)))
      register_instead(&text, object->id, compiled->path);
    buffer_add_string(&text, "jmp gpuld_cuda_register_object@PLT\n");
  }
  if (cuda->used_stand_ins.count)
    write_stand_ins(&text, cuda);
  /* A symbol is as hidden as the most hidden mention of it. */
  VECTOR_EACH (const char *, name, &cuda->private_names)
    buffer_printf(&text, ".hidden \"%s\"\n", *name);
  *glue = pool_keep(&text);
  return error;
}
