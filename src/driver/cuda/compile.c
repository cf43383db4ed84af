/* nvcc runs GCC both to preprocess each side and to compile the host's, so most flags can go to GCC alone. They travel
 * in a response file, since nvcc splits its own values at commas and passes them through a shell. */
#include "driver/cuda/compile.h"

#include "base/file.h"
#include "driver/command/architecture.h"
#include "driver/command/identity.h"
#include "driver/cuda/objects.h"
#include "driver/cuda/toolkit.h"
#include "tool/host_object.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/response_file.h"
#include "tool/scratch.h"

#define VISIBILITY_FLAG "-device-entity-has-hidden-visibility"

/* The flags that nvcc must see, because they apply to only some of its runs of GCC. */
static const struct {
  const char *gcc, *nvcc;
  bool has_value;
} own_flags[] = {
    {"-include", "-include", true},
    {"--include", "-include", true},
    {"-MF", "-MF", true},
    {"-MT", "-MT", true},
    {"-MQ", "-MT", true},
    {"-MD", "-MD", false},
    {"-MMD", "-MMD", false},
    {"-MP", "-MP", false},
    {"-M", "-M", false},
    {"-MM", "-MM", false},
    {"-E", "-E", false},
    {"-w", "-w", false},
    {"-v", "-v", false},
};

/* -pedantic would complain of the line markers in the code that nvcc writes. */
#define DROPPED_FLAGS "-pedantic -Wpedantic -pedantic-errors -fsyntax-only"

static const char *const standards[][2] = {{"98", "03"}, {"0x", "11"}, {"1y", "14"}, {"1z", "17"}, {"2a", "20"}};

static const struct {
  unsigned mode;
  const char *flag;
} mode_flags[] = {
    {MODE_DEVICE_DEBUG, "-G"},
    {MODE_FAST_MATH, "--use_fast_math"},
    {MODE_FLUSH_TO_ZERO, "--ftz=true"},
    {MODE_NO_FMA, "--fmad=false"},
};

/* nvcc puts each name in double quotes and gives it to a shell. */
static struct error *check_name(const char *name) {
  if (!name || !strpbrk(name, "$`\"\\\n"))
    return NULL;
  return error_note(error_new(ERROR_UNSUPPORTED, "nvcc would pass the path %s through a shell", name), "fix",
                    "use a path with no dollar sign, backquote, double quote, backslash or newline");
}

static struct error *run_nvcc(const struct words *command, const char *source) {
  TRY(check_name(getenv("TMPDIR")));
  TRY(check_name(source));
  TRY(check_name(path_resolve(source)));
  VECTOR_EACH (const char *, word, command)
    if (text_is_among(*word, "-ccbin -include -o"))
      TRY(check_name(word[1]));
  return process_run(command);
}

static struct error *ask(const char *nvcc, const char *question, struct view *answer) {
  struct words command = {0};
  struct printed printed;
  WORDS_ADD(&command, nvcc, question);
  struct error *error = process_capture(&command, &printed);
  if (error)
    process_show(&printed);
  *answer = printed.output;
  return error;
}

static struct error *find_oldest(const char *nvcc, unsigned *oldest) {
  struct view lines;
  TRY(ask(nvcc, "--list-gpu-code", &lines));
  *oldest = 0;
  for (struct view line; view_split(&lines, '\n', &line);) {
    unsigned sm;
    if (view_starts_with(line, "sm_") && architecture_parse(text_of_view(line) + 3, &sm) && (!*oldest || sm < *oldest))
      *oldest = sm;
  }
  return NULL;
}

/* Machine code for each GPU, so that the first launch is quick, and PTX for all that come after it. */
static struct error *add_architectures(const struct options *options, const char *nvcc, struct words *command) {
  struct words names = {0};
  struct table *added = pool_table();
  unsigned oldest, sm;
  TRY(find_oldest(nvcc, &oldest));
  words_add_all(&names, &options->architectures);
  if (!names.count)
    POOL_PUSH(&names, text_format("%u", oldest > DEFAULT_SM ? oldest : DEFAULT_SM));
  VECTOR_EACH (const char *, name, &names) {
    if (!architecture_parse(*name, &sm)) {
      WORDS_ADD(command, text_format("-arch=%s", *name));
      continue;
    }
    if (sm < oldest) {
      warning_print("%s has dropped sm_%s, so CUDA code is compiled for sm_%u and later", nvcc, *name, oldest);
      *name = text_format("%u", oldest);
    }
    if (!table_get(added, view_of_string(*name)))
      WORDS_ADD(command, "-gencode", text_format("arch=compute_%1$s,code=[sm_%1$s,compute_%1$s]", *name));
    pool_put(added, view_of_string(*name), *name);
  }
  return NULL;
}

