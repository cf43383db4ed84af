/* C and C++. The preprocessor has put each directive, `_Pragma` too, on a line of its own with its macros expanded.
 *
 * A construct may be the whole body of an `if` or a loop, so what goes before it must leave it one statement. That is
 * the head of a `switch` with only a default. */
#include "driver/prepass/lines.h"
#include "driver/prepass/rewrite.h"
#include "driver/prepass/selectors.h"
#include "format/hints.h"

#include <strings.h>

struct scanner {
  struct lines lines;
  struct buffer output;
  struct scan_result *result;
  const struct c_source *source;
  const char *raw_string_end; /* while inside a raw string */
  size_t depth;               /* of the braces of functions and types; 0 at file or namespace scope */
  bool opens_namespace;       /* the next brace does, or is that of `extern "C"` */
  struct view last_word;
  size_t prologue_at; /* where declarations can go: after the markers that name the file and the working folder */
  bool needs_prologue;
  unsigned scopes;
};

/* The routines get names of their own, so that it does not matter whether the source includes openacc.h. */
#define PARAMETERS_0 "void"
#define PARAMETERS_1 "int"
#define PARAMETERS_2 "int, int"
#define PARAMETERS_3 "int, int, int"
#define DECLARE(name, count) "extern void __gpuld_" #name "(" PARAMETERS_##count ") __asm__(\"" #name "\");"

static const char prologue[] = API_ROUTINES(DECLARE) /* */
    "extern void " HINT_ZERO "(const char *);"
    "extern void " HINT_SECTION "(const volatile void *, long, long, int);"
    "extern void " HINT_FORCE "(int), " HINT_GANG_DIMENSION "(int), " HINT_GANGS "(int, int);"
    "extern void " HINT_USE_DEVICE "(void), " HINT_USE_IF_PRESENT "(void);"
    "extern long " HINT_SUBSCRIPTS "(long, ...);"
    "extern void __gpuld_keep(void) __asm__(\"gpuld_acc_data_keep\");"
    "extern void __gpuld_end(void *) __asm__(\"gpuld_acc_data_end\");\n";

static size_t skip_literal(struct view line, size_t at) {
  char quote = line.data[at++];
  while (at < line.size && line.data[at] != quote)
    at += line.data[at] == '\\' ? 2 : 1;
  return at + 1;
}

static size_t skip_raw_string(struct scanner *scanner, struct view line, size_t at) {
  size_t size = strlen(scanner->raw_string_end);
  const char *end = memmem(line.data + at, line.size - at, scanner->raw_string_end, size);
  if (!end)
    return line.size;
  scanner->raw_string_end = NULL;
  return (size_t)(end - line.data) + size;
}

static size_t read_word(struct scanner *scanner, struct view line, size_t start) {
  bool is_number = line.data[start] >= '0' && line.data[start] <= '9';
  size_t at = start;
  while (at < line.size && (character_is_in_name(line.data[at]) || (is_number && line.data[at] == '\'')))
    at++;
  struct view word = scanner->last_word = view_of(line.data + start, at - start);
  scanner->opens_namespace |= view_is(word, "namespace");
  if (at == line.size || line.data[at] != '"' || !text_is_among(text_of_view(word), "R LR uR UR u8R"))
    return at;
  const char *open = memchr(line.data + at, '(', line.size - at);
  if (!open)
    return at;
  scanner->raw_string_end = text_format(")%.*s\"", (int)(open - (line.data + at + 1)), line.data + at + 1);
  return (size_t)(open - line.data) + 1;
}

static void read_punctuation(struct scanner *scanner, char character) {
  if (character == '{' && (scanner->depth || !scanner->opens_namespace))
    scanner->depth++;
  if (character == '}' && scanner->depth)
    scanner->depth--;
  if (character == '{' || character == ';' || character == '(' || character == '=')
    scanner->opens_namespace = false;
}

