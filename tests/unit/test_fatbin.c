#include "format/fatbin.h"
#include "unit.h"

#include <lz4.h>
#include <zstd.h>

enum { LZ4 = 0x2000, ZSTD = 0x8000, ONE_GPU = 0x100000, FAMILY = 0x200000, HEADER = 16, ENTRY_HEADER = 72 };

#define CODE "code code code code code code code code"

static void put(struct buffer *bytes, size_t offset, uint64_t value, size_t size) {
  memcpy(bytes->data + offset, &value, size);
}

static void add_entry(struct buffer *fatbin, unsigned kind, unsigned sm, uint64_t flags) {
  char stored[128] = CODE;
  size_t size = flags & ZSTD  ? ZSTD_compress(stored, sizeof stored, CODE, sizeof CODE, 1)
                : flags & LZ4 ? (size_t)LZ4_compress_default(CODE, stored, sizeof CODE, sizeof stored)
                              : sizeof CODE;
  if (!fatbin->size)
    buffer_add(fatbin, "\x50\xED\x55\xBA\1\0\x10\0\0\0\0\0\0\0\0", HEADER);
  size_t at = fatbin->size;
  buffer_extend(fatbin, ENTRY_HEADER);
  buffer_add(fatbin, stored, round_up(size, 8));
  put(fatbin, at, kind, 2);
  put(fatbin, at + 4, ENTRY_HEADER, 4);
  put(fatbin, at + 8, round_up(size, 8), 8);
  put(fatbin, at + 16, size, 4);
  put(fatbin, at + 28, sm, 4);
  put(fatbin, at + 40, flags, 8);
  put(fatbin, at + 56, sizeof CODE, 8);
  put(fatbin, 8, fatbin->size - HEADER, 8);
}

static struct error *unpack_first(struct view section, struct buffer *code) {
  struct fatbin fatbin;
  struct fatbin_entry entry;
  TRY(fatbin_next(&section, &fatbin));
  assert_true(fatbin_next_entry(&fatbin.entries, &entry));
  return fatbin_unpack(&entry, code);
}

TEST(each_packing_gives_the_code_back) {
  static const uint64_t packings[] = {0, LZ4, ZSTD};
  for (size_t i = 0; i < COUNT_OF(packings); i++) {
    struct buffer fatbin = {0}, code = {0};
    add_entry(&fatbin, FATBIN_PTX, 80, packings[i]);
    assert_success(unpack_first(buffer_view(&fatbin), &code));
    assert_view(buffer_view(&code), CODE);
    buffer_free(&code);
    buffer_free(&fatbin);
  }
}

TEST(containers_may_have_zeros_between_them) {
  struct buffer one = {0}, section = {0};
  struct fatbin fatbin;
  add_entry(&one, FATBIN_PTX, 80, 0);
  for (int i = 0; i < 2; i++) {
    buffer_add_view(&section, buffer_view(&one));
    buffer_extend(&section, 8);
  }
  struct view rest = buffer_view(&section);
  for (int i = 0; i < 3; i++) {
    assert_success(fatbin_next(&rest, &fatbin));
    assert_int_equal(fatbin.bytes.size, i < 2 ? one.size : 0);
  }
  buffer_free(&one);
  buffer_free(&section);
}

TEST(machine_code_that_runs_is_chosen_before_ptx) {
  static const unsigned choices[][4] = {/* GPU, then the kind and SM chosen, and whether that runs */
                                        {80, FATBIN_CUBIN, 80, true},   {86, FATBIN_CUBIN, 80, true},
                                        {90, FATBIN_CUBIN, 90, true},   {100, FATBIN_CUBIN, 100, true},
                                        {103, FATBIN_CUBIN, 100, true}, {120, FATBIN_PTX, 80, true},
                                        {75, FATBIN_CUBIN, 100, false}};
  struct buffer bytes = {0}, forms = {0};
  struct fatbin fatbin;
  struct fatbin_entry entry;
  add_entry(&bytes, FATBIN_PTX, 80, 0);
  add_entry(&bytes, FATBIN_CUBIN, 80, 0);
  add_entry(&bytes, FATBIN_CUBIN, 90, ONE_GPU);
  add_entry(&bytes, FATBIN_PTX, 90, ONE_GPU);
  add_entry(&bytes, FATBIN_CUBIN, 100, FAMILY);
  add_entry(&bytes, FATBIN_LTO_IR, 120, 0);
  assert_success(fatbin_next(&(struct view){bytes.data, bytes.size}, &fatbin));
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    assert_true(fatbin_choose(&fatbin, choices[i][0], &entry));
    assert_int_equal(entry.kind, choices[i][1]);
    assert_int_equal(entry.sm, choices[i][2]);
    assert_int_equal(fatbin_entry_runs_on(&entry, choices[i][0]), choices[i][3]);
  }
  fatbin_describe(&fatbin, &forms);
  assert_string_equal(forms.data, "PTX for sm_80, machine code for sm_80, machine code for sm_90a, PTX for sm_90a, "
                                  "machine code for sm_100f, LTO-IR for sm_120");
  buffer_free(&forms);
  buffer_free(&bytes);
}

TEST(every_truncation_is_refused) {
  struct buffer bytes = {0};
  struct fatbin fatbin;
  add_entry(&bytes, FATBIN_CUBIN, 80, ZSTD);
  for (size_t size = 1; size < bytes.size; size++) {
    struct view cut = cut_copy(buffer_view(&bytes), size), rest = cut;
    assert_error(fatbin_next(&rest, &fatbin), ERROR_MALFORMED, "truncated or damaged");
    free((char *)cut.data);
  }
  buffer_free(&bytes);
}

TEST(a_wrong_size_in_an_entry_is_refused) {
  static const struct {
    size_t field, size;
    uint64_t value;
    const char *complaint;
  } faults[] = {{4, 4, 8, "damaged"},
                {8, 8, UINT64_MAX, "damaged"},
                {16, 4, 4096, "damaged"},
                {56, 8, UINT64_C(1) << 40, "claims more"},
                {56, 8, sizeof CODE + 1, "does not decompress"}};
  for (size_t i = 0; i < 2 * COUNT_OF(faults); i++) {
    struct buffer bytes = {0}, code = {0};
    add_entry(&bytes, FATBIN_CUBIN, 80, i % 2 ? LZ4 : ZSTD);
    put(&bytes, HEADER + faults[i / 2].field, faults[i / 2].value, faults[i / 2].size);
    assert_error(unpack_first(buffer_view(&bytes), &code), ERROR_MALFORMED, faults[i / 2].complaint);
    buffer_free(&code);
    buffer_free(&bytes);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_packing_gives_the_code_back),
      cmocka_unit_test(containers_may_have_zeros_between_them),
      cmocka_unit_test(machine_code_that_runs_is_chosen_before_ptx),
      cmocka_unit_test(every_truncation_is_refused),
      cmocka_unit_test(a_wrong_size_in_an_entry_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
