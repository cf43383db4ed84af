/* Errors, settings and files. */
#include "base/file.h"
#include "base/settings.h"
#include "unit.h"

#include <limits.h>
#include <unistd.h>

TEST(a_message_is_a_line_and_then_labelled_lines) {
  struct error *error =
      error_prefix(error_note(error_new(ERROR_LINK, "no %s", "mix"), "fix", "link %d", 2), "a.c:%d", 8);
  assert_string_equal(error->message, "a.c:8: no mix\n  fix        link 2");
  error_free(error);
}

TEST(success_and_lack_of_memory_take_no_notes) {
  assert_null(error_prefix(error_note(NULL, "fix", "nothing"), "nowhere"));
  error_free(error_note(error_no_memory(), "fix", "buy more"));
  assert_string_equal(error_no_memory()->message, "out of host memory");
}

TEST(the_earlier_error_wins) {
  assert_error(error_first(error_new(ERROR_LINK, "first"), error_new(ERROR_USAGE, "second")), ERROR_LINK, "first");
  assert_error(error_first(NULL, error_new(ERROR_USAGE, "second")), ERROR_USAGE, "second");
}

static struct error *read_size(const char *text, uint64_t *number) {
  struct setting setting;
  setenv("SIZE", text, 1);
  assert_true(setting_find("SIZE", &setting));
  return setting_number(&setting, number);
}

TEST(sizes_take_units) {
  const struct {
    const char *text;
    uint64_t number;
  } sizes[] = {{"12", 12}, {" 64M ", 64 << 20}, {"64mb", 64 << 20}, {"3 K", 3072}, {"2T", 2ULL << 40}, {"0x1b", 27}};
  uint64_t number;
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    assert_success(read_size(sizes[i].text, &number));
    assert_int_equal(number, sizes[i].number);
  }
  assert_error(read_size("lots", &number), ERROR_USAGE, "SIZE=lots");
  assert_error(read_size("99999999999T", &number), ERROR_USAGE, "SIZE=99999999999T");
}

TEST(the_newest_prefix_that_has_a_value_wins) {
  struct setting setting;
  setenv("NVCOMPILER_ACC_COLOUR", " ", 1);
  setenv("NV_ACC_COLOUR", "Red", 1);
  setenv("PGI_ACC_COLOUR", "blue", 1);
  assert_true(setting_find_nvidia("COLOUR", &setting));
  assert_string_equal(setting.name, "NV_ACC_COLOUR");
  assert_true(setting_is(&setting, "red"));
  assert_false(setting_is(&setting, "re"));
}

TEST(optimisations_are_disabled_by_their_whole_names) {
  setenv("GPULD_DISABLE", "by-value, trip-counts", 1);
  assert_true(setting_disables("trip-counts"));
  assert_false(setting_disables("value"));
}

TEST(a_replaced_file_leaves_its_readers_the_old_bytes) {
  char root[] = P_tmpdir "/gpuld-test-XXXXXX", folder[sizeof root + 8], path[PATH_MAX];
  assert_non_null(mkdtemp(root));
  snprintf(folder, sizeof folder, "%s/a/b", root);
  snprintf(path, sizeof path, "%s/file", folder);
  assert_success(folder_create(folder));
  assert_success(folder_create(folder));

  struct view mapped;
  struct buffer contents = {0};
  assert_success(file_write(path, view_of_string("old")));
  assert_success(file_map(path, &mapped));
  assert_success(file_replace(path, view_of_string("newer")));
  assert_success(file_read(path, &contents));
  assert_view(mapped, "old");
  assert_view(buffer_view(&contents), "newer");
  file_unmap(mapped);
  buffer_free(&contents);

  /* Each folder is empty in its turn, so no draft was left behind. */
  for (; strlen(path) >= strlen(root); *strrchr(path, '/') = 0)
    assert_int_equal(remove(path), 0);
}

TEST(file_errors_name_the_path) {
  struct buffer contents = {0};
  struct view mapped;
  assert_error(file_read("/dev/null/x", &contents), ERROR_OTHER, "cannot read /dev/null/x: Not a directory");
  assert_error(file_map("/dev/null", &mapped), ERROR_OTHER, "/dev/null: not a regular file");
  assert_error(file_write("/dev/full", view_of_string("x")), ERROR_OTHER, "cannot write /dev/full: No space");
  assert_error(folder_create("/dev/null/x"), ERROR_OTHER, "cannot create /dev/null/x");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_message_is_a_line_and_then_labelled_lines),
      cmocka_unit_test(success_and_lack_of_memory_take_no_notes),
      cmocka_unit_test(the_earlier_error_wins),
      cmocka_unit_test(sizes_take_units),
      cmocka_unit_test(the_newest_prefix_that_has_a_value_wins),
      cmocka_unit_test(optimisations_are_disabled_by_their_whole_names),
      cmocka_unit_test(a_replaced_file_leaves_its_readers_the_old_bytes),
      cmocka_unit_test(file_errors_name_the_path),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
