#include "cli/report/output.h"

#include "base/demangle.h"

#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

/* Rises when a field is removed or changes its meaning. */
#define JSON_SCHEMA 1
#define NOTE_START "\n  "
#define JSON_DEPTH 16
#define REPLACEMENT_CHARACTER 0xfffd

/* Gives the size of the next character. A byte that starts none reads as REPLACEMENT_CHARACTER. */
static size_t decode(const unsigned char *text, uint32_t *character) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  *character = *text < 0x80 ? *text : REPLACEMENT_CHARACTER;
  if (*text < 0xc0 || *text >= 0xf8)
    return 1;
  size_t size = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
  uint32_t value = *text & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((text[i] & 0xc0) != 0x80)
      return 1;
    value = value << 6 | (text[i] & 0x3f);
  }
  if (value < least[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
    return 1;
  *character = value;
  return size;
}

static bool is_printable(uint32_t c) {
  bool moves_text = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069); /* breaks and changes of direction */
  return c >= 0x20 && (c < 0x7f || c >= 0xa0) && c != REPLACEMENT_CHARACTER && !moves_text;
}

static void write_escaped(FILE *stream, const char *text, bool as_json) {
  uint32_t character;
  for (size_t size; *text; text += size) {
    size = decode((const unsigned char *)text, &character);
    if (as_json && (character == '"' || character == '\\'))
      fputc('\\', stream);
    if (is_printable(character))
      fwrite(text, 1, size, stream);
    else if (as_json)
      fprintf(stream, "\\u%04" PRIx32, character);
    else
      for (size_t i = 0; i < size; i++)
        fprintf(stream, "\\x%02x", (unsigned char)text[i]);
  }
}

static void write_formatted(const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0)
    return;
  write_escaped(stdout, text, false);
  free(text);
}

static bool wants_colour(void) {
  const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !(terminal && text_is(terminal, "dumb"));
}

void print(enum colour colour, const char *format, ...) {
  static const char *const codes[] = {[COLOUR_RED] = "1;31", [COLOUR_YELLOW] = "1;33", [COLOUR_GREEN] = "32"};
  bool coloured = colour != COLOUR_NONE && wants_colour();
  if (coloured)
    printf("\033[%sm", codes[colour]);
  va_list arguments;
  va_start(arguments, format);
  write_formatted(format, arguments);
  va_end(arguments);
  if (coloured)
    fputs("\033[0m", stdout);
}

void print_line(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_formatted(format, arguments);
  va_end(arguments);
  print_end();
}

void print_end(void) {
  putchar('\n');
}

void print_note(const char *label, const char *text) {
  print_line("  %-10s %s", label, text);
}

void print_trouble(const char *message) {
  fflush(stdout);
  fputs("gpuld: ", stderr);
  write_escaped(stderr, message, false);
  fputc('\n', stderr);
}

enum exit_status print_error(struct error *error) {
  struct words lines = message_lines(error->message);
  print_trouble(lines.items[0]);
  for (size_t i = 1; i < lines.count; i++) {
    fputs("  ", stderr);
    write_escaped(stderr, lines.items[i], false);
    fputc('\n', stderr);
  }
  error_free(error);
  return STATUS_TROUBLE;
}

static struct {
  char closers[JSON_DEPTH];
  int depth;
  bool has_items;
} json;

static void json_key(const char *key) {
  if (json.depth)
    printf("%s\n%*s", json.has_items ? "," : "", 2 * json.depth, "");
  if (key)
    printf("\"%s\": ", key);
  json.has_items = true;
}

static void json_open(const char *key, const char brackets[2]) {
  json_key(key);
  putchar(brackets[0]);
  json.closers[json.depth++] = brackets[1];
  json.has_items = false;
}

void json_object(const char *key) {
  json_open(key, "{}");
}

void json_array(const char *key) {
  json_open(key, "[]");
}

void json_close(void) {
  json.depth--;
  if (json.has_items)
    printf("\n%*s", 2 * json.depth, "");
  putchar(json.closers[json.depth]);
  json.has_items = true;
}

void json_begin(const char *command) {
  json_object(NULL);
  json_number("schema", JSON_SCHEMA);
  json_string("command", command);
}

void json_end(void) {
  json_close();
  print_end();
}

void json_string(const char *key, const char *text) {
  json_key(key);
  if (!text) {
    fputs("null", stdout);
    return;
  }
  putchar('"');
  write_escaped(stdout, text, true);
  putchar('"');
}

void json_strings(const char *key, const struct words *texts) {
  json_array(key);
  VECTOR_EACH (const char *, text, texts)
    json_string(NULL, *text);
  json_close();
}

void json_number(const char *key, uint64_t number) {
  json_key(key);
  printf("%" PRIu64, number);
}

void json_boolean(const char *key, bool value) {
  json_key(key);
  fputs(value ? "true" : "false", stdout);
}

const char *text_count(size_t count, const char *noun) {
  return text_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_demangled(struct view name) {
  struct buffer text = {0};
  demangle(&text, name);
  return pool_keep(&text).data;
}

struct words message_lines(const char *message) {
  struct words lines = {0};
  for (const char *end; (end = strstr(message, NOTE_START)); message = end + strlen(NOTE_START))
    POOL_PUSH(&lines, text_of_view(view_of(message, (size_t)(end - message))));
  POOL_PUSH(&lines, text_format("%s", message));
  return lines;
}

const char *text_size(uint64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024)
    return text_count(bytes, "byte");
  size_t unit = 0;
  double size = (double)bytes / 1024;
  for (; size >= 1024 && unit + 1 < COUNT_OF(units); unit++)
    size /= 1024;
  return text_format("%.1f %s", size, units[unit]);
}