/* Follows scopes and raw strings through a line of code. */
static void read_code(struct scanner *scanner, struct view line) {
  for (size_t at = 0; at < line.size;) {
    char character = line.data[at];
    if (scanner->raw_string_end) {
      at = skip_raw_string(scanner, line, at);
    } else if (character_is_in_name(character)) {
      at = read_word(scanner, line, at);
    } else if (character == '"' || character == '\'') {
      at = skip_literal(line, at);
      scanner->opens_namespace |= view_is(scanner->last_word, "extern");
    } else {
      read_punctuation(scanner, line.data[at++]);
    }
  }
}

static void write_line(struct scanner *scanner, const char *text) {
  buffer_printf(&scanner->output, "%s%s\n", lines_marker(&scanner->lines, 0), text);
}

static void write_code(struct scanner *scanner, const char *code) {
  struct lines quiet = scanner->lines;
  quiet.in_system_header = true; /* the user's warning flags are not for this code */
  buffer_printf(&scanner->output, "%s%s\n", lines_marker(&quiet, 0), code);
  scanner->needs_prologue = true;
}

static struct words calls_of(const struct translation *translation) {
  struct words calls = {0};
  VECTOR_EACH (const struct api_call, call, &translation->calls) {
    struct words arguments = {0};
    VECTOR_EACH (const char *, argument, &call->arguments)
      POOL_PUSH(&arguments, text_format("(%s)", *argument));
    POOL_PUSH(&calls, text_format("__gpuld_%s(%s)", call->routine, words_join(&arguments, ", ")));
  }
  words_add_all(&calls, &translation->hints);
  return calls;
}

/* In a function, the runtime keeps a data construct open past its end, until a variable goes out of scope. */
static void write_declared_sections(struct scanner *scanner, const struct directive *sections) {
  if (!scanner->depth) {
    write_line(scanner, text_format("#pragma acc %s", translate_static_sections(sections)));
    return;
  }
  write_line(scanner, text_format("#pragma acc %s", directive_text(sections)));
  write_code(scanner, text_format("__gpuld_keep(); char __gpuld_scope%u __attribute__((__cleanup__(__gpuld_end)));",
                                  scanner->scopes++));
}

static struct error *write_translation(struct scanner *scanner, const struct translation *translation) {
  const struct directive *directive = &translation->directive;
  struct words calls = calls_of(translation);
  const char *list = words_join(&calls, ", ");
  if (calls.count && !scanner->depth)
    return error_new(ERROR_USAGE, "this directive must be inside a function");
  if (translation->condition)
    write_code(scanner, text_format("(%s) ? (%s) : (void)0;", translation->condition, list));
  else if (calls.count && directive_is(directive, "data parallel serial kernels loop"))
    write_code(scanner, text_format("switch (%s, 0) default:", list));
  else if (calls.count && !directive->clauses.count)
    write_code(scanner, text_format("%s;", list));
  else if (calls.count)
    write_code(scanner, text_format("{ %s;", list));
  if (directive->clauses.count)
    write_line(scanner, text_format("#pragma acc %s", directive_text(directive)));
  if (calls.count && directive->clauses.count && !directive_is(directive, "data parallel serial kernels loop"))
    write_code(scanner, "}");
  if (translation->waits_at_end)
    write_code(scanner, "for (int __gpuld_once = 1; __gpuld_once; __gpuld_once = 0, __gpuld_acc_wait_all())");
  if (translation->sections.clauses.count)
    write_declared_sections(scanner, &translation->sections);
  buffer_add_string(&scanner->output, lines_marker(&scanner->lines, 1));
  scanner->result->changed = scanner->needs_prologue = true;
  return translation->next ? write_translation(scanner, translation->next) : NULL;
}

