#include "fuzz.h"

static void write_and_read_again(const struct device_object *object) {
  VECTOR(struct kernel_entry) kernels = {0};
  struct kernel_entry kernel;
  for (struct view parts = object->parts; manifest_next_kernel(&parts, &kernel);) {
    touch_text(kernel.name);
    touch_text(kernel.file);
    REQUIRE(succeeds(VECTOR_PUSH(&kernels, kernel)));
  }
  struct buffer written = {0};
  struct device_object again;
  manifest_add(&written, object, kernels.items, kernels.count);
  struct view rest = buffer_view(&written);
  REQUIRE(succeeds(manifest_next(&rest, &again)) && rest.size == 0);
  REQUIRE(view_equal(again.source, object->source));
  REQUIRE(view_equal(again.ptx, object->ptx));
  VECTOR_EACH (struct kernel_entry, first, &kernels)
    REQUIRE(manifest_next_kernel(&again.parts, &kernel) && view_equal(kernel.name, first->name) &&
            view_equal(kernel.file, first->file) && kernel.line == first->line);
  buffer_free(&written);
  VECTOR_FREE(&kernels);
}

void fuzz_manifest(struct view input) {
  struct device_object object;
  for (struct view rest = input; succeeds(manifest_next(&rest, &object)) && object.bytes.size;) {
    touch(object.bytes);
    touch_text(object.source);
    touch_text(object.ptx);
    write_and_read_again(&object);
  }
  link_library((struct library_code){.manifest = input});
}
