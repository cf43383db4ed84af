#include "cli/report/findings.h"

#include "cli/report/output.h"

#include <stdarg.h>

#define NAMES_SHOWN 3
#define LONGEST_NAME 120

static const char *format_text(const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = pool_allocate(size + 1);
  vsnprintf(text, size, format, arguments);
  return text;
}

struct finding *finding_add(struct findings *findings, const char *kind, enum severity severity,
                            const struct module *module, const char *format, ...) {
  struct finding *finding = pool_allocate(sizeof *finding);
  va_list arguments;
  va_start(arguments, format);
  *finding = (struct finding){kind, severity, module->shown, format_text(format, arguments), {0}, "", ""};
  va_end(arguments);
  VECTOR_EACH (struct finding *, other, findings)
    if ((*other)->severity == severity && text_is((*other)->file, finding->file) &&
        text_is((*other)->summary, finding->summary))
      return finding;
  POOL_PUSH(findings, finding);
  return finding;
}

void finding_note(struct finding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  POOL_PUSH(&finding->evidence, format_text(format, arguments));
  va_end(arguments);
}

void finding_conclude(struct finding *finding, const char *effect, const char *fix) {
  finding->effect = effect;
  finding->fix = fix;
}

void finding_from_message(struct findings *findings, const char *kind, enum severity severity,
                          const struct module *module, const char *message, const char *effect, const char *fix) {
  struct words lines = message_lines(message);
  struct finding *finding = finding_add(findings, kind, severity, module, "%s", lines.items[0]);
  for (size_t i = 1; i < lines.count; i++) {
    const char *line = lines.items[i], *gap = strstr(line, "  "), *advice = text_after(line, "fix ");
    if (advice)
      fix = advice + strspn(advice, " ");
    else if (gap)
      finding_note(finding, "%.*s %s", (int)(gap - line), line, gap + strspn(gap, " "));
    else
      finding_note(finding, "%s", line);
  }
  if (!finding->evidence.count)
    finding_note(finding, "this came from reading its device code");
  finding_conclude(finding, effect, fix);
}

const char *text_some_names(const struct words *names) {
  struct words shown = {0};
  for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++) {
    const char *name = text_demangled(view_of_string(names->items[i]));
    POOL_PUSH(&shown, text_format("`%.*s%s`", LONGEST_NAME, name, strlen(name) > LONGEST_NAME ? "..." : ""));
  }
  const char *list = words_join(&shown, ", ");
  return names->count > NAMES_SHOWN ? text_format("%s and %zu more", list, names->count - NAMES_SHOWN) : list;
}
