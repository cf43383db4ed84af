/* The plan of an image: the objects that some libraries need, the definition that each of their symbols means, and a
 * name for each definition that is unique in the image. Planning touches no device and takes no lock. */
#ifndef GPULD_LINK_PLAN_H
#define GPULD_LINK_PLAN_H

#include "format/supplied.h"
#include "link/library.h"

/* Who supplies a name to a library: ld.so in a process, or a model of it in `gpuld ldd`. */
struct scope {
  /* `provider` is null when the name binds inside `library`, or nowhere. It need only last until the next call. */
  struct error *(*find)(struct scope *scope, struct library *library, struct view name, struct library **provider);
  /* Adds to the error about an undefined name the places that were searched. */
  void (*explain)(struct scope *scope, struct library *library, struct view name, struct error *error);
};

/* An object in an image. Its own references to a name may go elsewhere while another library's come to it; then it is
 * in the image a second time, to supply `only` that definition. */
struct member {
  struct object *object;
  struct symbol *only;
  struct symbol **targets; /* by symbol number; null for what the driver supplies */
  char **names;            /* by symbol number, of the definitions that the image uses */
};

struct plan {
  VECTOR(struct member *) members;
  VECTOR(struct library *) libraries; /* retained */
  VECTOR(struct library *) served;    /* those whose kernels the image holds */
  struct table members_by_object, libraries_by_address, names;
  const struct plan *earlier; /* while it is being extended */
};

/* Adds all of a library's objects, and what they need. After a failure the plan can only be freed. */
MUST_CHECK struct error *plan_add_library(struct plan *plan, struct library *library, struct scope *scope);
/* Fills an empty plan with an earlier one's members, in their order and under their names, and then adds a library. */
MUST_CHECK struct error *plan_extend(struct plan *plan, const struct plan *earlier, bool with_unloaded,
                                     struct library *library, struct scope *scope);
void plan_free(struct plan *plan);

struct member *plan_member(const struct plan *plan, const struct object *object);
bool plan_serves(const struct plan *plan, const struct library *library);
/* The image's name for a definition. */
const char *plan_name(const struct plan *plan, const struct symbol *definition);

/* No definition may have such a name. The driver claims whole prefixes, so a suffix only makes it differ. */
static inline bool name_is_reserved(struct view name) {
  return name_is_supplied(name) || view_starts_with(name, "cnp");
}

/* What a symbol of the member's object means in the image; null for what the driver supplies. */
static inline struct symbol *member_target(const struct member *member, const struct symbol *symbol) {
  return symbol == member->only ? member->only : member->targets[symbol_number(symbol)];
}

/* The name under which the member's object must mention a symbol. */
static inline struct view member_name(const struct plan *plan, const struct member *member,
                                      const struct symbol *symbol) {
  const struct symbol *target = member_target(member, symbol);
  return target ? view_of_string(plan_name(plan, target)) : supplied_name(symbol->name);
}

static inline bool member_supplies(const struct member *member, const struct symbol *symbol) {
  return member->only ? symbol == member->only : member->targets[symbol_number(symbol)] == symbol;
}

#endif
