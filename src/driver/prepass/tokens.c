#include "driver/prepass/tokens.h"

#include "driver/prepass/lines.h"

#include <ctype.h>

struct edit {
  const char *before, *text, *after;
};

static size_t literal_size(struct view rest) {
  size_t at = 1;
  while (at < rest.size && rest.data[at] != rest.data[0] && rest.data[at] != '\n')
    at += rest.data[at] == '\\' ? 2 : 1;
  return at < rest.size ? at + 1 : rest.size;
}

static size_t raw_string_size(struct view rest, size_t quote) {
  const char *open = memchr(rest.data + quote, '(', rest.size - quote);
  const char *close = open ? text_format(")%.*s\"", (int)(open - rest.data - quote - 1), rest.data + quote + 1) : NULL;
  const char *end = open ? memmem(open, rest.size - (size_t)(open - rest.data), close, strlen(close)) : NULL;
  return end ? (size_t)(end - rest.data) + strlen(close) : rest.size;
}

static struct token read_word(struct view rest) {
  bool is_number = isdigit((unsigned char)rest.data[0]);
  size_t size = 0;
  while (size < rest.size &&
         (character_is_in_name(rest.data[size]) || (is_number && (rest.data[size] == '\'' || rest.data[size] == '.'))))
    size++;
  struct token word = {view_of(rest.data, size), is_number ? TOKEN_LITERAL : TOKEN_WORD, 0, NULL};
  if (size < rest.size && rest.data[size] == '"' && token_is(&word, "R LR uR UR u8R"))
    return (struct token){view_of(rest.data, raw_string_size(rest, size)), TOKEN_LITERAL, 0, NULL};
  return word;
}

static struct token read_token(struct view rest, bool starts_line) {
  struct token token = {rest, TOKEN_SIGN, 0, NULL};
  if (starts_line && rest.data[0] == '#') {
    view_split(&rest, '\n', &token.source);
    token.kind = TOKEN_DIRECTIVE;
  } else if (character_is_in_name(rest.data[0])) {
    token = read_word(rest);
  } else if (rest.data[0] == '"' || rest.data[0] == '\'') {
    token = (struct token){view_of(rest.data, literal_size(rest)), TOKEN_LITERAL, 0, NULL};
  } else {
    token.source.size = rest.size < 3 ? rest.size : 3;
    if (rest.size < 2 || !strchr("<>=:+-&|", rest.data[1]))
      token.source.size = 1;
    while (token.source.size > 1 &&
           !token_is(&token, ":: -> ++ -- == != <= >= && || << >> += -= *= /= %= &= |= ^= <<= >>= <<< <=>"))
      token.source.size--;
  }
  return token;
}

static bool is_marker(const struct token *token) {
  struct view rest = token->source;
  if (token->kind != TOKEN_DIRECTIVE || !view_skip(&rest, 1))
    return false;
  rest = view_trim(rest);
  return rest.size && isdigit((unsigned char)rest.data[0]);
}

struct tokens tokens_read(struct view text, const char *name) {
  VECTOR(struct token) all = {0};
  VECTOR(size_t) open = {0};
  POOL_PUSH(&all, (struct token){0});
  bool starts_line = true;
  for (struct view rest = lines_begin(text, name).rest; rest.size;) {
    if (isspace((unsigned char)rest.data[0]) || !rest.data[0]) {
      starts_line |= rest.data[0] == '\n';
      view_skip(&rest, 1);
      continue;
    }
    struct token token = read_token(rest, starts_line);
    view_skip(&rest, token.source.size);
    starts_line = false;
    if (token.kind == TOKEN_SIGN && strchr("([{", token.source.data[0])) {
      POOL_PUSH(&open, all.count);
    } else if (token.kind == TOKEN_SIGN && open.count && strchr(")]}", token.source.data[0])) {
      size_t other = open.items[--open.count];
      token.partner = -(all.items[other].partner = (int)(all.count - other));
    }
    if (!is_marker(&token))
      POOL_PUSH(&all, token);
  }
  return (struct tokens){text, name, all.items + 1};
}

/* Brings `lines` to the line of the token. `*next` is the first token that it has not passed, for the raw strings. */
static void advance(struct lines *lines, const struct token **next, const struct token *token) {
  while (lines->rest.size && lines->rest.data <= token->source.data) {
    while ((*next)->source.data + (*next)->source.size <= lines->rest.data)
      ++*next;
    if ((*next)->source.data < lines->rest.data)
      lines_next_verbatim(lines);
    else
      lines_next(lines);
  }
}

struct error *tokens_blame(const struct tokens *tokens, const struct token *token, struct error *error) {
  struct lines lines = lines_begin(tokens->text, tokens->name);
  const struct token *next = tokens->first;
  if (error)
    advance(&lines, &next, token);
  return lines_blame(&lines, error);
}

struct view tokens_write(const struct tokens *tokens) {
  struct lines lines = lines_begin(tokens->text, tokens->name);
  struct buffer output = {0};
  struct view rest = tokens->text;
  for (const struct token *token = tokens->first, *next = token; token->kind; token++) {
    if (!token->edit)
      continue;
    advance(&lines, &next, token);
    buffer_add(&output, rest.data, (size_t)(token->source.data - rest.data));
    view_skip(&rest, (size_t)(token->source.data - rest.data) + token->source.size);
    const char *parts[] = {token->edit->before, token->edit->text, token->edit->after};
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
      if (!parts[index])
        buffer_add_view(&output, token->source);
      for (const char *at = parts[index]; at && *at; at++)
        buffer_printf(&output, "%c%s", *at, *at == '\n' ? lines_marker(&lines, 0) : "");
    }
  }
  if (rest.data == tokens->text.data)
    return rest;
  buffer_add_view(&output, rest);
  return pool_keep(&output);
}

