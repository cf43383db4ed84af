/* Copies PTX from a plan's objects into one module, with that module's names and numbers of source files. */
#ifndef GPULD_LINK_PTX_COPY_H
#define GPULD_LINK_PTX_COPY_H

#include "link/plan.h"

struct copier {
  const struct plan *plan;
  struct buffer *text;
  const struct table *names;          /* from the image's names to the module's, as strings; null in the image */
  uint64_t file_base, next_file_base; /* each object numbers its source files from 1 */
};

struct ptx_header {
  unsigned version, sm;
};

void header_admit(struct ptx_header *header, const struct object *object);
void header_write(struct ptx_header header, struct buffer *text);

void copy_tokens(struct copier *copier, const struct member *member, struct ptx_range range);
/* `linkage` is empty, or a word and a space. Unless it is `whole`, a function's body is left out. */
void copy_declaration(struct copier *copier, const struct member *member, const struct symbol *symbol,
                      const char *linkage, bool whole);
/* Copies an object's `.file` lines. Its bodies must follow before another's. */
void copy_files(struct copier *copier, const struct member *member);

/* The member, as one of its object's definitions sees it. */
static inline struct member member_for(const struct plan *plan, const struct symbol *definition) {
  struct member member = *plan_member(plan, definition->object);
  member.only = (struct symbol *)definition;
  return member;
}

#endif
