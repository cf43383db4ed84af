// The device code of a file: its kernels, the routines that other files may call, its declared variables, and all that
// those reach.
#include "plugin/print/writers.h"

#include "plugin/device/arguments.h"
#include "plugin/device/routes.h"
#include "plugin/model/bindings.h"
#include "plugin/print/printer.h"

namespace gpuld {

static Text print_kernel(Site &site) {
  push_cfun(DECL_STRUCT_FUNCTION(site.kernel));
  keep_absent_arguments_absent(Code(site.kernel), site);
  Printer printer(site.kernel, &site);
  Text printed = printer.print();
  site.is_printed = true;
  site.note = printer.kernel_note();
  pop_cfun();
  return printed;
}

static bool is_offered(tree function) {
  return is_for_device(function) && TREE_PUBLIC(function) && !DECL_EXTERNAL(function) && seen_definition(function) &&
         (!DECL_COMDAT(function) || cgraph_node::get(function)->forced_by_abi) && !unit.site_of.count(function) &&
         !is_bound(function);
}

static void ask_for_public_symbols() {
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION(node)
  if (is_offered(node->decl))
    entry_symbol(node->decl, {NULL_TREE, DECL_SOURCE_LOCATION(node->decl)});
  for (const DeclaredVariable &variable : unit.variables)
    global_address(variable.declaration, {NULL_TREE, DECL_SOURCE_LOCATION(variable.declaration)});
}

void write_file(const char *path, const std::string &contents) {
  FILE *file = fopen(path, "w");
  if (!file)
    fatal_error(UNKNOWN_LOCATION, "gpuld cannot create %qs: %m", path);
  bool failed = fwrite(contents.data(), 1, contents.size(), file) != contents.size();
  if (fclose(file) != 0 || failed)
    fatal_error(UNKNOWN_LOCATION, "gpuld cannot write %qs: %m", path);
}

std::string print_device_code() {
  Text bodies;
  BoundCalls bound_calls;
  for (Site &site : unit.sites)
    if (site.kernel && seen_definition(site.kernel))
      bodies += print_kernel(site);
  ask_for_public_symbols();
  for (bool has_more = true; has_more; has_more = finish_variables())
    while (tree function = next_function()) {
      push_cfun(DECL_STRUCT_FUNCTION(function));
      bodies += Printer(function, nullptr).print();
      if (is_offered(function))
        describe_routine(function);
      pop_cfun();
    }
  Text variables = variable_definitions();
  if (bodies.empty() && variables.empty())
    return "";
  return "#include \"devlib/prelude/prelude.h\"\n" + type_definitions() + refusal_declarations() +
         function_declarations() + variables + forwarding_functions() + bodies;
}

} // namespace gpuld
