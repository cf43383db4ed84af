/* Views, buffers, containers and digests. */
#include "base/buffer.h"
#include "base/hash.h"
#include "base/table.h"
#include "base/vector.h"
#include "unit.h"

TEST(a_slice_stays_inside_its_view) {
  struct view whole = view_of_string("abcdef"), slice;
  assert_true(view_slice(whole, 6, 0, &slice));
  assert_true(view_slice(whole, 2, 4, &slice));
  assert_false(view_slice(whole, 2, 5, &slice));
  assert_false(view_slice(whole, 7, 0, &slice));
  assert_false(view_slice(whole, 2, UINT64_MAX - 1, &slice));
  assert_false(view_skip(&slice, 5));
  assert_view(slice, "cdef");
}

TEST(a_string_needs_its_terminator) {
  struct view table = view_of("one\0two", 7), text = {0};
  assert_true(view_string_at(table, 1, &text));
  assert_false(view_string_at(table, 4, &text));
  assert_false(view_string_at(table, 7, &text));
  assert_view(text, "ne");
}

TEST(splitting_keeps_empty_fields_inside) {
  struct view rest = view_of_string("a,, b\t,"), field;
  const char *wanted[] = {"a", "", "b"};
  for (size_t i = 0; i < COUNT_OF(wanted); i++) {
    assert_true(view_split(&rest, ',', &field));
    assert_view(view_trim(field), wanted[i]);
  }
  assert_false(view_split(&rest, ',', &field));
}

TEST(a_prefix_sorts_first) {
  assert_true(view_compare(view_of_string("ab"), view_of_string("abc")) < 0);
  assert_true(view_compare(view_of_string("b"), view_of_string("abc")) > 0);
  assert_int_equal(view_compare((struct view){0}, view_of_string("")), 0);
}

TEST(numbers_are_whole_and_fit) {
  uint64_t number;
  assert_true(view_to_number(view_of_string("18446744073709551615"), &number));
  assert_int_equal(number, UINT64_MAX);
  assert_true(view_to_number(view_of_string("0xfF"), &number));
  assert_int_equal(number, 255);
  const char *bad[] = {"", "0x", "-1", "1 ", "1f", "18446744073709551616", "0x10000000000000000"};
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    assert_false(view_to_number(view_of_string(bad[i]), &number));
}

TEST(a_buffer_is_always_terminated) {
  struct buffer buffer = {0};
  assert_string_equal(buffer_text(&buffer), "");
  for (size_t i = 0; i < 300; i++) {
    buffer_printf(&buffer, "%zu", i % 10);
    assert_int_equal(strlen(buffer.data), i + 1);
  }
  buffer_truncate(&buffer, 3);
  assert_string_equal(buffer.data, "012");
  buffer_pad(&buffer, 8);
  assert_int_equal(buffer.size, 8);
  assert_memory_equal(buffer.data, "012\0\0\0\0\0", 9);
  buffer_free(&buffer);
}

TEST(running_out_of_memory_sticks_to_a_buffer) {
  struct buffer buffer = {0};
  buffer_add_string(&buffer, "kept");
  assert_null(buffer_extend(&buffer, SIZE_MAX - 2));
  buffer_add_string(&buffer, "lost");
  assert_string_equal(buffer.data, "kept");
  assert_error(buffer_check(&buffer), ERROR_HOST_MEMORY, "out of host memory");
  buffer_free(&buffer);
}

TEST(a_vector_keeps_its_items_as_it_grows) {
  VECTOR(int) numbers = {0};
  for (int i = 0; i < 1000; i++)
    assert_success(VECTOR_PUSH(&numbers, i));
  int next = 0;
  VECTOR_EACH (int, number, &numbers)
    assert_int_equal(*number, next++);
  assert_int_equal(next, 1000);
  VECTOR_FREE(&numbers);
}

TEST(a_table_agrees_with_an_array) {
  enum { KEYS = 257 };
  int keys[KEYS];
  const void *model[KEYS] = {0};
  struct table table = {0};
  for (int i = 0; i < KEYS; i++)
    keys[i] = i;
  unsigned seed = 1;
  for (int step = 0; step < 3000; step++) {
    int key = rand_r(&seed) % KEYS;
    model[key] = rand_r(&seed) % 2 ? &keys[step % KEYS] : NULL;
    if (model[key])
      assert_success(table_put(&table, view_of(&keys[key], sizeof key), model[key]));
    else
      table_remove(&table, view_of(&key, sizeof key));
    size_t count = 0;
    for (int i = 0; i < KEYS; i++) {
      assert_ptr_equal(table_get(&table, view_of(&i, sizeof i)), model[i]);
      count += model[i] != NULL;
    }
    assert_int_equal(table.count, count);
  }
  table_free(&table);
}

TEST(a_reserved_table_does_not_move) {
  char keys[64];
  struct table table = {0};
  assert_success(table_reserve(&table, sizeof keys));
  const struct table_slot *slots = table.slots;
  for (size_t i = 0; i < sizeof keys; i++) {
    keys[i] = (char)i;
    assert_success(table_put(&table, view_of(&keys[i], 1), keys));
  }
  assert_success(table_put(&table, view_of(keys, 1), &table));
  assert_ptr_equal(table.slots, slots);
  table_free(&table);
}

static struct digest digest_of_pair(const char *first, const char *second) {
  struct digest digest = digest_bytes(view_of_string(first));
  digest_add(&digest, view_of_string(second));
  return digest;
}

TEST(a_digest_tells_order_and_boundaries_apart) {
  assert_true(digest_equal(digest_of_pair("ab", "c"), digest_of_pair("ab", "c")));
  assert_false(digest_equal(digest_of_pair("ab", "c"), digest_of_pair("a", "bc")));
  assert_false(digest_equal(digest_of_pair("ab", "c"), digest_of_pair("c", "ab")));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_slice_stays_inside_its_view),
      cmocka_unit_test(a_string_needs_its_terminator),
      cmocka_unit_test(splitting_keeps_empty_fields_inside),
      cmocka_unit_test(a_prefix_sorts_first),
      cmocka_unit_test(numbers_are_whole_and_fit),
      cmocka_unit_test(a_buffer_is_always_terminated),
      cmocka_unit_test(running_out_of_memory_sticks_to_a_buffer),
      cmocka_unit_test(a_vector_keeps_its_items_as_it_grows),
      cmocka_unit_test(a_table_agrees_with_an_array),
      cmocka_unit_test(a_reserved_table_does_not_move),
      cmocka_unit_test(a_digest_tells_order_and_boundaries_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
