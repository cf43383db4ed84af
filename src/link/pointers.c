#include "link/pointers.h"

#include "link/compile.h"
#include "link/prototype.h"
#include "link/resolve.h"

bool plan_uses_pointers(const struct plan *plan) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if (!(*member)->object->is_device_runtime &&
        ((*member)->object->takes_addresses || (*member)->object->calls_indirectly))
      return true;
  return false;
}

bool image_has_live_functions(const struct image *image) {
  VECTOR_EACH (struct member *, member, &image->plan.members)
    if (!(*member)->object->is_device_runtime && (*member)->object->takes_addresses &&
        !(*member)->object->library->unloaded)
      return true;
  return false;
}

static struct error *write_caller(const struct symbol *function, struct table *written, struct buffer *ptx) {
  if (!function || !function->prototype.size || table_get(written, function->prototype))
    return NULL;
  if (!written->count)
    buffer_add_string(ptx, ".version 7.0\n.target sm_70\n.address_size 64\n");
  buffer_printf(ptx,
                ".visible .entry gpuld_keep_callees_%zu(.param .u64 function) {\n"
                ".reg .u64 %%function;\nld.param.u64 %%function, [function];\n",
                written->count);
  prototype_call(ptx, "%function", function->prototype);
  buffer_add_string(ptx, "ret;\n}\n");
  return table_put(written, function->prototype, written);
}

/* An object that only takes the address may declare the function otherwise than it is defined. */
static struct error *write_callers(const struct plan *plan, struct table *written, struct buffer *ptx) {
  VECTOR_EACH (struct member *, member, &plan->members) {
    VECTOR_EACH (const struct symbol, symbol, &(*member)->object->symbols) {
      if (!symbol->address_is_taken || symbol->object->is_device_runtime)
        continue;
      TRY(write_caller(symbol, written, ptx));
      TRY(write_caller(member_target(*member, symbol), written, ptx));
    }
  }
  return buffer_check(ptx);
}

struct error *pointers_write_callers(const struct plan *plan, struct buffer *ptx) {
  struct table written = {0};
  struct error *error = write_callers(plan, &written, ptx);
  table_free(&written);
  return error;
}

struct comparison {
  struct cubin before, after;
  bool *reached; /* by symbol of `before` */
};

static void reach_from_pointers(const struct comparison *comparison, const struct plan *plan) {
  const struct cubin *cubin = &comparison->before;
  struct cubin_symbol read;
  for (bool grew = true; grew;) {
    grew = false;
    for (struct cubin_edge edge = {.rest = cubin->call_graph}; cubin_next_edge(&edge);) {
      uint32_t index = 0;
      if (edge.relation == CUBIN_CALLS && edge.symbol < cubin->symbols.count && comparison->reached[edge.symbol])
        index = edge.other;
      if (edge.relation == CUBIN_ADDRESS_TAKEN && cubin_symbol_at(cubin, edge.symbol, &read) &&
          read.kind == CUBIN_FUNCTION) {
        const struct symbol *symbol = table_get(&plan->names, read.name);
        index = !symbol || !symbol->object->library->unloaded ? edge.symbol : 0;
      }
      if (index && index < cubin->symbols.count && !comparison->reached[index])
        grew = comparison->reached[index] = true;
    }
  }
}

/* nvcc's own helpers are local, and several objects may have one of the same name. */
static bool has_same_function(const struct cubin *cubin, struct view name, struct view code) {
  struct view other;
  for (size_t i = 0; i < cubin->symbols.count; i++) {
    struct view other_code = cubin_function_code(cubin, i, &other);
    if (view_equal(other, name) && view_equal(other_code, code))
      return true;
  }
  return false;
}

static struct error *refuse(struct view name, const struct plan *plan, const struct library *newcomer) {
  const struct symbol *known = table_get(&plan->names, name), unknown = {.name = name, .kind = SYMBOL_FUNCTION};
  struct error *error = symbol_error(ERROR_UNSUPPORTED, known ? known : &unknown,
                                     "may be called through a pointer, and linking a later library changes its code");
  if (known)
    error_note(error, "defined in", "%s", known->object->library->path);
  error_note(error, "later", "%s, which also uses function pointers or virtual functions", newcomer->path);
  return error_note(error, "fix",
                    "use the later library first, or compile both with -Xptxas --disable-optimizer-constants");
}

static struct error *compare(const struct image *shared, struct view cubin, const struct library *newcomer) {
  struct comparison comparison;
  TRY(cubin_open(buffer_view(&shared->cubin), &comparison.before));
  TRY(cubin_open(cubin, &comparison.after));
  if (!(comparison.reached = calloc(comparison.before.symbols.count + 1, sizeof *comparison.reached)))
    return error_no_memory();
  reach_from_pointers(&comparison, &shared->plan);
  struct error *error = NULL;
  for (size_t i = 0; !error && i < comparison.before.symbols.count; i++) {
    struct view name, code = cubin_function_code(&comparison.before, i, &name);
    if (comparison.reached[i] && code.size && !has_same_function(&comparison.after, name, code))
      error = refuse(name, &shared->plan, newcomer);
  }
  free(comparison.reached);
  return error;
}

static bool has_unloaded(const struct plan *plan) {
  VECTOR_EACH (struct library *, library, &plan->libraries)
    if ((*library)->unloaded)
      return true;
  return false;
}

/* Leaving out what has been unloaded keeps the image from growing for ever, but can move what came after it. */
struct error *pointers_relink(const struct image *shared, struct library *newcomer, struct scope *scope,
                              struct device *device, struct plan *plan, struct buffer *cubin) {
  for (bool with_unloaded = false;; with_unloaded = true) {
    TRY(plan_extend(plan, &shared->plan, with_unloaded, newcomer, scope));
    TRY(plan_compile(plan, device, newcomer->sm, cubin));
    if (device_kind_of(device) == DEVICE_CHECKED) /* whose functions run right from any image */
      return NULL;
    struct error *error = compare(shared, buffer_view(cubin), newcomer);
    if (!error || with_unloaded || !has_unloaded(&shared->plan))
      return error;
    error_free(error);
    plan_free(plan);
    buffer_free(cubin);
  }
}

struct error *pointers_allow_successor(const struct image *shared, const struct library *newcomer) {
  const struct library *live = NULL;
  VECTOR_EACH (struct library *, library, &shared->plan.served)
    live = (*library)->unloaded ? live : *library;
  if (!shared->kernel_is_kept || !live)
    return NULL;
  struct error *error = error_new(ERROR_UNSUPPORTED,
                                  "%s uses function pointers or virtual functions, and comes too late", newcomer->path);
  error_note(error, "because", "a CUDA graph or kernel handle holds code that was linked without it, along with %s",
             live->path);
  return error_note(error, "fix", "run one of its kernels before making the graph or taking the handle");
}
