#include "link/flavours.h"

#include "base/settings.h"
#include "link/ptx_object.h"
#include "link/resolve.h"

/* A GPU sets local memory aside for every thread that it can hold, so a flat kernel's frames must be small. */
enum { LARGEST_FLAT_STACK = 8192, FRAME_PADDING = 64 };

struct step {
  const struct symbol *symbol;
  const struct symbol *plain; /* the plain function that the walk is in, or reached this variable from */
  struct ptx_range rest;      /* of its body */
};

/* A walk from a kernel through every name that its code, and the initialisers of its variables, mention. */
struct survey {
  const struct plan *plan;
  struct table seen; /* by image name; the value is the survey itself while the walk is inside */
  VECTOR(struct step) path;
  struct stack_need need;
  const struct symbol *caller, *callee; /* the first call from plain code to OpenMP's */
  struct error *error;
};

static bool is_openmp(const struct symbol *symbol) {
  return symbol->object->flags & OBJECT_OPENMP;
}

static uint64_t number_at(const struct ptx_module *module, uint32_t token) {
  uint64_t number;
  return view_to_number(ptx_text(module, token), &number) ? number : 0;
}

/* GCC declares a plain frame as `%frame_ar[N]`, takes a soft one with `sub %frame,%sspprev,N` and `sub
 * %stack,%frame,N`, and moves %stack in other ways only for alloca and around a `simd` loop. */
static void note_stack_use(struct survey *survey, const struct object *object, uint32_t token) {
  const struct ptx_module *module = &object->ptx;
  struct view word = ptx_text(module, token);
  bool is_users = !(object->flags & OBJECT_SUPPORT);
  survey->need.local += ptx_frame_at(module, token);
  if ((view_is(word, "%frame_ar") || view_is(word, "%simtstack_ar")) && ptx_is(module, token + 1, "["))
    survey->need.local += number_at(module, token + 2);
  else if (view_is(word, "sub.u64") && (ptx_is(module, token + 3, "%sspprev") || ptx_is(module, token + 3, "%frame")))
    survey->need.soft += number_at(module, token + 5) + FRAME_PADDING;
  else if (view_is(word, "%stack") && ptx_is(module, token + 1, ","))
    survey->need.grows |= is_users && (ptx_is(module, token + 2, "%stack") || ptx_is(module, token - 1, "mov.u64"));
  else if (view_is(word, ".callprototype"))
    survey->need.grows |= is_users;
}

static void enter(struct survey *survey, const struct symbol *symbol, const struct symbol *plain) {
  const struct object *object = symbol->object;
  if (object->format != FORMAT_GCC_PTX)
    return;
  if (symbol->kind != SYMBOL_VARIABLE) {
    if (plain && is_openmp(symbol)) {
      survey->caller = plain;
      survey->callee = symbol;
      return;
    }
    plain = is_openmp(symbol) ? NULL : symbol;
  }
  struct view name = view_of_string(plan_name(survey->plan, symbol));
  const void *mark = table_get(&survey->seen, name);
  survey->need.grows |= mark == survey && symbol->kind == SYMBOL_FUNCTION && !(object->flags & OBJECT_SUPPORT);
  if (mark || (survey->error = table_put(&survey->seen, name, survey)))
    return;
  survey->need.forks |= view_is(symbol->name, "gomp_team_start");
  survey->need.grows |= view_starts_with(symbol->name, "GOMP_task");
  survey->error = VECTOR_PUSH(&survey->path, (struct step){symbol, plain, ptx_declaration_of(symbol)->body});
}

static void advance(struct survey *survey) {
  struct step *last = &survey->path.items[survey->path.count - 1];
  const struct member *member = plan_member(survey->plan, last->symbol->object);
  while (last->rest.first < last->rest.end) {
    uint32_t token = last->rest.first++;
    const struct symbol *named = ptx_symbol_at(member->object, token);
    if (!named) {
      note_stack_use(survey, member->object, token);
    } else if (member_target(member, named)) {
      enter(survey, member_target(member, named), last->plain);
      return;
    }
  }
  survey->error = table_put(&survey->seen, view_of_string(plan_name(survey->plan, last->symbol)), last->symbol);
  survey->path.count--;
}

static struct survey survey_from(const struct plan *plan, const struct symbol *start, const struct symbol *plain) {
  struct survey survey = {.plan = plan};
  enter(&survey, start, plain);
  while (survey.path.count && !survey.error && !survey.callee)
    advance(&survey);
  table_free(&survey.seen);
  VECTOR_FREE(&survey.path);
  return survey;
}

static struct survey survey_kernel(const struct plan *plan, const struct symbol *kernel) {
  return survey_from(plan, member_target(plan_member(plan, kernel->object), kernel), NULL);
}

static const struct symbol *twin_of(const struct symbol *kernel) {
  return kernel->object->twin ? object_symbol(kernel->object->twin, kernel->name) : NULL;
}

static struct error *can_run_flat(const struct plan *plan, const struct symbol *kernel, bool *can) {
  *can = false;
  if (setting_disables("flat-kernels"))
    return NULL;
  struct survey survey = survey_kernel(plan, kernel);
  *can = !survey.callee && !survey.need.grows && survey.need.local <= LARGEST_FLAT_STACK;
  return survey.error;
}

struct error *flavours_prefer(const struct plan *plan, const struct symbol *kernel, bool *preferred) {
  const struct symbol *twin = twin_of(kernel);
  bool flat = false;
  if (twin)
    TRY(can_run_flat(plan, is_openmp(kernel) ? twin : kernel, &flat));
  *preferred = !twin || flat != is_openmp(kernel);
  return NULL;
}

static struct error *refuse(const struct symbol *caller, const struct symbol *callee) {
  struct error *error = symbol_error(ERROR_LINK, callee, "is OpenMP device code, which only OpenMP code can call");
  error_note(error, "needed by", "%.*s in %s", VIEW_ARGUMENTS(caller->object->source), caller->object->library->path);
  error_note(error, "defined in", "%.*s in %s", VIEW_ARGUMENTS(callee->object->source), callee->object->library->path);
  return error_note(error, "fix",
                    "keep OpenMP's constructs and routines, and arrays of variable size, out of the "
                    "functions that OpenACC or CUDA code calls, and call them by name");
}

static bool has_openmp(const struct plan *plan) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if ((*member)->object->flags & OBJECT_OPENMP)
      return true;
  return false;
}

struct error *flavours_choose(const struct plan *plan, const struct symbol **kernel, struct stack_need *need) {
  *need = (struct stack_need){0};
  if (!has_openmp(plan))
    return NULL;
  bool preferred;
  TRY(flavours_prefer(plan, *kernel, &preferred));
  if (!preferred)
    *kernel = twin_of(*kernel);
  struct survey survey = survey_kernel(plan, *kernel);
  *need = survey.need;
  return survey.error || !survey.callee ? survey.error : refuse(survey.caller, survey.callee);
}

struct error *flavours_check_cuda(const struct plan *plan) {
  if (!has_openmp(plan))
    return NULL;
  VECTOR_EACH (struct member *, each, &plan->members) {
    const struct member *member = *each;
    if (member->object->format == FORMAT_GCC_PTX)
      continue;
    VECTOR_EACH (struct symbol, symbol, &member->object->symbols) {
      if (symbol->kind != SYMBOL_FUNCTION || !member_target(member, symbol))
        continue;
      struct survey survey = survey_from(plan, member_target(member, symbol), symbol);
      if (survey.error || survey.callee)
        return survey.error ? survey.error : refuse(survey.caller, survey.callee);
    }
  }
  return NULL;
}
