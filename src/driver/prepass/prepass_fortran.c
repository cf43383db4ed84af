/* A Fortran source is several files: gfortran reads those of `include` lines itself, after the preprocessor. Each file
 * that must change gets a copy, and so does each one that leads to it. */
#include "base/file.h"
#include "driver/prepass/lines.h"
#include "driver/prepass/prepass.h"
#include "driver/prepass/scan.h"
#include "tool/path.h"
#include "tool/scratch.h"

enum { INCLUDE_DEPTH_LIMIT = 32 };

struct job {
  struct prepass *prepass;
  struct fortran_source source;
  bool preprocesses;
  struct words folders;  /* where included files are looked for */
  const char *including; /* the file being read */
  struct table *headers; /* from the path of each file of an `#include` to what to include in its place */
  unsigned depth;
};

static void read_flags(struct job *job) {
  const struct operand *source = job->prepass->source;
  const char *language = source->forced_language, *suffix = path_suffix(source->text);
  job->source.fixed_form =
      (language && text_after(language, "f77")) || text_is_among(suffix, ".f .for .ftn .fpp .F .FOR .FTN .FPP");
  job->source.line_length = 72;
  job->source.openmp = prepass_has_flag(job->prepass, "-fopenmp");
  job->source.openacc = job->prepass->options->modes & MODE_ACC;
  job->source.implicit_sections = job->prepass->options->modes & MODE_IMPLICIT_SECTIONS;
  job->source.cuda = job->prepass->options->cuda_fortran;
  job->source.keeps_directives = !job->prepass->translates;
  job->source.has_plugin = options_have_device(job->prepass->options);
  job->preprocesses = language ? strstr(language, "cpp") != NULL : text_after(suffix, ".F") || text_is(suffix, ".fpp");
  WORDS_ADD(&job->folders, *path_folder(source->text) ? path_folder(source->text) : "./");
  VECTOR_EACH (const char *, word, &job->prepass->command) {
    const char *length = text_after(*word, "-ffixed-line-length-");
    if (length)
      job->source.line_length = (unsigned)strtoul(length, NULL, 10);
    if (text_is_among(*word, "-ffixed-form -ffree-form"))
      job->source.fixed_form = text_is(*word, "-ffixed-form");
    if (text_is_among(*word, "-cpp -nocpp"))
      job->preprocesses = text_is(*word, "-cpp");
    if (text_after(*word, "-I") || text_after(*word, "-J"))
      WORDS_ADD(&job->folders, (*word)[2] ? *word + 2 : word[1]);
  }
  job->preprocesses &= !prepass_has_flag(job->prepass, "-fpreprocessed");
}

/* Null if it is in none of the folders, which gfortran will report. */
static const char *find(const struct job *job, const char *name) {
  if (*name == '/')
    return path_is_file(name) ? name : NULL;
  VECTOR_EACH (const char *, folder, &job->folders) {
    const char *path = text_format(view_ends_with(view_of_string(*folder), "/") ? "%s%s" : "%s/%s", *folder, name);
    if (path_is_file(path))
      return text_after(path, "./") ? path + 2 : path;
  }
  return NULL;
}

static struct error *write_copy(struct job *job, const char *name, const char *original, struct view text,
                                const char **path) {
  TRY(scratch_write(name, text, path));
  POOL_PUSH(&job->prepass->copies, (struct copy){*path, original});
  return NULL;
}

static struct view with_marker(const char *name, struct view text) {
  struct buffer marked = {0};
  struct lines start = lines_begin(text, name);
  buffer_add_string(&marked, lines_marker(&start, 1));
  buffer_add_view(&marked, start.rest);
  return pool_keep(&marked);
}

static struct error *mend_header(struct fortran_source *source, const char **name) {
  struct job *job = source->context;
  const char *including = job->including, *beside = text_format("%s%s", path_folder(including), *name);
  const char *path = path_is_file(beside) ? beside : find(job, *name), *real = path ? path_resolve(path) : NULL;
  if (!real)
    return NULL;
  const char *copy = table_get(job->headers, view_of_string(real));
  if (!copy) {
    struct view text;
    struct scan_result result;
    pool_put(job->headers, view_of_string(real), copy = "");
    job->including = path;
    TRY(file_map(path, &text));
    TRY(scan_fortran_indentation(source, text, &result));
    job->including = including;
    if (result.changed) {
      TRY(write_copy(job, "header", path, with_marker(path, result.text), &copy));
      WORDS_ADD(&job->prepass->command, "-I", *path_folder(path) ? path_folder(path) : ".");
    }
    pool_put(job->headers, view_of_string(real), copy);
  }
  *name = *copy ? copy : *name;
  return NULL;
}

static void show_warnings(const struct scan_result *result) {
  VECTOR_EACH (const char *, warning, &result->warnings)
    warning_print("%s", *warning);
}

