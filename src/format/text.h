/* The packing of printed text in a manifest. Each way has its own file, so that the runtime holds no compressor. */
#ifndef GPULD_FORMAT_TEXT_H
#define GPULD_FORMAT_TEXT_H

#include "base/buffer.h"

/* Both add to the buffer. */
MUST_CHECK struct error *text_pack(struct view text, struct buffer *packed);
MUST_CHECK struct error *text_unpack(struct view packed, struct buffer *text);

#endif