/* What follows `#pragma acc`, or null. */
static const char *directive_in(struct scanner *scanner) {
  const char *at = text_of_view(view_trim(scanner->lines.line));
  at = *at == '#' ? text_after(at + 1 + strspn(at + 1, " \t"), "pragma") : NULL;
  if (!at)
    return NULL;
  at += strspn(at, " \t");
  if (strncasecmp(at, "acc", 3) != 0 || character_is_in_name(at[3]))
    return NULL;
  if (text_after(at, "acc"))
    return at + 3;
  lines_warn(&scanner->lines, "this is not an OpenACC directive: `acc` must be in lower case",
             &scanner->result->warnings);
  return NULL;
}

static bool write_openmp_sections(struct scanner *scanner) {
  const char *line = text_of_view(scanner->lines.line);
  struct directive directive;
  const char *text = strstr(line, "target");
  if (!text || !text_after(text_squeeze(line, false), "#pragmaomptarget") || !directive_parse(text, false, &directive))
    return false;
  directive.changed = false;
  translate_subscripts(&directive);
  if (!directive.changed)
    return false;
  write_line(scanner, text_format("#pragma omp %s", directive_text(&directive)));
  scanner->result->changed = scanner->needs_prologue = true;
  return true;
}

static struct error *scan_line(struct scanner *scanner) {
  struct view line = scanner->lines.line;
  bool is_code = scanner->raw_string_end || !view_starts_with(view_trim(line), "#");
  const char *text = is_code || !scanner->source->openacc ? NULL : directive_in(scanner);
  struct translation translation = {0};
  if (is_code)
    read_code(scanner, line);
  else if (view_starts_with(line, "#pragma omp"))
    scanner->result->changed |= selectors_respell(&line);
  if (text)
    TRY(translate_directive(text, false, scanner->source->implicit_sections, &translation));
  struct directive as_written;
  if (text && scanner->source->cxx && directive_parse(text, false, &as_written))
    for (struct translation *each = &translation; each; each = each->next)
      translate_this(&each->directive);
  for (struct translation *each = &translation; each; each = each->next) {
    translate_subscripts(&each->directive);
    if (scanner->depth)
      translate_subscripts(&each->sections);
    translation.directive.changed |= each->directive.changed;
  }
  if (!is_code && !text && write_openmp_sections(scanner))
    return NULL;
  if (translation.directive.changed)
    return write_translation(scanner, &translation);
  buffer_add_view(&scanner->output, line);
  buffer_add_string(&scanner->output, "\n");
  return NULL;
}

struct error *scan_c(const struct c_source *source, struct view text, struct scan_result *result) {
  const char *original = text.data, *declarations;
  TRY(rewrite_c(source, &text, &declarations));
  *result = (struct scan_result){.changed = text.data != original};
  struct scanner scanner = {lines_begin(text, source->name), .result = result, .source = source};
  struct lines *lines = &scanner.lines, start = *lines;
  struct error *error = NULL;
  for (size_t count = 0; !error && (scanner.raw_string_end ? lines_next_verbatim(lines) : lines_next(lines)); count++) {
    bool is_heading =
        count < 2 && lines->is_marker && !lines->enters_file && scanner.prologue_at == scanner.output.size;
    error = lines_blame(lines, scan_line(&scanner));
    if (is_heading)
      scanner.prologue_at = scanner.output.size;
    if (is_heading && !view_ends_with(view_of_string(lines->file), "//"))
      start = *lines;
  }
  struct view body = pool_keep(&scanner.output);
  struct buffer whole = {0};
  buffer_add(&whole, body.data, scanner.prologue_at);
  if (!scanner.prologue_at)
    buffer_add_string(&whole, lines_marker(&start, 1));
  if (scanner.needs_prologue || *declarations)
    buffer_printf(&whole, "# 1 \"<built-in>\" 3\n%s%s%s", declarations, prologue, lines_marker(&start, 1));
  view_skip(&body, scanner.prologue_at);
  buffer_add_view(&whole, body);
  result->text = pool_keep(&whole);
  return error;
}
