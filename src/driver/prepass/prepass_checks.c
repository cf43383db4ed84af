/* C and C++ that GCC compiles with no complaint, and that does not mean what it says. <nv/target>'s macros are gone
 * from the preprocessed text, so those are looked for in the user's files. */
#include "base/file.h"
#include "driver/prepass/directive.h"
#include "driver/prepass/prepass.h"
#include "driver/prepass/spaces.h"
#include "tool/path.h"

static struct error *check_target_branches(const char *path) {
  static const char *const macros[] = {"NV_IF_TARGET", "NV_IF_ELSE_TARGET", "NV_DISPATCH_TARGET"};
  struct view text;
  if (!path_is_file(path))
    return NULL;
  TRY(file_map(path, &text));
  for (struct lines lines = lines_begin(text, path); lines_next_verbatim(&lines);) {
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
      if (!memmem(lines.line.data, lines.line.size, macros[i], strlen(macros[i])))
        continue;
      struct error *error =
          error_new(ERROR_UNSUPPORTED, "%s of <nv/target> would take the host's branch on the GPU too", macros[i]);
      return lines_blame(&lines, error_note(error, "fix", "branch on acc_on_device or omp_is_initial_device"));
    }
  }
  return NULL;
}

static bool starts_device_code(struct view line) {
  static const char *const starts[] = {
      "accparallel", "acckernels", "accserial", "accroutine", "omptarget", "ompdeclaretarget", "ompbegindeclaretarget"};
  const char *directive = text_after(text_squeeze(text_of_view(line), false), "#pragma");
  for (size_t i = 0; directive && i < COUNT_OF(starts); i++)
    if (text_after(directive, starts[i]))
      return true;
  return false;
}

/* GCC skips a directive that its release does not know, and can say so only together with every other unknown pragma.
 */
static bool may_be_unknown_to_gcc(struct view line) {
  static const char known_to_all[] =
      "allocate atomic barrier cancel cancellation critical declare depobj distribute end error flush for loop masked "
      "master nothing ordered parallel requires scan scope section sections simd single target task taskgroup taskloop "
      "taskwait taskyield teams threadprivate";
  char word[32];
  return sscanf(text_of_view(line), " # pragma omp %31[a-z_]", word) == 1 && !text_is_among(word, known_to_all);
}

struct error *prepass_check_c(struct prepass *prepass, struct view text, const char *name) {
  struct words files = {0};
  bool has_target_header = false, has_device_code = false, has_unknown = false;
  POOL_PUSH(&files, name);
  for (struct lines lines = lines_begin(text, name); lines_next(&lines);) {
    if (lines.enters_file && !lines.in_system_header)
      POOL_PUSH(&files, lines.file);
    has_target_header |= lines.enters_file && view_ends_with(view_of_string(lines.file), "nv/target");
    if (lines.is_marker || !view_starts_with(view_trim(lines.line), "#"))
      continue;
    TRY(lines_blame(&lines, spaces_check(lines.line, false)));
    has_device_code = has_device_code || starts_device_code(lines.line);
    has_unknown = has_unknown || may_be_unknown_to_gcc(lines.line);
  }
  if (has_unknown && prepass->options->modes & MODE_OPENMP)
    WORDS_ADD(&prepass->command, "-Wunknown-pragmas");
  for (size_t i = 0; has_target_header && has_device_code && i < files.count; i++)
    TRY(check_target_branches(files.items[i]));
  return NULL;
}
