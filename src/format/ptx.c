/* Finds the top-level declarations among a module's tokens. */
#include "format/ptx_tokens.h"

struct parser {
  struct ptx_module *module;
  uint32_t at;
};

static const char *const linkage_words[] = {
    [PTX_VISIBLE] = ".visible", [PTX_WEAK] = ".weak", [PTX_COMMON] = ".common", [PTX_EXTERN] = ".extern"};

static const struct {
  const char *word;
  enum ptx_space space;
} spaces[] = {{".global", PTX_GLOBAL},     {".const", PTX_CONST},     {".shared", PTX_SHARED},
              {".local", PTX_OTHER_SPACE}, {".tex", PTX_OTHER_SPACE}, {".reg", PTX_OTHER_SPACE}};

static struct view current(const struct parser *parser) {
  return ptx_text(parser->module, parser->at);
}
static bool at_end(const struct parser *parser) {
  return parser->at >= parser->module->tokens.count;
}

static bool accept(struct parser *parser, const char *text) {
  bool found = view_is(current(parser), text);
  parser->at += found;
  return found;
}

unsigned ptx_type_size(struct view word) {
  static const struct {
    const char *word;
    unsigned size;
  } unusual[] = {{".f16x2", 4}, {".bf16", 2}, {".bf16x2", 4}};
  for (size_t i = 0; i < COUNT_OF(unusual); i++)
    if (view_is(word, unusual[i].word))
      return unusual[i].size;
  uint64_t bits;
  if (word.size < 3 || word.data[0] != '.' || !word.data[1] || !strchr("bsuf", word.data[1]) ||
      !view_to_number(view_of(word.data + 2, word.size - 2), &bits) || bits > 128)
    return 0;
  return (unsigned)bits / 8;
}

/* If `opener` comes next, moves past its closer and gives what lies between. False only when it is never closed. */
static bool skip_group(struct parser *parser, const char *opener, const char *closer, struct ptx_range *inside) {
  if (!accept(parser, opener))
    return true;
  inside->first = parser->at;
  for (unsigned depth = 1; !at_end(parser); parser->at++) {
    char c = current(parser).data[0];
    depth += (c == *opener) - (c == *closer);
    if (depth == 0) {
      inside->end = parser->at++;
      return true;
    }
  }
  return false;
}

static bool take_name(struct parser *parser, struct ptx_declaration *declaration) {
  declaration->name = current(parser);
  declaration->name_token = parser->at++;
  return declaration->name.size > 0;
}

static bool parse_attributes(struct parser *parser, struct ptx_declaration *declaration) {
  struct ptx_range inside = {0};
  if (!skip_group(parser, "(", ")", &inside))
    return false;
  for (uint32_t token = inside.first; token < inside.end; token++)
    declaration->managed |= ptx_is(parser->module, token, ".managed");
  return true;
}

static bool parse_function(struct parser *parser, struct ptx_declaration *declaration) {
  if (accept(parser, ".attribute") && !parse_attributes(parser, declaration))
    return false;
  if (!skip_group(parser, "(", ")", &declaration->results) || !take_name(parser, declaration) ||
      !skip_group(parser, "(", ")", &declaration->parameters))
    return false;
  for (; !at_end(parser); parser->at++) {
    if (accept(parser, ".pragma"))
      parser->at++; /* its `;` does not end the declaration */
    else if (accept(parser, ";"))
      return true;
    else if ((declaration->defines = view_is(current(parser), "{")))
      return skip_group(parser, "{", "}", &declaration->body);
  }
  return false;
}

static bool parse_variable_size(struct parser *parser, struct ptx_declaration *declaration) {
  uint64_t size = 1, factor;
  while (view_starts_with(current(parser), ".")) {
    struct view word = current(parser);
    parser->at++;
    if (view_is(word, ".align"))
      parser->at++;
    else if (view_is(word, ".attribute") && !parse_attributes(parser, declaration))
      return false;
    else if (view_is(word, ".v2") || view_is(word, ".v4"))
      size *= (unsigned)(word.data[2] - '0');
    else if (ptx_type_size(word))
      size *= ptx_type_size(word);
  }
  if (!take_name(parser, declaration))
    return false;
  while (accept(parser, "[")) {
    if (view_to_number(current(parser), &factor))
      parser->at++;
    else
      factor = 0;
    if (__builtin_mul_overflow(size, factor, &size) || !accept(parser, "]"))
      return false;
  }
  declaration->size = size;
  return true;
}

