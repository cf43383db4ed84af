#include "driver/command/linker_flags.h"

#define TAKE_A_VALUE "z version-script unresolved-symbols"

static void apply(struct linker_flags *flags, const char *name, struct linker_value value) {
  const char *setting = text_format("%s=%s", name, value.text);
  if (text_is_among(name, "r i Ur relocatable"))
    flags->relocatable = true;
  else if (text_is_among(setting, "no-undefined= z=defs unresolved-symbols=report-all"))
    flags->no_undefined = true;
  else if (text_is_among(setting, "z=undefs warn-unresolved-symbols= unresolved-symbols=ignore-all "
                                  "unresolved-symbols=ignore-in-object-files"))
    flags->no_undefined = false;
  else if (text_is_among(name, "Bsymbolic Bno-symbolic"))
    flags->binds_functions = flags->binds_variables = text_is(name, "Bsymbolic");
  else if (text_is_among(name, "Bsymbolic-functions dynamic-list-data"))
    flags->binds_functions = true;
  else if (text_is(name, "dynamic-list"))
    flags->dynamic_list = flags->binds_functions = flags->binds_variables = true;
  else if (text_is(name, "dependency-file"))
    flags->writes_output_name = true;
  else if (text_is(name, "version-script") && *value.text)
    POOL_PUSH(&flags->version_scripts, value);
}

struct linker_flags linker_flags_read(const struct options *options) {
  struct linker_flags flags = {.shared = options->modes & MODE_SHARED,
                               .relocatable = options->modes & MODE_RELOCATABLE,
                               .no_undefined = !(options->modes & MODE_SHARED)};
  for (size_t i = 0; i < options->operands.count; i++) {
    struct operand *word = &options->operands.items[i];
    if (word->kind != OPERAND_LINKER || word->text[0] != '-')
      continue;
    const char *start = word->text + strspn(word->text, "-"),
               *end = start[0] == 'z' ? start + 1 : strchrnul(start, '=');
    const char *name = text_of_view(view_of(start, (size_t)(end - start)));
    struct linker_value value = {word, end + (*end == '=')};
    if (!*end && text_is_among(name, TAKE_A_VALUE) && ++i < options->operands.count)
      value = (struct linker_value){word + 1, word[1].text};
    apply(&flags, name, value);
  }
  return flags;
}
