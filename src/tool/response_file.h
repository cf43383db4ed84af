/* GCC's `@FILE` arguments: words separated by white space, with quotes and backslashes as in a shell. */
#ifndef GPULD_TOOL_RESPONSE_FILE_H
#define GPULD_TOOL_RESPONSE_FILE_H

#include "tool/pool.h"

/* Adds the word, or for `@FILE` the words in that file. As in GCC, it stays a word when there is no such file. */
MUST_CHECK struct error *response_file_expand(const char *word, struct words *words);
/* The word as a response file, or a shell, would need it. */
const char *response_file_quote(const char *word);

#endif
