/* A thunk lets OpenMP code call a plain function. Outside a `simd` loop all 32 lanes of a warp stand for one OpenMP
 * thread, so the thunk makes the call on lane 0 and hands the result to the rest. Inside one, every lane calls. */
#ifndef GPULD_LINK_THUNK_H
#define GPULD_LINK_THUNK_H

#include "link/library.h"

#define THUNK_SUFFIX "$once"
/* By warp: 0 outside a `simd` loop, and all ones inside. */
#define LANE_MASKS "__nvptx_uni"

/* `function` is the caller's declaration, and `name` and `masks` are names in the image. Unless `whole`, this writes
 * only a prototype. */
void thunk_write(struct buffer *text, const struct symbol *function, struct view name, struct view masks, bool whole);

#endif
