/* gpuld-cc, gpuld-c++ and gpuld-fortran. They differ only in COMPILER, the GCC driver that they stand in for. */
#include "driver/command/identity.h"
#include "driver/compile/compile.h"
#include "driver/compile/float_mode.h"
#include "driver/link/link.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

static size_t count_operands(const struct options *options, enum operand_kind kind) {
  size_t count = 0;
  VECTOR_EACH (const struct operand, operand, &options->operands)
    count += operand->kind == kind;
  return count;
}

static struct error *compile_only(const struct options *options) {
  if (options->output && count_operands(options, OPERAND_SOURCE) > 1)
    return error_new(ERROR_USAGE, "-o cannot name the outputs of several sources with -c or -S");
  const char *suffix = options->modes & MODE_ASSEMBLY ? "s" : "o";
  VECTOR_EACH (const struct operand, source, &options->operands) {
    if (source->kind != OPERAND_SOURCE)
      continue;
    const char *path, *stem = path_without_suffix(path_name(source->text));
    TRY(compile_source(options, source, &path));
    TRY(float_mode_add(options, &path));
    const char *output = options->output ? options->output : text_format("%s.%s", stem, suffix);
    TRY(scratch_publish(path, text_is(output, "-") ? "/dev/stdout" : output));
  }
  return NULL;
}

static bool only_reads_sources(const struct options *options) {
  size_t count = 0;
  VECTOR_EACH (const struct operand, source, &options->operands)
    count += source->kind == OPERAND_SOURCE && (source->language == LANGUAGE_C || source->language == LANGUAGE_CXX ||
                                                source->language == LANGUAGE_FORTRAN);
  return (options->modes & (MODE_QUERY | MODE_PREPROCESS)) == MODE_PREPROCESS && count &&
         count == options->operands.count && (count == 1 || !options->output);
}

static struct error *read_sources(const struct options *options) {
  VECTOR_EACH (const struct operand, source, &options->operands)
    TRY(compile_without_object(options, source));
  return NULL;
}

static struct error *compile_and_link(struct options *options) {
  VECTOR_EACH (struct operand, operand, &options->operands) {
    const char *object;
    if (operand->kind != OPERAND_SOURCE)
      continue;
    TRY(compile_source(options, operand, &object));
    TRY(float_mode_add(options, &object));
    *operand = (struct operand){.kind = OPERAND_FILE, .text = object};
  }
  return link_operands(options);
}

/* GCC makes this check, but it never sees the real output's name. */
static struct error *check_output(const struct options *options) {
  const char *output = options->output && path_is_file(options->output) ? path_resolve(options->output) : NULL;
  VECTOR_EACH (const struct operand, operand, &options->operands) {
    const char *input = output && operand->kind != OPERAND_LINKER ? path_resolve(operand->text) : NULL;
    if (input && text_is(input, output))
      return error_new(ERROR_USAGE, "%s is both an input and the output", operand->text);
  }
  return NULL;
}

static struct error *run(const char *const *arguments) {
  struct options options;
  TRY(scratch_create());
  TRY(options_parse(COMPILER, arguments, &options));
  process_prepare(options.modes & MODE_VERBOSE);
  if (options.modes & MODE_VERSION)
    identity_print_version(&options, DRIVER_NAME);
  if (only_reads_sources(&options))
    return read_sources(&options);
  bool links = !(options.modes & (MODE_ASSEMBLY | MODE_OBJECT));
  /* Linker flags alone, such as -Wl,--version, are a question, and gfortran refuses one that names an output. */
  size_t link_inputs = options.operands.count - (options.output ? 0 : count_operands(&options, OPERAND_LINKER));
  if (options.modes & (MODE_QUERY | MODE_PREPROCESS) || count_operands(&options, OPERAND_HEADER) ||
      !(links ? link_inputs : count_operands(&options, OPERAND_SOURCE)))
    return compile_without_device_code(&options);
  TRY(check_output(&options));
  return links ? compile_and_link(&options) : compile_only(&options);
}

int main(int count, char **arguments) {
  process_prepare(false);
  atexit(scratch_remove);
  struct error *error = run((const char *const *)arguments + (count > 0));
  int status = error != NULL;
  if (error && !process_error_is_explained(error))
    error_print(error, stderr);
  error_free(error);
  if (status && !process_was_interrupted() && (error = scratch_check_room())) {
    error_print(error, stderr);
    error_free(error);
  }
  scratch_remove();
  pool_release();
  process_obey_signal();
  return status;
}
