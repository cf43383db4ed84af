#include "fuzz.h"

#include "format/fatbin.h"

static void unpack(const struct fatbin_entry *entry) {
  struct buffer code = {0};
  touch(entry->stored);
  if (succeeds(fatbin_unpack(entry, &code)))
    REQUIRE(entry->kind == FATBIN_PTX ? code.size <= entry->plain_size : code.size == entry->plain_size);
  buffer_free(&code);
}

void fuzz_fatbin(struct view input) {
  struct fatbin fatbin;
  struct fatbin_entry entry;
  for (struct view rest = input; succeeds(fatbin_next(&rest, &fatbin)) && fatbin.bytes.size;) {
    struct buffer forms = {0};
    struct view entries = fatbin.entries;
    touch(fatbin.bytes);
    while (fatbin_next_entry(&entries, &entry))
      unpack(&entry);
    REQUIRE(entries.size == 0);
    fatbin_describe(&fatbin, &forms);
    buffer_free(&forms);
  }
  link_library((struct library_code){.fatbins = input});
}
