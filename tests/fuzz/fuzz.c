/* One program holds every target, and FUZZ_TARGET chooses. */
#include "fuzz.h"

#include <sanitizer/asan_interface.h>

static const struct {
  const char *name;
  void (*run)(struct view input);
} targets[] = {{"elf", fuzz_elf},
               {"fatbin", fuzz_fatbin},
               {"manifest", fuzz_manifest},
               {"prepass", fuzz_prepass},
               {"ptx", fuzz_ptx}};

void require(bool holds, const char *condition) {
  if (holds)
    return;
  fprintf(stderr, "does not hold: %s\n", condition);
  abort();
}

bool succeeds(struct error *error) {
  bool succeeded = !error;
  REQUIRE(succeeded || *error->message);
  error_free(error);
  return succeeded;
}

void touch(struct view bytes) {
  REQUIRE(!__asan_region_is_poisoned((void *)bytes.data, bytes.size));
}

void touch_text(struct view text) {
  touch(text);
  REQUIRE(text.data[text.size] == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *chosen = getenv("FUZZ_TARGET");
  for (size_t i = 0; chosen && i < COUNT_OF(targets); i++) {
    if (strcmp(chosen, targets[i].name) == 0) {
      targets[i].run(view_of(data, size));
      return 0;
    }
  }
  fputs("FUZZ_TARGET names no target\n", stderr);
  exit(2);
}
