#include "cli/model/process.h"

#include "cli/model/bounds.h"
#include "cli/model/search.h"
#include "tool/path.h"

static const char *const host_libraries[] = {"libm.so.6", "libc.so.6"};

bool modules_hold(const struct modules *modules, const struct module *module) {
  VECTOR_EACH (struct module *, other, modules)
    if (*other == module)
      return true;
  return false;
}

static void modules_add(struct modules *modules, struct module *module) {
  if (module && !modules_hold(modules, module))
    POOL_PUSH(modules, module);
}

struct modules module_tree(struct module *module) {
  struct modules tree = {0};
  modules_add(&tree, module);
  for (size_t i = 0; i < tree.count; i++)
    VECTOR_EACH (struct dependency, dependency, &tree.items[i]->dependencies)
      modules_add(&tree, dependency->module);
  return tree;
}

const struct dependency *module_dependency(const struct module *module, const char *name) {
  VECTOR_EACH (struct dependency, dependency, &module->dependencies)
    if (text_is(dependency->name, name))
      return dependency;
  return NULL;
}

static void answer_to(struct process *process, const char *name, struct module *module) {
  if (name && !table_get(process->by_name, view_of_string(name)))
    pool_put(process->by_name, view_of_string(name), module);
}

static struct module *module_of(struct process *process, struct binary *binary, const char *path,
                                struct module *loader) {
  VECTOR_EACH (struct module *, module, &process->modules)
    if ((*module)->binary == binary)
      return *module;
  struct module *module = pool_allocate(sizeof *module);
  *module = (struct module){.binary = binary,
                            .path = path,
                            .shown = files_show(process->files, path),
                            .loader = loader,
                            .number = process->modules.count,
                            .depth = loader ? loader->depth + 1 : 0};
  POOL_PUSH(&process->modules, module);
  answer_to(process, binary->soname, module);
  return module;
}

static struct dependency load_name(struct process *process, struct module *loader, const char *name) {
  struct dependency dependency = {.name = name, .found_by = "already loaded"};
  struct opened found;
  if (!(dependency.module = table_get(process->by_name, view_of_string(name))) &&
      search_library(process, loader, &dependency, &found)) {
    dependency.module = module_of(process, found.binary, found.path, loader);
    answer_to(process, strchr(name, '$') ? NULL : name, dependency.module);
  }
  return dependency;
}

/* Loads what the root's tree needs. A module with a root is complete already. */
static struct error *load_tree(struct process *process, struct module *root, struct modules *tree) {
  for (size_t i = 0; i < tree->count; i++) {
    struct module *module = tree->items[i];
    if (module->depth > DEPENDENCY_DEPTH_LIMIT || process->modules.count > MODULE_LIMIT)
      return error_new(ERROR_UNSUPPORTED, "%s: its dependencies pass the limit of %d levels or %d files", root->shown,
                       DEPENDENCY_DEPTH_LIMIT, MODULE_LIMIT);
    if (!module->root) {
      module->root = root;
      VECTOR_EACH (const char *, name, &module->binary->needed) {
        struct dependency dependency = load_name(process, module, *name);
        POOL_PUSH(&module->dependencies, dependency);
      }
    }
    VECTOR_EACH (struct dependency, dependency, &module->dependencies)
      modules_add(tree, dependency->module);
  }
  return NULL;
}

static void make_global(struct process *process, const struct modules *modules) {
  VECTOR_EACH (struct module *, module, modules) {
    if (!(*module)->is_global)
      POOL_PUSH(&process->global, *module);
    (*module)->is_global = true;
  }
}

/* `tree` starts with the modules that are loaded together. */
static struct error *load_together(struct process *process, struct modules tree, enum load_mode mode) {
  if (!tree.count)
    return NULL;
  struct module *root = tree.items[0];
  bool is_new = !root->root;
  struct error *error = load_tree(process, root, &tree);
  if (error) {
    *process = (struct process){.files = process->files, .environment = process->environment};
    return error;
  }
  if (is_new) {
    root->mode = mode;
    root->global_count = process->global.count;
    root->tree = tree;
  }
  if (mode == LOAD_GLOBAL)
    make_global(process, &tree);
  /* The first copy of gpuld's runtime makes itself global. */
  struct module *runtime = modules_find(&tree, GPULD_ENTRY, NULL);
  if (runtime && !modules_find(&process->global, GPULD_ENTRY, NULL)) {
    struct modules runtime_tree = module_tree(runtime);
    make_global(process, &runtime_tree);
  }
  return NULL;
}

static struct error *start(struct process *process, struct binary *program, const char *path) {
  struct modules tree = {0};
  process->by_name = pool_table();
  if (program)
    modules_add(&tree, process->program = module_of(process, program, path, NULL));
  VECTOR_EACH (const char *, name, &process->environment.preloads) {
    struct dependency preload = load_name(process, process->program, *name);
    POOL_PUSH(&process->preloads, preload);
    modules_add(&tree, preload.module);
  }
  for (size_t i = 0; !program && i < COUNT_OF(host_libraries); i++)
    modules_add(&tree, load_name(process, NULL, host_libraries[i]).module);
  return load_together(process, tree, LOAD_GLOBAL);
}

struct error *process_load(struct process *process, const char *path, enum load_mode mode) {
  struct binary *binary;
  TRY(files_open(process->files, path, &binary));
  if (!process->by_name)
    TRY(start(process, binary->is_program ? binary : NULL, path));
  struct modules tree = {0};
  struct module *module = module_of(process, binary, path, NULL);
  if (binary->is_program)
    process->program = module;
  modules_add(&tree, module);
  TRY(load_together(process, tree, binary->is_program ? LOAD_GLOBAL : mode));
  modules_add(&process->asked, module);
  return NULL;
}

struct module *modules_find(const struct modules *modules, const char *name, const char *version) {
  VECTOR_EACH (struct module *, module, modules)
    if (binary_definition((*module)->binary, name, version))
      return *module;
  return NULL;
}

/* Of all STB_GNU_UNIQUE definitions of a name, the first to be used serves the whole process. */
static struct module *first_unique(const struct process *process, struct module *found, const char *name) {
  VECTOR_EACH (struct module *, module, &process->modules) {
    const struct host_symbol *symbol = binary_definition((*module)->binary, name, NULL);
    if (*module == found || (symbol && symbol->unique && symbol->relocated))
      return *module;
  }
  return found;
}

struct module *process_bind(const struct process *process, struct module *user, const char *name, const char *version) {
  struct modules global = {.items = process->global.items, .count = user->root->global_count};
  struct module *found = user->binary->symbolic && binary_definition(user->binary, name, version) ? user : NULL;
  if (!found)
    found = modules_find(&global, name, version);
  if (!found)
    found = modules_find(&user->root->tree, name, version);
  return found && binary_definition(found->binary, name, version)->unique ? first_unique(process, found, name) : found;
}

struct module *process_bind_symbol(const struct process *process, struct module *user,
                                   const struct host_symbol *symbol) {
  if (symbol->defined && (!symbol->relocated || symbol->is_protected))
    return user;
  return process_bind(process, user, symbol->name, host_symbol_version(symbol));
}
