/* The loops that GCC refuses under `acc loop`.
 *
 *     for (T x : range)         counts the range's elements, which it reaches by their numbers
 *     for (...; i != n; i++)    tests `i < n`, with a hint that restores the meaning
 *     any other, if in order    loses its directive, or stands in a loop of one iteration that has it
 */
#include "driver/prepass/rewrite.h"

#include "format/hints.h"

#define COMPARISONS "< <= > >= !="
#define LOOP_CLAUSES "loop gang worker vector seq independent auto collapse tile private"

static const char unequal_prologue[] = "extern void " HINT_UNEQUAL "(void);";

/* The second argument chooses among the ways to find a range's ends. */
#define RANGE_END(end, of_array)                                                                                       \
  "template <class T, unsigned long N> inline T *__gpuld_range_" end "(T (&r)[N], int) { return " of_array "; }"       \
  "template <class R> inline auto __gpuld_range_" end "(R &r, int) -> decltype(r." end "()) { return r." end "(); }"   \
  "template <class R> inline auto __gpuld_range_" end "(R &r, long) -> decltype(" end "(r)) { return " end "(r); }"

static const char range_prologue[] = RANGE_END("begin", "r") RANGE_END("end", "r + N") /* */
    "template <class I, class E> inline auto __gpuld_count(I first, E end, int) -> decltype(long(end - first)) {"
    "  return long(end - first); }"
    "template <class I, class E> inline long __gpuld_count(I, E, long) {"
    "  static_assert(!sizeof(I), \"a parallel loop needs a range with random access; add seq to run it in order\");"
    "  return 0; }";

/* The parts of a `for` lie between these. A range has `colon`, and may have `first_stop`. */
struct head {
  struct token *open, *first_stop, *second_stop, *colon, *close;
};

static bool read_head(struct token *loop, struct head *head) {
  if (!token_is(loop, "for") || loop[1].partner <= 0)
    return false;
  head->open = loop + 1;
  head->close = head->open + head->open->partner;
  head->first_stop = tokens_find(head->open + 1, head->close, ";");
  head->second_stop = tokens_find(head->first_stop + 1, head->close, ";");
  struct token *start = head->first_stop < head->close ? head->first_stop : head->open;
  head->colon = head->second_stop < head->close ? head->close : tokens_find(start + 1, head->close, ":");
  return head->second_stop < head->close || head->colon < head->close;
}

/* A comma in a template's arguments separates nothing. */
static bool has_comma(struct token *first, struct token *end) {
  while (first < end && !token_is(first, ","))
    first = token_is(first, "<") ? token_skip_angles(first) : token_skip(first);
  return first < end;
}

/* The one variable that the third part changes, or null. */
static struct token *index_of(const struct head *head) {
  struct token *step = head->second_stop + 1, *end = head->close;
  if (token_is(step, "(") && token_skip(step) == end)
    step++, end--;
  if (step >= end || has_comma(step, end))
    return NULL;
  if (token_is(step, "++ --"))
    return step + 2 == end ? step + 1 : NULL;
  return token_is(step + 1, "++ -- += -=") || (token_is(step + 1, "=") && tokens_find(step, end, "+ -") < end) ? step
                                                                                                               : NULL;
}

static bool counts_down(const struct head *head) {
  return tokens_find(head->second_stop + 1, head->close, "-- -= -") < head->close;
}

/* The operator of `index < limit` or `limit > index`, or null. */
static struct token *test_of(const struct head *head, const struct token *index) {
  struct token *first = head->first_stop + 1, *end = head->second_stop;
  if (tokens_find(first, end, "&& || ?") < end || first + 2 >= end)
    return NULL;
  if (view_equal(first->source, index->source) && token_is(first + 1, COMPARISONS))
    return first + 1;
  return view_equal(end[-1].source, index->source) && token_is(end - 2, COMPARISONS) ? end - 2 : NULL;
}

static bool is_counted(struct token *loop) {
  struct head head;
  struct token *index = read_head(loop, &head) && head.colon == head.close ? index_of(&head) : NULL;
  struct token *test = index ? test_of(&head, index) : NULL;
  if (!test || token_is(test, "!=") || has_comma(head.open + 1, head.first_stop) ||
      !rewrite_assigns(head.open, head.first_stop, index->source) ||
      tokens_find(head.open + 1, head.first_stop, "float double") < head.first_stop)
    return false;
  struct token *last = token_end_of_statement(loop);
  for (struct token *token = head.first_stop; token < head.close; token++)
    if (token->kind == TOKEN_WORD && rewrite_assigns(head.close, last, token->source))
      return false;
  for (struct token *token = head.close, *inner_end = token; token < last; token++) {
    if (token > inner_end && token_is(token, "for while do switch"))
      inner_end = token_end_of_statement(token);
    if (token_is(token, token > inner_end ? "break return goto" : "return goto"))
      return false;
  }
  return true;
}

static bool is_in_order(const struct directive *directive) {
  if (directive_find(directive, "device_type dtype"))
    return false;
  return directive_is(directive, "serial") || directive_find(directive, "seq auto") ||
         (directive_is(directive, "kernels") && !directive_find(directive, "independent gang worker vector"));
}

