#include "cli/input/arguments.h"

#include "base/settings.h"

#include <getopt.h>
#include <limits.h>

enum {
  OPERAND = 1,
  HELP = 'h',
  JSON = CHAR_MAX + 1,
  STRICT,
  LINK,
  ALL,
  LOCAL,
  GLOBAL,
  ARCH,
  DRIVER,
  PID,
  SIZE,
  PRELOAD,
  LIBRARY_PATH
};

static const struct option options[] = {
    {"help", no_argument, NULL, HELP},
    {"json", no_argument, NULL, JSON},
    {"strict", no_argument, NULL, STRICT},
    {"link", no_argument, NULL, LINK},
    {"all", no_argument, NULL, ALL},
    {"local", no_argument, NULL, LOCAL},
    {"global", no_argument, NULL, GLOBAL},
    {"arch", required_argument, NULL, ARCH},
    {"driver", required_argument, NULL, DRIVER},
    {"pid", required_argument, NULL, PID},
    {"size", required_argument, NULL, SIZE},
    {"preload", required_argument, NULL, PRELOAD},
    {"library-path", required_argument, NULL, LIBRARY_PATH},
};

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

static struct error *set_value(struct arguments *arguments, int option, const char *value) {
  struct view text = view_of_string(value);
  switch (option) {
  case ARCH:
    return expect(read_architecture(value, &arguments->sm), "--arch", value, "an architecture such as sm_90");
  case DRIVER:
    return expect(cuda_version_read(text, &arguments->driver), "--driver", value, "a CUDA version such as 12.4");
  case PID:
    return expect(read_number(text, 1, INT_MAX, &arguments->pid), "--pid", value, "a process id");
  case SIZE:
    arguments->has_size = true;
    return setting_number(&(struct setting){"--size", text}, &arguments->size);
  default:
    *(option == PRELOAD ? &arguments->preload : &arguments->library_path) = value;
    return NULL;
  }
}

static void set_flag(struct arguments *arguments, int option, enum load_mode *mode) {
  arguments->help |= option == HELP;
  arguments->json |= option == JSON;
  arguments->strict |= option == STRICT;
  arguments->link |= option == LINK;
  arguments->all |= option == ALL;
  if (option == LOCAL || option == GLOBAL)
    *mode = option == LOCAL ? LOAD_LOCAL : LOAD_GLOBAL;
}

struct error *arguments_read(char **words, const char *allowed, struct arguments *arguments) {
  struct option chosen[COUNT_OF(options) + 1] = {0}, *next = chosen;
  for (const struct option *option = options; option != options + COUNT_OF(options); option++)
    if (option->val == HELP || option->val == JSON || text_is_among(text_format("--%s", option->name), allowed))
      *next++ = *option;
  int count = 0;
  while (words[count])
    count++;
  *arguments = (struct arguments){0};
  enum load_mode mode = LOAD_GLOBAL;
  /* The leading `-` keeps files and options in order, since --local holds for the files after it. */
  for (int at = 1, option; (option = getopt_long(count, words, "-:h", chosen, NULL)) != -1; at = optind) {
    if (option == '?' || option == ':')
      return error_new(ERROR_USAGE, option == '?' ? "unknown option %s" : "%s needs a value", words[at]);
    if (option == OPERAND)
      POOL_PUSH(&arguments->files, (struct named_file){optarg, mode});
    else if (option >= ARCH)
      TRY(set_value(arguments, option, optarg));
    else
      set_flag(arguments, option, &mode);
  }
  while (optind < count)
    POOL_PUSH(&arguments->files, (struct named_file){words[optind++], mode});
  return NULL;
}
