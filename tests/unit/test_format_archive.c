#include "base/buffer.h"
#include "format/archive.h"
#include "unit.h"

#define LONG_NAME "a_name_too_long_for_the_header.o"

static void add_member(struct buffer *archive, const char *name, const char *bytes, bool stored) {
  buffer_printf(archive, "%-16s%-32s%-10zu`\n%s", name, "0", strlen(bytes), stored ? bytes : "");
  if (archive->size % 2)
    buffer_add_string(archive, "\n");
}

static struct buffer sample(bool thin, const char *last_name) {
  struct buffer archive = {0};
  buffer_add_string(&archive, thin ? "!<thin>\n" : "!<arch>\n");
  add_member(&archive, "/", "symbols", true);
  add_member(&archive, "//", "unused.o/\n" LONG_NAME "/\n", true);
  add_member(&archive, "odd size.o/", "odd", !thin);
  add_member(&archive, last_name, "even", !thin);
  return archive;
}

/* Lists the members as NAME=BYTES; */
static struct error *list(struct view bytes, struct buffer *listing) {
  struct archive archive;
  struct archive_member member;
  assert_true(archive_open(bytes, &archive));
  for (;;) {
    TRY(archive_next(&archive, &member));
    if (!member.name.data)
      return NULL;
    buffer_printf(listing, "%.*s=%.*s;", VIEW_ARGUMENTS(member.name), VIEW_ARGUMENTS(member.bytes));
  }
}

static void assert_listing(struct buffer archive, const char *wanted) {
  struct buffer listing = {0};
  assert_success(list(buffer_view(&archive), &listing));
  assert_string_equal(buffer_text(&listing), wanted);
  buffer_free(&listing);
  buffer_free(&archive);
}

TEST(members_come_with_their_full_names) {
  assert_listing(sample(false, "/10"), "odd size.o=odd;" LONG_NAME "=even;");
}

TEST(a_thin_archive_holds_only_names) {
  assert_listing(sample(true, "/10"), "odd size.o=;" LONG_NAME "=;");
}

TEST(other_files_are_not_archives) {
  struct archive archive;
  assert_false(archive_open(view_of_string("!<arch>"), &archive));
  assert_false(archive_open(view_of_string("GROUP ( libm.so.6 )"), &archive));
}

TEST(a_name_outside_the_table_is_refused) {
  struct buffer archive = sample(false, "/999"), listing = {0};
  assert_error(list(buffer_view(&archive), &listing), ERROR_MALFORMED, "damaged");
  buffer_free(&listing);
  buffer_free(&archive);
}

TEST(a_cut_member_is_never_returned) {
  struct buffer archive = sample(false, "/10");
  for (size_t size = 8; size < archive.size; size++) {
    struct view cut = cut_copy(buffer_view(&archive), size);
    struct buffer listing = {0};
    struct error *error = list(cut, &listing);
    assert_true(error || size <= archive.size - 64); /* a cut between members leaves a shorter archive */
    assert_true(!listing.size || view_is(buffer_view(&listing), "odd size.o=odd;"));
    error_free(error);
    buffer_free(&listing);
    free((void *)cut.data);
  }
  buffer_free(&archive);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(members_come_with_their_full_names), cmocka_unit_test(a_thin_archive_holds_only_names),
      cmocka_unit_test(other_files_are_not_archives),       cmocka_unit_test(a_name_outside_the_table_is_refused),
      cmocka_unit_test(a_cut_member_is_never_returned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