bool token_is(const struct token *token, const char *spellings) {
  for (size_t size; token->kind && *spellings; spellings += size + (spellings[size] != 0)) {
    size = strcspn(spellings, " ");
    if (view_equal(token->source, view_of(spellings, size)))
      return true;
  }
  return false;
}

const char *token_text(const struct token *token) {
  return token->edit && token->edit->text ? token->edit->text : text_of_view(token->source);
}

const char *tokens_text(const struct token *first, const struct token *end) {
  struct words words = {0};
  for (; first < end; first++)
    if (first->kind != TOKEN_DIRECTIVE)
      POOL_PUSH(&words, token_text(first));
  return words_join(&words, " ");
}

static const char *after_word(const char *text, const char *word) {
  text = text ? text_after(text + strspn(text, " \t"), word) : NULL;
  return text && (!character_is_in_name(*text) || *word == '#') ? text : NULL;
}

const char *token_pragma(const struct token *token, const char *space) {
  return token->kind == TOKEN_DIRECTIVE ? after_word(after_word(after_word(token_text(token), "#"), "pragma"), space)
                                        : NULL;
}

bool token_directive(const struct token *token, struct directive *directive) {
  const char *text = token_pragma(token, "acc");
  return text && directive_parse(text, false, directive);
}

struct token *token_skip(struct token *token) {
  return token + (token->partner > 0 ? token->partner : 0) + (token->kind != TOKEN_END);
}

struct token *tokens_find(struct token *first, struct token *end, const char *spellings) {
  while (first < end && !token_is(first, spellings))
    first = token_skip(first);
  return first < end ? first : end;
}

struct token *token_end_of_statement(struct token *token) {
  while (token->kind == TOKEN_DIRECTIVE || token_is(token, "for while switch") ||
         (token->kind == TOKEN_WORD && token_is(token + 1, ":")))
    token = token->kind == TOKEN_DIRECTIVE ? token + 1 : token_skip(token + 1);
  if (token_is(token, "if")) {
    token = token_end_of_statement(token_skip(token + 1 + token_is(token + 1, "constexpr")));
    return token_is(token + 1, "else") ? token_end_of_statement(token + 2) : token;
  }
  if (token_is(token, "{"))
    return token + token->partner;
  if (token_is(token, "try")) {
    for (token = token_skip(token + 1); token_is(token, "catch");)
      token = token_skip(token_skip(token + 1));
    return token - 1;
  }
  if (token_is(token, "do"))
    token = token_end_of_statement(token + 1) + 1;
  while (token->kind && token->partner >= 0 && !token_is(token, ";"))
    token = token_skip(token);
  return token_is(token, ";") ? token : token - 1;
}

struct token *token_skip_angles(struct token *token) {
  int depth = 0;
  do {
    depth += token_is(token, "<") - token_is(token, ">") - 2 * token_is(token, ">>");
    token = token_skip(token);
  } while (depth > 0 && token->kind && !token_is(token, ";"));
  return token;
}

struct token *token_scope(struct token *token) {
  for (token--; token->kind && !token_is(token, "{"); token--)
    token += token->partner < 0 ? token->partner : 0;
  return token->kind ? token : NULL;
}

/* A constructor's initialisers may be in braces. */
struct token *token_start_of_declaration(struct token *token) {
  while (token[-1].kind && !token_is(token - 1, "; {") && !(token_is(token - 1, "}") && !token_is(token, ", {")))
    token += token[-1].partner < 0 ? token[-1].partner - 1 : -1;
  return token;
}

bool token_opens_namespace(struct token *brace) {
  return tokens_find(token_start_of_declaration(brace), brace, "namespace") < brace ||
         (brace[-1].kind == TOKEN_LITERAL && token_is(brace - 2, "extern"));
}

bool token_opens_class(struct token *brace) {
  bool has_key = false;
  for (struct token *token = token_start_of_declaration(brace); token < brace;) {
    if (token_is(token, "( =") && !token_is(token - 1, "__attribute__ alignas decltype"))
      return false;
    has_key |= token_is(token, "class struct union");
    token = token_is(token, "<") ? token_skip_angles(token) : token_skip(token);
  }
  return has_key;
}

static struct edit *edit_of(struct token *token) {
  if (!token->edit)
    *(token->edit = pool_allocate(sizeof *token->edit)) = (struct edit){"", NULL, ""};
  return token->edit;
}

void token_add_before(struct token *token, const char *text) {
  edit_of(token)->before =
      text_format("%s%s%s", edit_of(token)->before, text, token->kind == TOKEN_DIRECTIVE ? "\n" : " ");
}

void token_add_after(struct token *token, const char *text) {
  edit_of(token)->after =
      text_format("%s%s%s", token->kind == TOKEN_DIRECTIVE ? "\n" : " ", text, edit_of(token)->after);
}

void token_replace(struct token *token, const char *text) {
  edit_of(token)->text = text;
}

void tokens_replace(struct token *first, struct token *end, const char *text) {
  for (struct token *token = first; token < end; token++)
    token_replace(token, token == first ? text : "");
}

void token_set_directive(struct token *token, const struct directive *directive) {
  token_replace(token, text_format("#pragma acc %s", directive_text(directive)));
}
