#include "driver/prepass/fortran_loops.h"

#include "driver/prepass/directive.h"
#include "format/hints.h"

#include <ctype.h>

enum { FIRST_LABEL = 86400 };

struct header {
  const char *name, *type, *mask; /* each may be null */
  unsigned last_label;
  bool is_concurrent, is_endless;
  struct words ranges; /* `i=1:n` */
  struct directive locality;
};

const char *code_plain(const char *text) {
  char *plain = pool_allocate(strlen(text) + 1), *end = plain, quote = 0;
  for (; *text; text++) {
    if (quote || !isspace((unsigned char)*text))
      *end++ = (char)(quote ? *text : tolower((unsigned char)*text));
    if (*text == quote || (!quote && strchr("'\"", *text)))
      quote = (char)(quote ? 0 : *text);
  }
  return plain;
}

static const char *between(const char *start, const char *end) {
  return text_of_view(view_of(start, (size_t)(end - start)));
}

static const char *after_name(const char *text) {
  while (character_is_in_name(*text))
    text++;
  return text;
}

static void add(struct codes *out, const char *text) {
  POOL_PUSH(out, (struct code){0, text});
}

static bool read_concurrent(const char *list, struct header *header) {
  const char *close = text_find_outside(list, ")", true), *colons = text_find_outside(list, ":=", true);
  if (!*close || (close[1] && !directive_parse(text_format("do %s", close + 1), true, &header->locality)))
    return false;
  if (text_after(colons, "::")) {
    header->type = between(list, colons);
    list = colons + 2;
  }
  struct words items = text_split_outside(between(list, close), ',', true);
  VECTOR_EACH (const char *, item, &items) {
    if (*after_name(*item) == '=' && after_name(*item)[1] != '=')
      POOL_PUSH(&header->ranges, *item);
    else
      header->mask = *item;
  }
  return header->is_concurrent = header->ranges.count > 0;
}

static bool read_header(const char *plain, struct header *header) {
  *header = (struct header){0};
  const char *end = after_name(plain);
  if (end[0] == ':' && end[1] != ':') {
    header->name = between(plain, end);
    plain = end + 1;
  }
  if (!(plain = text_after(plain, "do")))
    return false;
  for (; isdigit((unsigned char)*plain); plain++)
    header->last_label = header->last_label * 10 + (unsigned)(*plain - '0');
  plain += *plain == ',';
  const char *equals = text_find_outside(plain, "=", true);
  if (*equals)
    return equals == after_name(plain) && *text_find_outside(equals, ",", true);
  const char *list = text_after(plain, "concurrent(");
  header->is_endless = !*plain || text_after(plain, "while(");
  return list ? read_concurrent(list, header) : header->is_endless;
}

/* The name of the hint, or "" for a specifier that needs none. Null if it is unknown, which gfortran will report. */
static const char *hint_for(const struct clause *specifier, const char **list) {
  static const struct {
    const char *operation, *word;
  } operations[] = {{"+:", "plus"},    {"*:", "times"},   {"max:", "max"},    {"min:", "min"},
                    {"iand:", "iand"}, {"ior:", "ior"},   {"ieor:", "ieor"},  {".and.:", "and"},
                    {".or.:", "or"},   {".eqv.:", "eqv"}, {".neqv.:", "neqv"}};
  if (!(*list = specifier->arguments))
    return NULL;
  for (size_t index = 0; clause_is(specifier, "reduce") && index < COUNT_OF(operations); index++)
    if ((*list = text_after(specifier->arguments, operations[index].operation)))
      return text_format(HINT_REDUCE "%s", operations[index].word);
  if (clause_is(specifier, "local local_init"))
    return clause_is(specifier, "local") ? HINT_LOCAL : HINT_LOCAL_INIT;
  return clause_is(specifier, "shared default") ? "" : NULL;
}

static bool add_hints(const struct header *header, bool has_directive, struct codes *out) {
  for (size_t index = 1; index < header->locality.clauses.count; index++) {
    const struct clause *specifier = &header->locality.clauses.items[index];
    const char *list, *hint = hint_for(specifier, &list);
    if (!hint)
      return false;
    if (!*hint || (has_directive && clause_is(specifier, "local reduce")))
      continue;
    struct words items = text_split_outside(list, ',', true);
    VECTOR_EACH (const char *, item, &items) {
      add(out, "if (.true.) then");
      add(out, text_format("associate (%s => %s)", hint, *item));
      add(out, "end associate");
      add(out, "end if");
    }
  }
  return true;
}

static void declare_indices(const struct header *header, struct codes *out) {
  add(out, "block");
  VECTOR_EACH (const char *, range, &header->ranges)
    add(out, text_format("%s :: %s", header->type, between(*range, after_name(*range))));
}

static const char *start_of(const struct header *header) {
  return text_format("%s%sdo %s", header->name ? header->name : "", header->name ? ": " : "",
                     header->last_label ? text_format("%u ", header->last_label) : "");
}

/* The innermost loop has the name, so that `cycle` keeps its meaning. */
static void add_nest(const struct header *header, struct codes *out) {
  for (size_t index = 0; index < header->ranges.count; index++) {
    struct words bounds = text_split_outside(header->ranges.items[index], ':', true);
    add(out,
        text_format("%s%s", index + 1 == header->ranges.count ? start_of(header) : "do ", words_join(&bounds, ",")));
  }
  if (header->mask)
    add(out, text_format("if (.not. (%s)) cycle", header->mask));
}

