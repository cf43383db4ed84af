// GCC's call for plugins cannot add to the `acc` namespace. So each directive is first registered under a name that no
// source can spell, which gives it a number and the spelling to print, and then with the preprocessor itself.
#include "plugin/gcc/pragmas.h"

#include "format/hints.h"

#include "c-family/c-pragma.h"

// f951 has none of these, and never raises the event.
// NOLINTBEGIN(readability-redundant-declaration)
extern void c_register_pragma_with_expansion(const char *, const char *, pragma_handler_1arg) __attribute__((weak));
extern void c_pp_lookup_pragma(unsigned, const char **, const char **) __attribute__((weak));
extern cpp_reader *parse_in __attribute__((weak));
// NOLINTEND(readability-redundant-declaration)

namespace gpuld {

static unsigned number_of(const char *spelling) {
  for (unsigned number = PRAGMA_FIRST_EXTERNAL;; number++) {
    const char *space, *name;
    c_pp_lookup_pragma(number, &space, &name);
    if (name == spelling)
      return number;
  }
}

void register_pragmas(void *, void *) {
  if (!flag_preprocess_only)
    cpp_register_deferred_pragma(parse_in, PRAGMA_SPACE, "declare", PRAGMA_OMP_DECLARE, false, false);
  if (!flag_openacc || !flag_preprocess_only)
    return;
  for (const char *spelling : {"acc init", "acc set", "acc shutdown"}) {
    c_register_pragma_with_expansion(nullptr, spelling, nullptr);
    cpp_register_deferred_pragma(parse_in, "acc", spelling + strlen("acc "), number_of(spelling), true, true);
  }
}

} // namespace gpuld