static const char *standard_flag(const char *year) {
  for (size_t i = 0; i < COUNT_OF(standards); i++)
    year = text_is(year, standards[i][0]) ? standards[i][1] : year;
  return text_format("-std=c++%s", year);
}

/* Gives how many words it took: none when the flag is not nvcc's. */
static size_t add_own_flag(const char *const *word, struct words *command) {
  for (size_t i = 0; i < COUNT_OF(own_flags); i++) {
    const char *rest = text_after(*word, own_flags[i].gcc);
    if (!rest || (*rest && !own_flags[i].has_value))
      continue;
    bool takes_next = own_flags[i].has_value && !*rest;
    WORDS_ADD(command, own_flags[i].nvcc, takes_next ? word[1] : *rest ? rest + (*rest == '=') : NULL);
    return 1 + takes_next;
  }
  return 0;
}

static void sort_flags(const struct words *flags, struct words *command, struct words *host, const char **standard) {
  for (size_t i = 0, taken; i < flags->count; i += taken ? taken : 1) {
    const char *word = flags->items[i];
    if ((taken = add_own_flag(flags->items + i, command)) || text_is_among(word, DROPPED_FLAGS))
      continue;
    if (text_after(word, "-std=") && strstr(word, "++"))
      *standard = standard_flag(strstr(word, "++") + 2);
    if (!text_after(word, "-std=") || strstr(word, "++"))
      POOL_PUSH(host, word);
  }
}

static struct error *add_host_flags(const struct options *options, struct words *command) {
  struct words host = {0}, quoted = {0};
  const char *standard = NULL, *path;
  WORDS_ADD(&host, "-fPIC", "-isystem", toolchain_path("include"));
  identity_add_flags(options, LANGUAGE_CUDA, command);
  sort_flags(&options->flags[LANGUAGE_ANY], command, &host, &standard);
  sort_flags(&options->flags[LANGUAGE_CXX], command, &host, &standard);
  WORDS_ADD(command, standard);
  WORDS_ADD(&host, "-fno-lto", "-foffload=disable", options->modes & MODE_OPENMP ? "-fopenmp" : NULL);
  WORDS_ADD(&host, options_offload(options) ? "-fopenacc" : NULL); /* so that check_regions sees them */
  WORDS_ADD(&host, options->modes & MODE_NO_FMA ? "-ffp-contract=off" : NULL);
  WORDS_ADD(&host, "-Wa,--defsym," VISIBILITY_SYMBOL "=1");
  VECTOR_EACH (const char *, word, &host)
    POOL_PUSH(&quoted, response_file_quote(*word));
  TRY(scratch_write("host-flags", view_of_string(words_join(&quoted, "\n")), &path));
  WORDS_ADD(command, "-Xcompiler", text_format("\"@%s\"", path));
  return NULL;
}

static struct error *start_command(const struct options *options, struct words *command) {
  struct words compiler = {0};
  struct view help;
  const char *nvcc;
  TRY(cuda_toolkit_nvcc(&nvcc));
  TRY(toolchain_command(TOOL_CXX, &compiler));
  TRY(ask(nvcc, "--help", &help));
  WORDS_ADD(command, nvcc, "-ccbin", compiler.items[0], "-x", "cu", "-rdc=true", "--extended-lambda",
            "--expt-relaxed-constexpr", "-Wno-deprecated-gpu-targets");
  /* Otherwise a function's code changes with the constants of what it is linked with: see link/pointers.h. */
  WORDS_ADD(command, "-Xptxas", "--disable-optimizer-constants");
  WORDS_ADD(command, strstr(help.data, VISIBILITY_FLAG) ? VISIBILITY_FLAG "=false" : NULL);
  for (size_t i = 0; i < COUNT_OF(mode_flags); i++)
    WORDS_ADD(command, options->modes & mode_flags[i].mode ? mode_flags[i].flag : NULL);
  if (options->modes & MODE_DEVICE_LINES && !(options->modes & MODE_DEVICE_DEBUG))
    WORDS_ADD(command, "-lineinfo");
  TRY(add_architectures(options, nvcc, command));
  return add_host_flags(options, command);
}

