/* Cuts PTX into tokens, and writes it back with some of them replaced. */
#include "format/ptx_tokens.h"

static bool is_letter(char c) {
  return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || c == '$';
}
static bool is_word_part(char c) {
  return is_letter(c) || (c >= '0' && c <= '9') || c == '.' || c == '%';
}

static size_t after(struct view text, size_t at, const char *closer) {
  size_t size = strlen(closer);
  const char *found = memmem(text.data + at, text.size - at, closer, size);
  return found ? (size_t)(found - text.data) + size : text.size;
}

static size_t skip_blanks(struct view text, size_t at) {
  while (at < text.size) {
    char c = text.data[at], next = 0;
    view_read(text, at + 1, &next, 1);
    if ((unsigned char)c <= ' ')
      at++;
    else if (c == '/' && next == '/')
      at = after(text, at + 2, "\n");
    else if (c == '/' && next == '*')
      at = after(text, at + 2, "*/");
    else
      break;
  }
  return at;
}

static size_t token_end(struct view text, size_t at) {
  char first = text.data[at++];
  if (first == '"') {
    while (at < text.size && text.data[at] != '"' && text.data[at] != '\n')
      at += text.data[at] == '\\' ? 2 : 1;
    return at < text.size ? at + 1 : text.size;
  }
  while (is_word_part(first) && at < text.size) {
    if (is_word_part(text.data[at]) && text.data[at] != '%')
      at++;
    else if (text.data[at] == ':' && at + 1 < text.size && text.data[at + 1] == ':') /* as in `.shared::cta` */
      at += 2;
    else
      break;
  }
  return at;
}

struct error *ptx_tokenize(struct ptx_module *module) {
  struct view text = module->text;
  if (text.size > INT32_MAX)
    return error_new(ERROR_UNSUPPORTED, "a PTX module is larger than 2 GiB");
  for (size_t at = skip_blanks(text, 0); at < text.size;) {
    size_t end = token_end(text, at);
    TRY(VECTOR_PUSH(&module->tokens, (struct ptx_token){(uint32_t)at, (uint32_t)(end - at)}));
    at = skip_blanks(text, end);
  }
  return NULL;
}

struct view ptx_range_text(const struct ptx_module *module, struct ptx_range range) {
  if (range.first >= range.end)
    return view_of("", 0);
  struct view first = ptx_text(module, range.first), last = ptx_text(module, range.end - 1);
  return view_of(first.data, (size_t)(last.data - first.data) + last.size);
}

static char first_byte(const struct ptx_module *module, size_t token) {
  return ptx_text(module, token).data[0];
}

bool ptx_may_be_symbol(const struct ptx_module *module, size_t token) {
  struct view word = ptx_text(module, token);
  if (!is_letter(first_byte(module, token)) || memchr(word.data, '.', word.size))
    return false;
  /* A C function may well be called `exit` or `add`. Only the place tells it from the instruction. */
  char before = first_byte(module, token - 1), guard = first_byte(module, token - 2);
  if (before == ';' || before == ':' || before == '}' || guard == '@' ||
      (guard == '!' && ptx_is(module, token - 3, "@")))
    return false;
  if (before == '{')
    return ptx_is(module, token + 1, ",") || ptx_is(module, token + 1, "}"); /* inside an initialiser */
  if (before >= '0' && before <= '9')
    return false; /* after a `.loc` line */
  return !(view_is(word, "generic") && ptx_is(module, token + 1, "("));
}

uint64_t ptx_frame_at(const struct ptx_module *module, size_t token) {
  uint64_t size;
  bool declares = view_starts_with(ptx_text(module, token), "__local_depot") && ptx_is(module, token + 1, "[") &&
                  view_to_number(ptx_text(module, token + 2), &size);
  return declares && size <= UINT32_MAX ? size : 0;
}

static struct buffer *skip_to(struct ptx_writer *writer, size_t start, size_t end) {
  if (start < writer->copied)
    writer->output->failed = true;
  else
    buffer_add(writer->output, writer->module->text.data + writer->copied, start - writer->copied);
  writer->copied = end;
  return writer->output;
}

static size_t start_of(const struct ptx_module *module, size_t token) {
  return token < module->tokens.count ? module->tokens.items[token].offset : module->text.size;
}

struct buffer *ptx_replace(struct ptx_writer *writer, struct ptx_range range) {
  size_t start = start_of(writer->module, range.first);
  return skip_to(writer, start, start + ptx_range_text(writer->module, range).size);
}

struct buffer *ptx_replace_token(struct ptx_writer *writer, size_t token) {
  return ptx_replace(writer, (struct ptx_range){(uint32_t)token, (uint32_t)token + 1});
}

void ptx_finish(struct ptx_writer *writer) {
  skip_to(writer, writer->module->text.size, writer->module->text.size);
}
