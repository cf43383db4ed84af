/* A model of what glibc's ld.so does in one process: which files it loads, in what order, and where a name binds.
 *
 * A name is looked up in the global scope as it was when its user was loaded, then in the dependency tree, breadth
 * first, of the file whose loading brought the user in. Everything here lives in the pool. */
#ifndef GPULD_CLI_MODEL_PROCESS_H
#define GPULD_CLI_MODEL_PROCESS_H

#include "cli/model/files.h"

enum load_mode {
  LOAD_GLOBAL,
  LOAD_LOCAL,
  LOAD_UNKNOWN, /* as LOAD_LOCAL, but no one has said in what order or mode it is loaded */
};

struct modules {
  struct module **items;
  size_t count, capacity;
};

struct dependency {
  const char *name;
  struct module *module; /* null when it could not be loaded */
  const char *found_by;  /* such as "RUNPATH" */
  const char *trouble;   /* why the file that was found cannot be loaded */
  struct words searched;
};

struct module {
  struct binary *binary;
  const char *path, *shown; /* see files_show */
  struct module *loader;    /* whose dependency it first was */
  struct module *root;      /* whose loading brought it in */
  size_t number;            /* in the order of loading */
  unsigned depth;
  VECTOR(struct dependency) dependencies;
  bool is_global;
  /* Of a root. */
  enum load_mode mode;
  size_t global_count; /* how much of the global scope there was before it */
  struct modules tree;
  /* See cli/model/resolver.h. */
  struct library *library;
};

struct environment {
  const char *library_path; /* or null */
  struct words preloads;
};

struct process {
  struct files *files;
  struct environment environment;
  struct words mapped; /* in a running process, the files that ld.so has chosen */
  struct module *program;
  struct modules modules, global; /* in the order of loading */
  struct modules asked;           /* what process_load was given */
  struct table *by_name;
  VECTOR(struct dependency) preloads;
};

/* The first call also loads the preloads and, unless it is for a program, the C library that any host has. A dependency
 * that cannot be loaded is recorded, and is no error. Passing a limit is one, and empties the process. */
MUST_CHECK struct error *process_load(struct process *process, const char *path, enum load_mode mode);

/* The module that a reference from `user` binds to, or null. `version` may be null. */
struct module *process_bind(const struct process *process, struct module *user, const char *name, const char *version);
/* The same for a symbol of the user's own table, which the linker may have bound already. */
struct module *process_bind_symbol(const struct process *process, struct module *user,
                                   const struct host_symbol *symbol);

/* The module and all that it needs, breadth first. */
struct modules module_tree(struct module *module);
bool modules_hold(const struct modules *modules, const struct module *module);
/* The first that defines a name, or null. */
struct module *modules_find(const struct modules *modules, const char *name, const char *version);
const struct dependency *module_dependency(const struct module *module, const char *name);

#endif
