#include "runtime/modules.h"

#include <dlfcn.h>

const struct link_map *module_of(void *handle) {
  struct link_map *module = NULL;
  dlinfo(handle, RTLD_DI_LINKMAP, &module);
  return module;
}

static void add(struct module_tree *tree, void *handle) {
  bool known = false;
  VECTOR_EACH (void *, other, &tree->handles)
    known |= *other == handle;
  if (handle && !known && VECTOR_RESERVE(&tree->handles, 1))
    tree->handles.items[tree->handles.count++] = handle;
  else if (handle)
    dlclose(handle);
}

static void add_needed(struct module_tree *tree, const struct link_map *module) {
  const char *strings = NULL;
  for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_STRTAB) /* the loader relocates this entry only where it is writable */
      strings = (const char *)entry->d_un.d_ptr + (entry->d_un.d_ptr < module->l_addr ? module->l_addr : 0);
  for (const ElfW(Dyn) *entry = module->l_ld; strings && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED)
      add(tree, dlopen(strings + entry->d_un.d_val, RTLD_LAZY | RTLD_NOLOAD));
}

struct module_tree module_tree_open(void *handle) {
  struct module_tree tree = {0};
  add(&tree, handle);
  for (size_t i = 0; i < tree.handles.count; i++)
    add_needed(&tree, module_of(tree.handles.items[i]));
  return tree;
}

void module_tree_close(struct module_tree *tree) {
  VECTOR_EACH (void *, handle, &tree->handles)
    dlclose(*handle);
  VECTOR_FREE(&tree->handles);
}