/* The copy has a short name, since an `include` line cannot be continued. */
static struct error *translate_included(struct fortran_source *source, const char **name) {
  struct job *job = source->context;
  const char *path = find(job, *name);
  struct view text;
  struct scan_result result;
  if (!path)
    return NULL;
  if (job->depth++ == INCLUDE_DEPTH_LIMIT)
    return error_new(ERROR_USAGE, "%s is included %d files deep: it may include itself", path, INCLUDE_DEPTH_LIMIT);
  TRY(file_map(path, &text));
  TRY(scan_fortran(source, text, path, &result));
  job->depth--;
  show_warnings(&result);
  if (!result.changed)
    return NULL;
  *name = text_format("gpuld-%zu.inc", job->prepass->copies.count);
  TRY(write_copy(job, *name, path, result.text, &path));
  WORDS_ADD(&job->prepass->command, "-I", text_format("%.*s", (int)strlen(path_folder(path)) - 1, path_folder(path)));
  return NULL;
}

/* gfortran looks beside the source before it looks anywhere else. */
static struct error *copy_source(struct job *job, struct view text, const char **path) {
  struct prepass *prepass = job->prepass;
  const char *original = prepass->source->text;
  struct words command = {0};
  TRY(write_copy(job, path_name(original), original, text, path));
  WORDS_ADD(&command, prepass->command.items[0], "-I", job->folders.items[0]);
  words_add_until_null(&command, prepass->command.items + 1);
  WORDS_ADD(&command, text_format("-ffile-prefix-map=%s=%s", path_folder(*path), path_folder(original)));
  prepass->command = command;
  return NULL;
}

/* gfortran lists dependencies only while it preprocesses. So for those it does that again, with no macros, and an
 * empty file stands for each header. */
static struct error *finish_preprocessed(struct job *job, struct scan_result *result) {
  struct prepass *prepass = job->prepass;
  if (!prepass_has_flag(prepass, "-M -MM -MD -MMD")) {
    WORDS_ADD(&prepass->command, "-nocpp");
    struct words command = {0};
    VECTOR_EACH (const char *, word, &prepass->command)
      if (!text_is(*word, "-cpp"))
        POOL_PUSH(&command, *word);
    prepass->command = command;
    return NULL;
  }
  struct words command = {0};
  for (const char **word = prepass->command.items; *word; word++) {
    if (text_is(*word, "-D") && word[1])
      word++;
    else if (!text_after(*word, "-D"))
      POOL_PUSH(&command, *word);
  }
  WORDS_ADD(&command, "-undef");
  prepass->command = command;
  struct buffer text = {0};
  struct error *error = NULL;
  buffer_add_view(&text, result->text);
  for (size_t index = 0; !error && index < result->files.count; index++) {
    const char *header = result->files.items[index], *path = "";
    VECTOR_EACH (const struct copy, copy, &prepass->copies)
      header = text_is(copy->path, header) ? copy->original : header;
    error = write_copy(job, "header", header, view_of_string(""), &path);
    buffer_printf(&text, "#include \"%s\"\n", path);
  }
  result->text = pool_keep(&text);
  return error;
}

static struct error *translate(struct job *job, const char *name, struct view text, const char **path) {
  struct prepass *prepass = job->prepass;
  struct view warnings = view_of_string("");
  struct scan_result result;
  if (job->preprocesses)
    TRY(prepass_preprocess(prepass, *path, &text, &warnings));
  job->source.include = translate_included;
  TRY(scan_fortran(&job->source, text, name, &result));
  show_warnings(&result);
  if (job->source.common_blocks.count)
    WORDS_ADD(&prepass->command,
              text_format("-fplugin-arg-gpuld-common=%s", words_join(&job->source.common_blocks, ",")));
  if (job->source.openmp && job->source.declared.count)
    WORDS_ADD(&prepass->command, text_format("-fplugin-arg-gpuld-declared=%s", words_join(&job->source.declared, ",")));
  if (job->source.routines.levels.count)
    WORDS_ADD(&prepass->command,
              text_format("-fplugin-arg-gpuld-routine=%s", words_join(&job->source.routines.levels, ",")));
  if (!result.changed)
    return NULL;
  fwrite(warnings.data, 1, warnings.size, stderr);
  if (job->preprocesses)
    TRY(finish_preprocessed(job, &result));
  return copy_source(job, result.text, path);
}

struct error *prepass_prepare_fortran(struct prepass *prepass) {
  const char *path = prepass->source->text, *name = operand_name(prepass->source);
  struct job job = {prepass, .including = path, .headers = pool_table()};
  job.source = (struct fortran_source){.include = mend_header, .context = &job};
  read_flags(&job);
  if (job.preprocesses || prepass->scans) {
    struct view text;
    bool is_file;
    struct scan_result mended = {0};
    TRY(prepass_read_source(prepass, &text, &is_file));
    if (job.preprocesses)
      TRY(scan_fortran_indentation(&job.source, text, &mended));
    if (mended.changed || !is_file)
      TRY(copy_source(&job, with_marker(name, mended.changed ? mended.text : text), &path));
    if (prepass->scans)
      TRY(translate(&job, name, text, &path));
  }
  prepass_add_input(prepass, path, &prepass->command);
  return NULL;
}
