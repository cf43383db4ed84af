/* The input is a library's modules, separated by form feeds. */
#include "fuzz.h"

static void rewrite_unchanged(const struct ptx_module *module) {
  struct buffer output = {0};
  struct ptx_writer writer = {module, &output, 0};
  VECTOR_EACH (struct ptx_declaration, declaration, &module->declarations) {
    REQUIRE(declaration->all.first < declaration->all.end && declaration->all.end <= module->tokens.count);
    touch(declaration->name);
    touch(ptx_range_text(module, declaration->body));
    buffer_add_view(ptx_replace(&writer, declaration->all), ptx_range_text(module, declaration->all));
  }
  ptx_finish(&writer);
  REQUIRE(!output.failed && view_equal(buffer_view(&output), module->text));
  buffer_free(&output);
}

void fuzz_ptx(struct view input) {
  struct buffer manifest = {0};
  for (struct view text; view_split(&input, '\f', &text) && text.size;) {
    struct device_object object = {.source = view_of_string("fuzz.c"), .ptx = text};
    struct ptx_module module;
    if (succeeds(ptx_parse(object.ptx, &module)))
      rewrite_unchanged(&module);
    ptx_free(&module);
    manifest_add(&manifest, &object, NULL, 0);
  }
  link_library((struct library_code){.manifest = buffer_view(&manifest)});
  buffer_free(&manifest);
}
