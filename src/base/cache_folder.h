/* The user's folder for what gpuld can make again: linked images, and what is built for another GCC. */
#ifndef GPULD_BASE_CACHE_FOLDER_H
#define GPULD_BASE_CACHE_FOLDER_H

#include "base/buffer.h"

/* Finds the folder and makes it. Fails when there is none, or when another user could write there. */
MUST_CHECK struct error *cache_folder_open(struct buffer *folder);

#endif