/* nvcc passes directives on to GCC, whose regions would then run on the host. */
static struct error *check_regions(const char *source, const struct elf_file *object) {
  const char *model = host_object_find_reference(object, "GOACC_")        ? "OpenACC"
                      : host_object_find_reference(object, "GOMP_target") ? "OpenMP target"
                                                                          : NULL;
  if (!model)
    return NULL;
  return error_note(error_new(ERROR_UNSUPPORTED, "%s: a CUDA source cannot have %s constructs", source, model), "fix",
                    "move them to a C++ file; they can call this file's `__device__` functions from there");
}

static struct error *keep_ptx(const struct elf_file *object, const char *stem) {
  struct cuda_objects objects;
  struct fatbin_entry entry;
  TRY(cuda_objects_read(object, &objects));
  for (struct view rest = objects.all.count ? objects.all.items->fatbin.entries : (struct view){0};
       fatbin_next_entry(&rest, &entry);) {
    if (entry.kind != FATBIN_PTX)
      continue;
    struct buffer ptx = {0};
    struct error *error = fatbin_unpack(&entry, &ptx);
    struct view text = pool_keep(&ptx);
    return error ? error : file_write(text_format("%s.ptx", stem), text);
  }
  return NULL;
}

struct error *cuda_compile_source(const struct options *options, const struct operand *source, const char *stem,
                                  const char **path) {
  if (options->modes & MODE_ASSEMBLY)
    return error_note(error_new(ERROR_UNSUPPORTED, "%s: -S cannot hold this file's device code", source->text), "fix",
                      "use -c, with -gpu=keep for the PTX");
  struct words command = {0};
  TRY(start_command(options, &command));
  const char *target = options->output ? options->output : text_format("%s.o", stem);
  if (options->modes & MODE_DEPENDENCIES && !(options->modes & MODE_DEPENDENCY_FILE_NAMED))
    WORDS_ADD(&command, "-MF", text_format("%s.d", path_without_suffix(target)));
  if (options->modes & MODE_DEPENDENCIES && !(options->modes & MODE_DEPENDENCY_TARGET_NAMED))
    WORDS_ADD(&command, "-MT", target);
  *path = scratch_path(text_format("%s.o", path_without_suffix(path_name(source->text))));
  WORDS_ADD(&command, "-c", source->text, "-o", *path);
  TRY(run_nvcc(&command, source->text));
  struct view bytes;
  struct elf_file object;
  TRY(file_map(*path, &bytes));
  TRY(error_prefix(elf_open(bytes, &object), "the object for %s", source->text));
  TRY(check_regions(source->text, &object));
  return options->modes & MODE_KEEP_PTX ? keep_ptx(&object, stem) : NULL;
}

static bool only_checks_syntax(const struct options *options) {
  VECTOR_EACH (const char *, word, &options->flags[LANGUAGE_ANY])
    if (text_is_among(*word, "-E -M -MM"))
      return false;
  return true;
}

struct error *cuda_compile_without_output(const struct options *options) {
  struct options one = *options;
  one.architectures.count = one.architectures.count > 0; /* nvcc preprocesses for only one */
  VECTOR_EACH (const struct operand, source, &options->operands) {
    struct words command = {0};
    if (source->kind != OPERAND_SOURCE)
      continue;
    if (source->language != LANGUAGE_CUDA)
      return error_new(ERROR_USAGE, "%s must be preprocessed apart from CUDA sources", source->text);
    TRY(start_command(&one, &command));
    if (only_checks_syntax(options))
      WORDS_ADD(&command, "-c", "-o", scratch_path("unused.o"));
    else if (options->output)
      WORDS_ADD(&command, "-o", options->output);
    WORDS_ADD(&command, source->text);
    TRY(run_nvcc(&command, source->text));
  }
  return NULL;
}
