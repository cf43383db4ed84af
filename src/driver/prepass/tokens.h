/* Preprocessed C or C++ as a list of tokens that can be edited. A directive is one token, and line markers are none.
 *
 * Edits leave every line of the source its number. A newline in an edit starts a line that has the same number. */
#ifndef GPULD_DRIVER_PREPASS_TOKENS_H
#define GPULD_DRIVER_PREPASS_TOKENS_H

#include "driver/prepass/directive.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_LITERAL, TOKEN_SIGN, TOKEN_DIRECTIVE };

struct token {
  struct view source;
  enum token_kind kind;
  int partner; /* how far off a bracket's other half is, or 0 */
  struct edit *edit;
};

/* A TOKEN_END stands before `first` and after the last one. */
struct tokens {
  struct view text;
  const char *name;
  struct token *first;
};

struct tokens tokens_read(struct view text, const char *name);
/* Gives `tokens->text` itself if there are no edits. */
struct view tokens_write(const struct tokens *tokens);
/* Puts the token's file and line before an error's message. */
MUST_CHECK struct error *tokens_blame(const struct tokens *tokens, const struct token *token, struct error *error);

/* By the source's spelling. `spellings` are separated by spaces. */
bool token_is(const struct token *token, const char *spellings);
/* With its edits, as are those from `first` up to `end`. */
const char *token_text(const struct token *token);
const char *tokens_text(const struct token *first, const struct token *end);
/* What follows `#pragma SPACE`, or null. */
const char *token_pragma(const struct token *token, const char *space);
bool token_directive(const struct token *token, struct directive *directive);

/* The next token, past all that a bracket encloses. */
struct token *token_skip(struct token *token);
/* The first such token outside brackets, or `end`. */
struct token *tokens_find(struct token *first, struct token *end, const char *spellings);
/* The last token of the statement that starts here. */
struct token *token_end_of_statement(struct token *token);
/* Past the `>` that closes this `<`. */
struct token *token_skip_angles(struct token *token);
/* The brace that the token is inside, or null. */
struct token *token_scope(struct token *token);
/* The first token of the declaration that has this token outside its brackets. */
struct token *token_start_of_declaration(struct token *token);
/* For a `{`: that of a namespace or of `extern "C"`, and that of a class. */
bool token_opens_namespace(struct token *brace);
bool token_opens_class(struct token *brace);

/* What is added later lies closer to the token. */
void token_add_before(struct token *token, const char *text);
void token_add_after(struct token *token, const char *text);
void token_replace(struct token *token, const char *text);
void tokens_replace(struct token *first, struct token *end, const char *text);
void token_set_directive(struct token *token, const struct directive *directive);

#endif
