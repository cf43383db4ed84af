/* The device image that stock GCC's mkoffload puts in a library, and the host tables that libgomp pairs it with by
 * position. No symbol leads to the image in a stripped file, so it is found by following pointers back from its PTX. */
#ifndef GPULD_CLI_MODEL_GCC_IMAGE_H
#define GPULD_CLI_MODEL_GCC_IMAGE_H

#include "cli/model/binary.h"

struct gcc_image {
  struct view ptx; /* of the user's code */
  struct words kernels;
  size_t variable_count;
};

/* False when the file registers no image for NVIDIA GPUs. */
bool gcc_image_read(const struct binary *binary, struct gcc_image *image);

struct gcc_host_tables {
  struct words regions; /* spelled as in PTX; "" where the file is stripped */
  size_t variable_count;
};

/* False when the file has no section table to find them by. */
bool gcc_host_tables_read(const struct binary *binary, struct gcc_host_tables *tables);

#endif
