/* All that the tool prints. Names come from files that anyone may have made, so no byte of theirs reaches a terminal
 * unless it is part of a printable UTF-8 character. */
#ifndef GPULD_CLI_REPORT_OUTPUT_H
#define GPULD_CLI_REPORT_OUTPUT_H

#include "tool/pool.h"

enum exit_status { STATUS_CLEAN, STATUS_FAULT, STATUS_TROUBLE };
enum colour { COLOUR_NONE, COLOUR_RED, COLOUR_YELLOW, COLOUR_GREEN };

/* These write to stdout, with control characters as \xNN. A newline is one too: print_line ends a line. */
void print(enum colour colour, const char *format, ...) PRINTF_LIKE(2);
void print_line(const char *format, ...) PRINTF_LIKE(1);
void print_end(void);
/* An indented label and its text. */
void print_note(const char *label, const char *text);
/* One line on stderr. */
void print_trouble(const char *message);
/* The same with its labelled lines, and frees the error. */
enum exit_status print_error(struct error *error);

/* One JSON document on stdout. `key` is null inside an array. A null string is JSON's null. */
void json_begin(const char *command);
void json_end(void);
void json_object(const char *key);
void json_array(const char *key);
void json_close(void);
void json_string(const char *key, const char *text);
void json_strings(const char *key, const struct words *texts);
void json_number(const char *key, uint64_t number);
void json_boolean(const char *key, bool value);

/* "1 file", "2 files". */
const char *text_count(size_t count, const char *noun);
/* "1.5 MiB". */
const char *text_size(uint64_t bytes);
const char *text_demangled(struct view name);
/* Splits an error's message into its first line and its labelled lines. */
struct words message_lines(const char *message);

#endif
