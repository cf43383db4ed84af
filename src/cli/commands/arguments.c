#include "cli/commands/arguments.h"

#include "base/settings.h"

#include <limits.h>

#define TAKE_VALUES "--arch --driver --pid --size --library-path --preload"

static bool read_number(struct view text, uint64_t least, uint64_t most, unsigned *result) {
  uint64_t number;
  if (!view_to_number(text, &number) || number < least || number > most)
    return false;
  *result = (unsigned)number;
  return true;
}

bool cuda_version_read(struct view text, unsigned *version) {
  struct view first;
  unsigned major, minor;
  if (!view_split(&text, '.', &first) || !read_number(first, 1, 99, &major) || !read_number(text, 0, 99, &minor))
    return false;
  *version = 100 * major + minor;
  return true;
}

const char *cuda_version_text(unsigned version) {
  return text_format("%u.%u", version / 100, version % 100);
}

/* A GPU runs the code for its `a` and `f` variants too, so those name the same GPU. */
static bool read_architecture(const char *text, unsigned *sm) {
  const char *digits = text_after(text, "sm_");
  struct view number = view_of_string(digits ? digits : "");
  number.size -= view_ends_with(number, "a") || view_ends_with(number, "f");
  return read_number(number, 30, 999, sm);
}

static struct error *expect(bool valid, const char *option, const char *value, const char *wanted) {
  return valid ? NULL : error_new(ERROR_USAGE, "%s takes %s, not `%s`", option, wanted, value);
}

static struct error *set_value(struct arguments *arguments, const char *option, const char *value) {
  struct view text = view_of_string(value);
  if (text_is(option, "--arch"))
    return expect(read_architecture(value, &arguments->sm), option, value, "an architecture such as sm_90");
  if (text_is(option, "--driver"))
    return expect(cuda_version_read(text, &arguments->driver), option, value, "a CUDA version such as 12.4");
  if (text_is(option, "--pid"))
    return expect(read_number(text, 1, INT_MAX, &arguments->pid), option, value, "a process id");
  if (text_is(option, "--size")) {
    arguments->has_size = true;
    return setting_number(&(struct setting){"--size", text}, &arguments->size);
  }
  *(text_is(option, "--preload") ? &arguments->preload : &arguments->library_path) = value;
  return NULL;
}

static void set_flag(struct arguments *arguments, const char *option, enum load_mode *mode) {
  arguments->help |= text_is_among(option, "--help -h");
  arguments->json |= text_is(option, "--json");
  arguments->strict |= text_is(option, "--strict");
  arguments->link |= text_is(option, "--link");
  arguments->all |= text_is(option, "--all");
  if (text_is_among(option, "--local --global"))
    *mode = text_is(option, "--local") ? LOAD_LOCAL : LOAD_GLOBAL;
}

struct error *arguments_read(char **words, const char *allowed, struct arguments *arguments) {
  *arguments = (struct arguments){0};
  enum load_mode mode = LOAD_GLOBAL;
  for (bool options_ended = false; *words;) {
    const char *word = *words++, *equals = strchr(word, '=');
    if (options_ended || word[0] != '-') {
      POOL_PUSH(&arguments->files, (struct named_file){word, mode});
      continue;
    }
    if ((options_ended = text_is(word, "--")))
      continue;
    const char *option = equals ? text_of_view(view_of(word, (size_t)(equals - word))) : word;
    bool takes_value = text_is_among(option, TAKE_VALUES);
    if ((!text_is_among(option, allowed) && !text_is_among(option, "--help -h --json")) || (equals && !takes_value))
      return error_new(ERROR_USAGE, "unknown option %s", word);
    if (takes_value && !equals && !*words)
      return error_new(ERROR_USAGE, "%s needs a value", option);
    if (takes_value)
      TRY(set_value(arguments, option, equals ? equals + 1 : *words++));
    else
      set_flag(arguments, option, &mode);
  }
  return NULL;
}
