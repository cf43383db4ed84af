/* PTX as tokens and top-level declarations, from clang, GCC or nvcc. Nothing here knows what an instruction means.
 *
 * A word keeps its dots: `ld.param.u64`, `%tid.x`, `.visible` and `0d3FF0` are one token each. Comments are not
 * tokens, and survive editing. All views point into the module's text, which the caller keeps. */
#ifndef GPULD_FORMAT_PTX_H
#define GPULD_FORMAT_PTX_H

#include "base/buffer.h"
#include "base/vector.h"

struct ptx_token {
  uint32_t offset, size;
};

/* Tokens `first` up to, and without, `end`. */
struct ptx_range {
  uint32_t first, end;
};

enum ptx_kind {
  PTX_DIRECTIVE, /* .version, .target, .address_size, .file, .pragma, .section; `name` is that word */
  PTX_KERNEL,
  PTX_FUNCTION,
  PTX_VARIABLE,
  PTX_ALIAS,
};

enum ptx_linkage { PTX_LOCAL, PTX_VISIBLE, PTX_WEAK, PTX_COMMON, PTX_EXTERN };
enum ptx_space { PTX_NO_SPACE, PTX_GLOBAL, PTX_CONST, PTX_SHARED, PTX_OTHER_SPACE };

struct ptx_declaration {
  enum ptx_kind kind;
  enum ptx_linkage linkage; /* unless local, the first token says it */
  struct view name;
  uint32_t name_token;
  struct ptx_range all;
  bool defines;                         /* a function with a body, or a variable that is not .extern */
  struct ptx_range results, parameters; /* inside their parentheses */
  struct ptx_range body;                /* inside a function's braces, or a variable's initialiser after `=` */
  enum ptx_space space;
  uint64_t size; /* of a variable; 0 when the declaration leaves it open */
  bool managed;
};

struct ptx_module {
  struct view text;
  VECTOR(struct ptx_token) tokens;
  VECTOR(struct ptx_declaration) declarations;
  unsigned version; /* 78 for `.version 7.8` */
  unsigned sm;      /* 80 for `.target sm_80` */
};

/* The module needs ptx_free whether or not this fails. */
MUST_CHECK struct error *ptx_parse(struct view text, struct ptx_module *module);
void ptx_free(struct ptx_module *module);

/* Empty past the last token, so that a pattern can look ahead freely. */
static inline struct view ptx_text(const struct ptx_module *module, size_t token) {
  if (token >= module->tokens.count)
    return view_of("", 0);
  return view_of(module->text.data + module->tokens.items[token].offset, module->tokens.items[token].size);
}

static inline bool ptx_is(const struct ptx_module *module, size_t token, const char *text) {
  return view_is(ptx_text(module, token), text);
}

/* The text from the first token's start to the last one's end. */
struct view ptx_range_text(const struct ptx_module *module, struct ptx_range range);
/* The bytes in a type such as `.u32`; 0 for any other word. */
unsigned ptx_type_size(struct view word);
/* The size of the stack frame that clang or nvcc declares at a token; 0 for any other. */
uint64_t ptx_frame_at(const struct ptx_module *module, size_t token);
/* Whether a token may name a function or variable at this place: not an opcode, a register, a type or a number. */
bool ptx_may_be_symbol(const struct ptx_module *module, size_t token);

/* Rewrites a module from front to back: each step copies the text up to its place, then leaves the caller to add the
 * new text to `output`. A step must not lie before an earlier one. */
struct ptx_writer {
  const struct ptx_module *module;
  struct buffer *output;
  size_t copied;
};

struct buffer *ptx_replace(struct ptx_writer *writer, struct ptx_range range);
struct buffer *ptx_replace_token(struct ptx_writer *writer, size_t token);
void ptx_finish(struct ptx_writer *writer);

#endif