static void run_in_order(struct rewriter *rewriter, struct token *token, struct directive *directive,
                         struct token *loop) {
  if (directive_is(directive, "loop") && !directive_find(directive, "private reduction")) {
    token_replace(token, "");
    return;
  }
  for (struct clause *clause;
       (clause = directive_find(directive, "collapse tile auto independent gang worker vector"));)
    directive_remove(directive, clause);
  if (!directive_find(directive, "seq"))
    directive_add(directive, "seq", NULL);
  token_set_directive(token, directive);
  const char *once = rewrite_new_name(rewriter, "once");
  token_add_before(loop, text_format("for (int %s = 0; %s < 1; %s++)", once, once, once));
}

static void order_test(struct rewriter *rewriter, const struct head *head, struct token *test, bool index_is_first) {
  token_replace(test, counts_down(head) == index_is_first ? ">" : "<");
  token_add_before(index_is_first ? test + 1 : head->first_stop + 1, "(" HINT_UNEQUAL "(),");
  token_add_after(index_is_first ? head->second_stop - 1 : test - 1, ")");
  rewrite_need(rewriter, unequal_prologue);
}

/* Adds to the statements that go before the directive, and to those that start the innermost body. */
static void count_range(struct rewriter *rewriter, const struct head *head, struct words *before, struct words *start) {
  const char *range = rewrite_new_name(rewriter, "range"), *count = rewrite_new_name(rewriter, "count"),
             *at = rewrite_new_name(rewriter, "at");
  struct token *element = (head->first_stop < head->close ? head->first_stop : head->open) + 1;
  POOL_PUSH(
      before,
      text_format(
          "%s auto &&%s = %s; long %s = ::__gpuld_count(::__gpuld_range_begin(%s, 0), ::__gpuld_range_end(%s, 0), 0);",
          tokens_text(head->open + 1, element), range, tokens_text(head->colon + 1, head->close), count, range, range));
  POOL_PUSH(start,
            text_format("%s = *(::__gpuld_range_begin(%s, 0) + %s);", tokens_text(element, head->colon), range, at));
  tokens_replace(head->open + 1, head->close, text_format("long %s = 0; %s < %s; %s++", at, at, count, at));
  rewrite_need(rewriter, range_prologue);
}

/* Leaves a combined directive as its `loop`, and gives the text of its construct. */
static const char *split_off_construct(struct token *token, struct directive *directive) {
  struct directive construct = {0};
  bool is_kernels = directive_is(directive, "kernels");
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause_is(clause, LOOP_CLAUSES) && !(is_kernels && clause_is(clause, "reduction")))
      directive_add(&construct, clause->name, clause->arguments);
    if (!clause_is(clause, LOOP_CLAUSES " reduction device_type dtype"))
      directive_remove(directive, clause);
  }
  token_set_directive(token, directive);
  return text_format("#pragma acc %s\n", directive_text(&construct));
}

static long depth_of(const struct directive *directive) {
  const struct clause *clause = directive_find(directive, "collapse tile");
  if (!clause || !clause->arguments)
    return 1;
  return clause_is(clause, "tile") ? (long)text_split_outside(clause->arguments, ',', false).count
                                   : strtol(clause->arguments, NULL, 10);
}

static struct token *next_loop(struct token *token, bool is_inner) {
  for (; token->kind == TOKEN_DIRECTIVE || (is_inner && token_is(token, "{")); token++)
    if (is_inner && token_pragma(token, "GCC"))
      token_replace(token, "");
  return token;
}

static struct error *refuse_uncounted(void) {
  return error_note(error_new(ERROR_UNSUPPORTED, "the iterations of this loop cannot be counted before it starts"),
                    "fix",
                    "write `for (i = first; i < end; i += step)` with one index, or add `seq` to run it in order");
}

struct error *rewrite_loop(struct rewriter *rewriter, struct token *token) {
  struct directive directive;
  struct token *outer = next_loop(token, false), *loop = outer, *body = NULL;
  if (!token_directive(token, &directive) || !token_is(outer, "for while do"))
    return NULL;
  if (is_in_order(&directive) && !is_counted(outer) &&
      !(directive_is(&directive, "kernels") && token_is(outer, "for") && !directive_find(&directive, "seq") &&
        tokens_find(outer + 2, outer + 1 + outer[1].partner, ": !=") < outer + 1 + outer[1].partner)) {
    run_in_order(rewriter, token, &directive, outer);
    return NULL;
  }
  struct words before = {0}, start = {0};
  for (long level = 0; level == 0 || (level < depth_of(&directive) && token_is(loop, "for")); level++) {
    struct head head;
    if (!read_head(loop, &head))
      return refuse_uncounted();
    struct token *index = head.colon == head.close ? index_of(&head) : NULL,
                 *test = index ? test_of(&head, index) : NULL;
    if (head.colon < head.close && rewriter->source->cxx)
      count_range(rewriter, &head, &before, &start);
    else if (!index || head.first_stop + 1 == head.second_stop || head.open + 1 == head.first_stop ||
             tokens_find(head.first_stop, head.second_stop, "&& ||") < head.second_stop)
      return refuse_uncounted();
    else if (test && token_is(test, "!="))
      order_test(rewriter, &head, test, test == head.first_stop + 2 && view_equal(test[-1].source, index->source));
    body = head.close + 1;
    loop = level + 1 < depth_of(&directive) ? next_loop(body, true) : loop;
  }
  if (!before.count)
    return NULL;
  const char *construct = directive_is(&directive, "loop") ? "" : split_off_construct(token, &directive);
  token_add_before(token, text_format("%s{ %s", construct, words_join(&before, " ")));
  token_add_after(token_end_of_statement(outer), "}");
  token_add_after(body - 1, text_format("{ %s", words_join(&start, " ")));
  token_add_after(token_end_of_statement(body), "}");
  return NULL;
}