static bool open_loop(struct loops *loops, const struct header *header, struct codes *out) {
  struct open_loop loop = {header->name, header->last_label, loops->promised > 0, .has_block = loops->has_block};
  size_t count = header->is_concurrent ? header->ranges.count : 1;
  struct codes hints = {0};
  loops->promised -= count < loops->promised ? count : loops->promised;
  loops->has_block = false;
  bool changes = header->is_concurrent && (loop.has_directive || header->type || header->locality.clauses.count) &&
                 add_hints(header, loop.has_directive, &hints);
  if (changes && header->type && !loop.has_block) {
    declare_indices(header, out);
    loop.has_block = true;
  }
  if (changes && loop.has_directive) {
    add_nest(header, out);
    loop.extra_loops = count - 1;
  } else if (changes) {
    add(out, text_format("%sconcurrent (%s%s%s)", start_of(header), words_join(&header->ranges, ", "),
                         header->mask ? ", " : "", header->mask ? header->mask : ""));
  }
  for (size_t index = 0; changes && index < hints.count; index++)
    POOL_PUSH(out, hints.items[index]);
  POOL_PUSH(&loops->open, loop);
  return changes;
}

static unsigned new_label(struct loops *loops) {
  for (;;) {
    const char *digits = text_format("%u", FIRST_LABEL + ++loops->labels_used);
    if (!memmem(loops->text.data, loops->text.size, digits, strlen(digits)))
      return FIRST_LABEL + loops->labels_used;
  }
}

/* Null unless the statement is a jump that leaves an `acc loop`. */
static const char *as_goto(struct loops *loops, const char *plain) {
  const char *close = text_after(plain, "if(") ? text_find_outside(plain + strlen("if("), ")", true) : NULL;
  const char *action = close && *close ? close + 1 : plain;
  bool exits = text_after(action, "exit"), leaves = false;
  const char *name = text_after(action, exits ? "exit" : "cycle");
  for (size_t depth = loops->open.count; name && !*after_name(name) && depth--;) {
    struct open_loop *loop = &loops->open.items[depth];
    bool is_target = !*name || (loop->name && text_is(name, loop->name));
    leaves |= loop->has_directive && (exits || !is_target);
    if (!is_target)
      continue;
    if (!leaves)
      break;
    unsigned *label = exits ? &loop->exit_label : &loop->cycle_label;
    *label = *label ? *label : new_label(loops);
    return text_format("%s goto %u", between(plain, action), *label);
  }
  return NULL;
}

static struct open_loop *innermost(const struct loops *loops) {
  return loops->open.count ? &loops->open.items[loops->open.count - 1] : NULL;
}

static void close_loop(struct loops *loops, struct codes *out) {
  struct open_loop loop = loops->open.items[--loops->open.count];
  for (; loop.extra_loops; loop.extra_loops--)
    add(out, "end do");
  if (loop.exit_label)
    POOL_PUSH(&loops->waiting, (struct code){loop.exit_label, "continue"});
  if (loop.has_block)
    add(&loops->waiting, "end block");
}

bool loops_add_statement(struct loops *loops, struct code statement, struct codes *out) {
  const char *plain = code_plain(statement.text), *jump = as_goto(loops, plain);
  size_t first = out->count;
  struct header header;
  if (read_header(plain, &header)) {
    bool changes = open_loop(loops, &header, out);
    if (changes)
      out->items[first].label = statement.label;
    else
      POOL_PUSH(out, statement);
    return changes;
  }
  loops->promised = 0;
  const struct open_loop *loop = innermost(loops);
  bool ends = loop && (loop->last_label ? loop->last_label == statement.label
                                        : text_after(plain, "enddo") && !*after_name(plain));
  if (ends && loop->cycle_label)
    POOL_PUSH(out, (struct code){loop->cycle_label, "continue"});
  POOL_PUSH(out, (struct code){statement.label, jump ? jump : statement.text});
  for (; ends; ends = statement.label && innermost(loops) && innermost(loops)->last_label == statement.label)
    close_loop(loops, out);
  return jump || out->count > first + 1;
}

const char *loops_add_directive(struct loops *loops, const char *text, const char *next, struct codes *out) {
  struct directive directive;
  struct header header;
  if (!directive_parse(text, true, &directive) || directive_is(&directive, "end") ||
      !(directive_is(&directive, "loop") || directive_find(&directive, "loop")))
    return text;
  const struct clause *depth = directive_find(&directive, "collapse tile");
  loops->promised = 1;
  if (depth && depth->arguments)
    loops->promised = clause_is(depth, "tile") ? text_split_outside(depth->arguments, ',', true).count
                                               : strtoul(depth->arguments, NULL, 10);
  loops->promised += !loops->promised;
  if (!read_header(code_plain(next), &header))
    return text;
  if (header.is_endless && directive_is(&directive, "loop")) {
    loops->promised = 0;
    return "";
  }
  if (!header.is_concurrent)
    return text;
  if (!depth)
    directive_add(&directive, "collapse", text_format("%zu", header.ranges.count));
  VECTOR_EACH (const struct clause, specifier, &header.locality.clauses)
    if (clause_is(specifier, "local reduce"))
      directive_add(&directive, clause_is(specifier, "local") ? "private" : "reduction", specifier->arguments);
  loops->has_block = header.type;
  if (header.type)
    declare_indices(&header, out);
  return directive_text(&directive);
}
