#include "driver/compile/device_code.h"

#include "base/file.h"
#include "driver/command/architecture.h"
#include "driver/compile/notes.h"
#include "driver/compile/printed.h"
#include "driver/compile/rewrite.h"
#include "format/notes.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

#define KERNEL_COMMENT "//:FUNC_MAP \""
#define VARIABLE_COMMENT "//:VAR_MAP \""

enum { WARP_SIZE = 32 };

const char *device_code_optimization(const struct options *options) {
  if (options->optimization)
    return options->optimization;
  return options->modes & MODE_DEVICE_DEBUG ? "-O0" : "-O2";
}

/* GCC gives every `serial` region a vector length of 1, and then warns that a warp has 32 lanes. */
static void show_diagnostics(struct view printed) {
  struct view heading = {0};
  for (struct view line; view_split(&printed, '\n', &line);) {
    if (view_ends_with(line, ":")) {
      heading = line;
    } else if (!view_ends_with(line, ", ignoring 1") || !strstr(text_of_view(line), "vector_length (32)")) {
      fprintf(stderr, "%.*s%s%.*s\n", VIEW_ARGUMENTS(heading), heading.size ? "\n" : "", VIEW_ARGUMENTS(line));
      heading.size = 0;
    }
  }
}

/* GCC's assembler doubles each backslash of a file's name, so an escaped quote there ends the string. PTX has no way to
 * write one, and gets an apostrophe. */
static struct view mend_file_names(struct view ptx) {
  struct buffer mended = {0};
  for (struct view line; view_split(&ptx, '\n', &line); buffer_add_string(&mended, "\n")) {
    const char *quote = view_starts_with(line, ".file ") ? memchr(line.data, '"', line.size) : NULL;
    size_t start = quote ? (size_t)(quote - line.data) + 1 : line.size;
    buffer_add(&mended, line.data, start);
    for (size_t i = start; i < line.size; i++)
      buffer_add(&mended, line.data[i] == '"' && i + 1 < line.size ? "'" : line.data + i, 1);
  }
  return pool_keep(&mended);
}

static struct error *run_offload_compiler(const struct options *options, const char *object, unsigned sm,
                                          bool is_openmp, struct view *ptx) {
  const char *path = scratch_path("device.ptx");
  struct words command = {0};
  TRY(toolchain_command(TOOL_OFFLOAD, &command));
  if (is_openmp)
    WORDS_ADD(&command, "-fopenmp", "-mgomp");
  else
    WORDS_ADD(&command, "-fopenacc");
  WORDS_ADD(&command, "-foffload-abi=lp64", device_code_optimization(options), text_format("-misa=sm_%u", sm),
            "-fno-diagnostics-show-caret");
  if (options->modes & (MODE_DEVICE_DEBUG | MODE_DEVICE_LINES))
    WORDS_ADD(&command, "-g");
  WORDS_ADD(&command, "-Wno-attributes"); /* PTX has no visibility; the link step applies it */
  words_add_all(&command, &options->device_flags);
  /* Its assembler puts declarations before their uses. It would also look for a ptxas to check the result with. */
  WORDS_ADD(&command, "-Wa,--no-verify", "-c", "-xlto", object, "-o", path);
  setenv("GCC_OFFLOAD_OMP_REQUIRES_FILE", scratch_path("requires"), 1); /* GCC 13 and later insist on one */
  struct printed printed;
  struct error *error = process_capture(&command, &printed);
  show_diagnostics(printed.errors);
  TRY(error ? error : file_map(path, ptx));
  *ptx = mend_file_names(*ptx);
  return NULL;
}

/* GCC lists each kernel in a comment: //:FUNC_MAP "name", gangs, workers, vector length. OpenMP's have only a name. */
static struct error *read_kernels(struct view ptx, struct view notes, struct rewrite_plan *plan) {
  for (struct view line; view_split(&ptx, '\n', &line);) {
    if (!view_starts_with(line, KERNEL_COMMENT))
      continue;
    struct planned_kernel *kernel = pool_allocate(sizeof *kernel);
    view_skip(&line, strlen(KERNEL_COMMENT));
    bool valid = view_split(&line, '"', &kernel->entry.name);
    if (plan->is_openmp) {
      kernel->entry.flags = KERNEL_OPENMP;
    } else if (notes_have_line(notes, text_format("flat\t%.*s", VIEW_ARGUMENTS(kernel->entry.name)))) {
      kernel->is_flat = true;
      kernel->entry.dimensions[DIMENSION_WORKER] = 1;
      kernel->entry.dimensions[DIMENSION_VECTOR] = WARP_SIZE;
    } else {
      valid = valid && view_skip(&line, 1);
      for (int i = 0; i < DIMENSION_COUNT; i++)
        valid = valid && notes_take_number(&line, ',', &kernel->entry.dimensions[i]);
    }
    if (!valid)
      return error_new(ERROR_MALFORMED, "the offload compiler gave no dimensions for the kernel %.*s",
                       VIEW_ARGUMENTS(kernel->entry.name));
    POOL_PUSH(&plan->kernels, kernel);
    pool_put(plan->kernels_by_name, kernel->entry.name, kernel);
  }
  return NULL;
}

