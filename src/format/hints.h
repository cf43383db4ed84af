/* What the directive pre-pass tells the plugin: parts of a directive that GCC's parsers refuse.
 *
 * Each hint is a call of a function that does not exist, placed just before the directive that it is about. The plugin
 * removes them all. */
#ifndef GPULD_FORMAT_HINTS_H
#define GPULD_FORMAT_HINTS_H

/* (name): the item of this name, without its subscripts, has the `zero:` modifier. */
#define HINT_ZERO "gpuld_hint_zero"
/* (base, first, length, rank): the C or C++ variable `base` stands for a section in `private` or `firstprivate`. */
#define HINT_SECTION "gpuld_hint_section"
/* (): this Fortran data construct, which is empty, lasts until its procedure returns. */
#define HINT_DECLARE "gpuld_hint_declare"

#endif
