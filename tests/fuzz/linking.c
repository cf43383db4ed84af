/* The same code is read as two libraries, and the first interposes on about half of the second's names. */
#include "fuzz.h"

#include "link/merge.h"
#include "link/rename.h"
#include "link/stack.h"

enum { SM = 80 };

struct pair {
  struct scope scope;
  struct library *first, *second;
};

static struct error *find(struct scope *scope, struct library *library, struct view name, struct library **provider) {
  struct pair *pair = (struct pair *)scope;
  *provider = library == pair->second && name.size % 2 ? pair->first : NULL;
  return NULL;
}

static void explain(struct scope *scope, struct library *library, struct view name, struct error *error) {
  (void)scope;
  touch(name);
  error_note(error, "searched", "%s", library->path);
}

static void measure_stacks(const struct plan *plan, const struct member *member) {
  VECTOR_EACH (const struct symbol, symbol, &member->object->symbols) {
    uint64_t size;
    if (symbol->kind == SYMBOL_KERNEL && symbol->defined && plan_serves(plan, member->object->library))
      succeeds(stack_for_recursion(plan, member_target(member, symbol), &size));
  }
}

static void write_image(const struct plan *plan) {
  struct buffer code = {0};
  bool has_line_info;
  succeeds(merge_ptx(plan, &code, &has_line_info));
  buffer_free(&code);
  VECTOR_EACH (struct member *, member, &plan->members) {
    if ((*member)->object->format == FORMAT_OWN_PTX)
      measure_stacks(plan, *member);
    else if ((*member)->object->symbols.count)
      succeeds(rename_cuda_object(plan, *member, &code));
    buffer_free(&code);
  }
}

void link_library(struct library_code code) {
  struct pair pair = {.scope = {find, explain}};
  struct plan earlier = {0}, plan = {0};
  if (succeeds(library_read("first.so", code, SM, &pair.first)) &&
      succeeds(plan_add_library(&earlier, pair.first, &pair.scope))) {
    REQUIRE(succeeds(library_read("second.so", code, SM, &pair.second)));
    write_image(succeeds(plan_extend(&plan, &earlier, false, pair.second, &pair.scope)) ? &plan : &earlier);
  }
  plan_free(&plan);
  plan_free(&earlier);
  library_release(pair.first);
  library_release(pair.second);
}
