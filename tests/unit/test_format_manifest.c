#include "format/manifest.h"
#include "unit.h"

/* Offsets that manifest.h documents. */
enum { FORMAT_OFFSET = 8, HEADER_SIZE = 40 };

static void add(struct buffer *manifest, const char *source, const char *ptx) {
  struct kernel_entry kernels[] = {
      {{0, 4, 32}, KERNEL_BY_VALUE, 48, 7, {16, 24, 32, 40}, view_of_string("first"), view_of_string("a.c")},
      {{1, 1, 1}, 0, 8, 19, {0}, view_of_string("second"), view_of_string("")},
  };
  struct device_object object = {.source = view_of_string(source), .ptx = view_of_string(ptx)};
  manifest_add(manifest, &object, kernels, COUNT_OF(kernels));
}

static struct error *read_first(struct view manifest) {
  struct device_object object;
  return manifest_next(&manifest, &object);
}

TEST(an_object_reads_back_as_written) {
  struct buffer manifest = {0};
  add(&manifest, "a.c", "12345678");
  struct view rest = buffer_view(&manifest);
  struct device_object object;
  assert_success(manifest_next(&rest, &object));
  assert_string_equal(object.source.data, "a.c");
  assert_string_equal(object.ptx.data, "12345678");
  struct kernel_entry kernel;
  assert_true(manifest_next_kernel(&object.parts, &kernel));
  assert_memory_equal(&kernel, ((uint32_t[]){0, 4, 32, KERNEL_BY_VALUE, 48, 7, 16, 24, 32, 40}), 10 * sizeof(uint32_t));
  assert_view(kernel.name, "first");
  assert_view(kernel.file, "a.c");
  assert_true(manifest_next_kernel(&object.parts, &kernel));
  assert_view(kernel.name, "second");
  assert_false(manifest_next_kernel(&object.parts, &kernel));
  buffer_free(&manifest);
}

TEST(padding_is_skipped_and_digests_follow_content) {
  struct buffer manifest = {0};
  const char *texts[] = {"same", "same", "other"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    add(&manifest, "a.c", texts[i]);
    buffer_extend(&manifest, 8 * i + 3);
  }
  struct view rest = buffer_view(&manifest);
  struct device_object objects[4];
  for (size_t i = 0; i < COUNT_OF(objects); i++)
    assert_success(manifest_next(&rest, &objects[i]));
  assert_true(digest_equal(objects[0].digest, objects[1].digest));
  assert_false(digest_equal(objects[0].digest, objects[2].digest));
  assert_view(objects[2].ptx, "other");
  assert_int_equal(objects[3].bytes.size, 0);
  buffer_free(&manifest);
}

TEST(a_part_with_an_unknown_tag_is_skipped) {
  struct buffer manifest = {0};
  add(&manifest, "a.c", "ptx");
  manifest.data[HEADER_SIZE + 2 * 24] = 99; /* the first kernel's tag, after two parts of 24 bytes */
  struct view rest = buffer_view(&manifest);
  struct device_object object;
  struct kernel_entry kernel;
  assert_success(manifest_next(&rest, &object));
  assert_true(manifest_next_kernel(&object.parts, &kernel));
  assert_view(kernel.name, "second");
  buffer_free(&manifest);
}

TEST(another_format_is_refused_with_what_to_do) {
  struct buffer manifest = {0};
  add(&manifest, "a.c", "ptx");
  manifest.data[FORMAT_OFFSET] = 99;
  assert_error(read_first(buffer_view(&manifest)), ERROR_UNSUPPORTED, "upgrade gpuld");
  manifest.data[FORMAT_OFFSET] = 1;
  assert_error(read_first(buffer_view(&manifest)), ERROR_UNSUPPORTED, "rebuild it");
  buffer_free(&manifest);
}

TEST(every_truncation_is_refused) {
  struct buffer manifest = {0};
  add(&manifest, "a.c", "ptx");
  for (size_t size = 1; size < manifest.size; size++) {
    struct view cut = cut_copy(buffer_view(&manifest), size);
    assert_error(read_first(cut), ERROR_MALFORMED, "damaged");
    free((void *)cut.data);
  }
  buffer_free(&manifest);
}

TEST(a_damaged_byte_never_leads_outside) {
  struct buffer manifest = {0};
  add(&manifest, "a.c", "ptx");
  for (size_t i = 0; i < manifest.size; i++) {
    struct view damaged = cut_copy(buffer_view(&manifest), manifest.size), rest = damaged;
    ((char *)damaged.data)[i] = (char)0xff;
    struct device_object object;
    struct error *error = manifest_next(&rest, &object);
    assert_true(error || object.ptx.data + strlen(object.ptx.data) < damaged.data + damaged.size);
    error_free(error);
    free((void *)damaged.data);
  }
  buffer_free(&manifest);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_object_reads_back_as_written),
      cmocka_unit_test(padding_is_skipped_and_digests_follow_content),
      cmocka_unit_test(a_part_with_an_unknown_tag_is_skipped),
      cmocka_unit_test(another_format_is_refused_with_what_to_do),
      cmocka_unit_test(every_truncation_is_refused),
      cmocka_unit_test(a_damaged_byte_never_leads_outside),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