static struct error *read_notes(struct view notes, struct rewrite_plan *plan) {
  struct view kind, name;
  for (struct view line; view_split(&notes, '\n', &line);) {
    if (!view_split(&line, '\t', &kind) || !view_is(kind, "kernel") || !view_split(&line, '\t', &name))
      continue;
    struct planned_kernel *kernel = table_get(plan->kernels_by_name, name);
    if (!kernel)
      continue;
    if (!notes_take_number(&line, '\t', &kernel->entry.block_size) || !notes_take_number(&line, '\t', &kernel->notes) ||
        !notes_take_number(&line, '\t', &kernel->entry.line))
      return error_new(ERROR_MALFORMED, "cannot read the plugin's note on the kernel %.*s", VIEW_ARGUMENTS(name));
    kernel->entry.file = line;
    kernel->entry.flags |= kernel->notes & NOTE_REDUCES ? KERNEL_REDUCES : 0;
  }
  return NULL;
}

static const struct table *listed_variables(struct view ptx) {
  struct table *names = pool_table();
  for (struct view line, name; view_split(&ptx, '\n', &line);)
    if (view_starts_with(line, VARIABLE_COMMENT) && view_skip(&line, strlen(VARIABLE_COMMENT)) &&
        view_split(&line, '"', &name))
      pool_put(names, name, names);
  return names;
}

static struct error *add_object(const struct options *options, const struct device_code_job *job, struct view notes,
                                uint32_t flags, struct buffer *manifest) {
  const struct architecture *architecture = architecture_for(options->sm ? options->sm : DEFAULT_SM);
  struct device_object object = {.flags = flags, .source = view_of_string(job->source), .ptx = view_of("", 0)};
  struct rewrite_plan plan = {
      .sm = architecture->sm,
      .ptx_version = architecture->ptx_version,
      .approximate = options->modes & MODE_FAST_MATH,
      .never_fuse = options->modes & MODE_NO_FMA,
      .flush_to_zero = options->modes & MODE_FLUSH_TO_ZERO,
      .is_openmp = flags & OBJECT_OPENMP,
      .kernels_by_name = pool_table(),
  };
  if (job->object) {
    TRY(run_offload_compiler(options, job->object, architecture->gcc_sm, plan.is_openmp, &object.ptx));
    plan.shared_variables = flags & OBJECT_TWIN ? listed_variables(object.ptx) : NULL;
    TRY(read_kernels(object.ptx, notes, &plan));
    TRY(read_notes(notes, &plan));
    TRY(error_prefix(rewrite_ptx(&plan, &object.ptx), "%s", job->source));
    if (options->modes & MODE_KEEP_PTX)
      TRY(file_write(text_format("%s%s.ptx", job->stem, plan.is_openmp ? ".openmp" : ""), object.ptx));
  }
  struct kernel_entry *kernels = pool_allocate(plan.kernels.count * sizeof *kernels);
  for (size_t i = 0; i < plan.kernels.count; i++)
    kernels[i] = plan.kernels.items[i]->entry;
  manifest_add(manifest, &object, kernels, plan.kernels.count);
  return NULL;
}

/* The job's command again. Its warnings have been seen, and the files that it writes beside the object are kept. */
static struct error *compile_twin(struct device_code_job *job) {
  struct words command = {0};
  const char *object = scratch_path("twin.o");
  job->notes = scratch_path("notes");
  VECTOR_EACH (const char *, word, job->command) {
    if (text_is(*word, "-"))
      return error_note(error_new(ERROR_UNSUPPORTED, "OpenMP device code cannot be compiled from standard input"),
                        "fix", "put it in a file");
    POOL_PUSH(&command, text_is(*word, job->object) ? object : *word);
  }
  WORDS_ADD(&command, "-w", "-dumpdir", path_folder(object), "-fplugin-arg-gpuld-twin",
            text_format("-fplugin-arg-gpuld-notes=%s", job->notes));
  job->object = object;
  return process_run(&command);
}

/* The host's records describe the first object's argument blocks. */
static struct error *check_layouts(const char *source, struct view first, struct view twin) {
  for (struct view line; view_split(&twin, '\n', &line);)
    if (view_starts_with(line, "layout\t") && !notes_have_line(first, text_of_view(line)))
      return error_note(error_new(ERROR_UNSUPPORTED, "%s: a kernel's two flavours take different arguments", source),
                        "fix", "compile with GPULD_DISABLE=by-value");
  return NULL;
}

static struct error *add_objects(const struct options *options, const struct device_code_job *job,
                                 struct buffer *manifest) {
  struct view notes, twin_notes;
  TRY(file_map(job->notes, &notes));
  bool is_printed = notes_have_line(notes, "text"), is_openmp = notes_have_line(notes, "flavour\topenmp");
  if (is_openmp || !is_printed)
    TRY(add_object(options, job, notes, is_openmp ? OBJECT_OPENMP : 0, manifest));
  if (is_printed)
    return printed_add_object(options, job, notes, is_openmp ? OBJECT_TWIN : 0, manifest);
  if (!notes_have_line(notes, "flavour\ttwin"))
    return NULL;
  struct device_code_job twin = *job;
  TRY(compile_twin(&twin));
  TRY(file_map(twin.notes, &twin_notes));
  TRY(check_layouts(job->source, notes, twin_notes));
  return add_object(options, &twin, twin_notes, OBJECT_TWIN, manifest);
}

struct error *device_code_compile(const struct options *options, const struct device_code_job *job,
                                  struct view *manifest) {
  struct buffer bytes = {0};
  struct error *error = add_objects(options, job, &bytes);
  *manifest = pool_keep(&bytes);
  return error;
}