static bool skip_statement(struct parser *parser) {
  while (!at_end(parser) && !view_is(current(parser), ";"))
    parser->at++;
  return accept(parser, ";");
}

static bool parse_variable(struct parser *parser, struct ptx_declaration *declaration) {
  declaration->defines = declaration->linkage != PTX_EXTERN;
  if (!parse_variable_size(parser, declaration))
    return false;
  if (!accept(parser, "="))
    return accept(parser, ";");
  declaration->body.first = parser->at;
  bool ended = skip_statement(parser);
  declaration->body.end = parser->at - 1;
  return ended;
}

static unsigned digits_of(struct view word) {
  unsigned number = 0;
  for (size_t i = 0; i < word.size && number < 10000; i++)
    if (word.data[i] >= '0' && word.data[i] <= '9')
      number = 10 * number + (unsigned)(word.data[i] - '0');
  return number;
}

/* Operands separated by commas, with no `;` after them. */
static bool skip_operands(struct parser *parser) {
  do
    parser->at++;
  while (accept(parser, ","));
  return parser->at <= parser->module->tokens.count;
}

static bool parse_directive(struct parser *parser, struct ptx_declaration *declaration) {
  take_name(parser, declaration);
  struct view word = declaration->name;
  if (view_is(word, ".pragma"))
    return skip_statement(parser);
  if (view_is(word, ".section"))
    return skip_operands(parser) && skip_group(parser, "{", "}", &declaration->body);
  if (view_is(word, ".version"))
    parser->module->version = digits_of(current(parser));
  else if (view_is(word, ".target"))
    parser->module->sm = digits_of(current(parser));
  else if (view_is(word, ".file"))
    parser->at++;
  else if (!view_is(word, ".address_size"))
    return false;
  return skip_operands(parser);
}

static bool parse_declaration(struct parser *parser, struct ptx_declaration *declaration) {
  for (unsigned i = PTX_VISIBLE; i < COUNT_OF(linkage_words) && !declaration->linkage; i++)
    if (accept(parser, linkage_words[i]))
      declaration->linkage = i;
  if (view_is(current(parser), ".entry") || view_is(current(parser), ".func")) {
    declaration->kind = ptx_is(parser->module, parser->at++, ".entry") ? PTX_KERNEL : PTX_FUNCTION;
    return parse_function(parser, declaration);
  }
  if (accept(parser, ".alias")) {
    declaration->kind = PTX_ALIAS;
    declaration->defines = true;
    return take_name(parser, declaration) && skip_statement(parser);
  }
  for (size_t i = 0; i < COUNT_OF(spaces); i++) {
    if (accept(parser, spaces[i].word)) {
      declaration->kind = PTX_VARIABLE;
      declaration->space = spaces[i].space;
      return parse_variable(parser, declaration);
    }
  }
  return parse_directive(parser, declaration);
}

struct error *ptx_parse(struct view text, struct ptx_module *module) {
  *module = (struct ptx_module){.text = text};
  TRY(ptx_tokenize(module));
  for (struct parser parser = {module, 0}; !at_end(&parser);) {
    struct ptx_declaration declaration = {.all.first = parser.at};
    if (!parse_declaration(&parser, &declaration))
      return error_new(ERROR_MALFORMED, "cannot read the PTX declaration at byte %u",
                       module->tokens.items[declaration.all.first].offset);
    declaration.all.end = parser.at;
    TRY(VECTOR_PUSH(&module->declarations, declaration));
  }
  return NULL;
}

void ptx_free(struct ptx_module *module) {
  VECTOR_FREE(&module->tokens);
  VECTOR_FREE(&module->declarations);
}
