/* The syntax of Fortran's loops that gfortran refuses:
 *
 *     do concurrent (integer :: i = 1:n)     a block declares the index
 *     do concurrent (...) local(t)           hints start the body (format/hints.h)
 *     `acc loop` before `do concurrent`      a nest of plain loops, which the directive collapses
 *     `acc loop` before `do while`           nothing
 *     `exit` or `cycle` out of an `acc loop` a `goto` */
#ifndef GPULD_DRIVER_PREPASS_FORTRAN_LOOPS_H
#define GPULD_DRIVER_PREPASS_FORTRAN_LOOPS_H

#include "tool/pool.h"

struct code {
  unsigned label; /* or 0 */
  const char *text;
};

struct codes {
  struct code *items;
  size_t count, capacity;
};

struct open_loop {
  const char *name;
  unsigned last_label; /* of the statement that ends it, or 0 */
  bool has_directive, has_block;
  size_t extra_loops;
  unsigned exit_label, cycle_label; /* 0 until they are used */
};

struct loops {
  VECTOR(struct open_loop) open;
  size_t promised; /* how many loops the last directive still waits for */
  bool has_block;  /* that is already open for the next loop */
  /* For after the loop that has just ended, and after the `end` directives that must follow it at once. */
  struct codes waiting;
  struct view text; /* of the file, in which new labels must not appear */
  unsigned labels_used;
};

/* In lower case and without blanks, but for its strings. */
const char *code_plain(const char *text);

/* Adds the statement to `out`, or what stands in for it, and returns whether that differs. */
bool loops_add_statement(struct loops *loops, struct code statement, struct codes *out);
/* For any OpenACC directive, and the statement that follows it. Returns its new text, which may be empty; `out` must
 * come before it. */
const char *loops_add_directive(struct loops *loops, const char *text, const char *next, struct codes *out);

#endif
