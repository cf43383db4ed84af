#include "cli/report/listing.h"

#include "cli/report/output.h"

#define DETAIL "%*s| "

static void print_details(const struct listed_library *library, int indent) {
  if (library->object_count)
    print_line(DETAIL "%s for %s", indent, "", text_count(library->object_count, "device object"),
               words_join(&library->architectures, " "));
  VECTOR_EACH (struct listed_object, object, &library->objects) {
    print_line(DETAIL "object %s%s(%s: %s)", indent, "", object->source ? object->source : "",
               object->source ? " " : "", object->kind, words_join(&object->architectures, " "));
    VECTOR_EACH (const char *, kernel, &object->kernels)
      print_line(DETAIL "  kernel %s", indent, "", text_demangled(view_of_string(*kernel)));
  }
  VECTOR_EACH (struct listed_symbol, symbol, &library->symbols) {
    print(COLOUR_NONE, DETAIL "%s %s => ", indent, "", symbol->kind, text_demangled(view_of_string(symbol->name)));
    if (text_is(symbol->binding, "failed"))
      print(COLOUR_RED, "not bound");
    else if (text_is(symbol->binding, "support"))
      print(COLOUR_NONE, "NVIDIA's device runtime, in %s", symbol->provider);
    else
      print(COLOUR_NONE, "%s", symbol->provider ? symbol->provider : "the driver");
    print_end();
  }
  if (library->linked_for)
    print_line(DETAIL "linked for sm_%u: %s", indent, "", library->linked_for, text_count(library->image_size, "byte"));
  VECTOR_EACH (const char *, problem, &library->problems) {
    struct words lines = message_lines(*problem);
    print(COLOUR_NONE, DETAIL, indent, "");
    print(COLOUR_RED, "error:");
    print_line(" %s", lines.items[0]);
    for (size_t i = 1; i < lines.count; i++)
      print_line(DETAIL "  %s", indent, "", lines.items[i]);
  }
}

static void print_tree(const struct listing *listing, const struct module *module, bool *printed, int indent);

/* A library is described where it was first needed, and only named elsewhere. */
static void print_dependency(const struct listing *listing, const struct module *user,
                             const struct dependency *dependency, bool *printed, int indent) {
  const struct module *module = dependency->module;
  print(COLOUR_NONE, "%*s%s => ", indent, "", dependency->name);
  if (!module) {
    print(COLOUR_RED, "%s", dependency->trouble ? dependency->trouble : "not found");
    print_end();
    VECTOR_EACH (const char *, place, &dependency->searched)
      print_line("%*s  searched %s", indent, "", *place);
    return;
  }
  print_line("%s (%s)", module->shown, dependency->found_by);
  if (module->loader == user && !printed[module->number])
    print_tree(listing, module, printed, indent + 2);
}

static void print_tree(const struct listing *listing, const struct module *module, bool *printed, int indent) {
  printed[module->number] = true;
  print_details(&listing->libraries[module->number], indent);
  VECTOR_EACH (struct dependency, dependency, &module->dependencies)
    print_dependency(listing, module, dependency, printed, indent);
}

void listing_print_text(const struct listing *listing) {
  const struct process *process = listing->process;
  bool *printed = pool_allocate(process->modules.count);
  VECTOR_EACH (struct dependency, preload, &process->preloads) {
    print(COLOUR_NONE, "preload ");
    print_dependency(listing, process->program, preload, printed, 0);
  }
  VECTOR_EACH (struct module *, module, &process->asked) {
    if (printed[(*module)->number])
      continue;
    print_line("%s", (*module)->shown);
    print_tree(listing, *module, printed, 2);
  }
}

static void write_dependencies(const struct module *module) {
  json_array("needs");
  VECTOR_EACH (struct dependency, dependency, &module->dependencies) {
    json_object(NULL);
    json_string("name", dependency->name);
    json_string("path", dependency->module ? dependency->module->shown : NULL);
    json_string("found_by", dependency->found_by);
    json_strings("searched", &dependency->searched);
    json_string("error", dependency->trouble);
    json_close();
  }
  json_close();
}

static void write_device_code(const struct listed_library *library) {
  json_strings("architectures", &library->architectures);
  json_number("object_count", library->object_count);
  json_array("objects");
  VECTOR_EACH (struct listed_object, object, &library->objects) {
    json_object(NULL);
    json_string("kind", object->kind);
    json_string("source", object->source);
    json_strings("architectures", &object->architectures);
    json_strings("kernels", &object->kernels);
    json_close();
  }
  json_close();
  json_array("symbols");
  VECTOR_EACH (struct listed_symbol, symbol, &library->symbols) {
    json_object(NULL);
    json_string("name", symbol->name);
    json_string("kind", symbol->kind);
    json_string("binding", symbol->binding);
    json_string("provider", symbol->provider);
    json_close();
  }
  json_close();
  json_string("linked_for", library->linked_for ? text_format("sm_%u", library->linked_for) : NULL);
  json_number("image_size", library->image_size);
  json_strings("problems", &library->problems);
}

void listing_print_json(const struct listing *listing) {
  VECTOR_EACH (struct module *, module, &listing->process->modules) {
    json_object(NULL);
    json_string("path", (*module)->shown);
    json_string("soname", (*module)->binary->soname);
    write_dependencies(*module);
    write_device_code(&listing->libraries[(*module)->number]);
    json_close();
  }
}
