/* What an object built with -Mbyteswapio calls in place of libgfortran. A unit's byte order is fixed when it is opened,
 * by `open` or by its first transfer or `endfile`. Each such object holds a copy of this, so that any compiler can link
 * it.
 *
 * The layouts and flags are those that gfortran's code passes to libgfortran.so.5. */
#include <stddef.h>
#include <stdint.h>

enum {
  HAS_STATUS_VARIABLE = 1 << 5,
  OPEN_HAS_FORM = 1 << 11,
  OPEN_HAS_CONVERT = 1 << 17,
  INQUIRE_HAS_OPENED = 1 << 8,
  TRANSFER_IS_TEXT = 1 << 7 | 1 << 12 | 1 << 15, /* list-directed, with a format, or of a namelist */
};

struct statement {
  int32_t flags, unit;
  const char *source;
  int32_t line;
  uint64_t message[2];
  int32_t *status;
};

struct string {
  const char *text;
  size_t length;
};

#define STRING(literal) ((struct string){literal, sizeof(literal) - 1})

struct open {
  struct statement statement;
  uint64_t before_form[7];
  struct string form;
  uint64_t before_convert[10];
  struct string convert;
  uint64_t rest[16];
};

struct inquire {
  struct statement statement;
  int32_t *exists, *is_open;
  uint64_t rest[64];
};

#define LIBGFORTRAN(name, type)                                                                                        \
  __attribute__((visibility("default"))) void real_##name(type) __asm__("_gfortran_st_" #name)

LIBGFORTRAN(open, struct open *);
LIBGFORTRAN(inquire, struct inquire *);
LIBGFORTRAN(read, struct statement *);
LIBGFORTRAN(write, struct statement *);
LIBGFORTRAN(endfile, struct statement *);

__attribute__((weak)) void gpuld_swapped_open(struct open *open);
__attribute__((weak)) void gpuld_swapped_read(struct statement *transfer);
__attribute__((weak)) void gpuld_swapped_write(struct statement *transfer);
__attribute__((weak)) void gpuld_swapped_endfile(struct statement *endfile);

void gpuld_swapped_open(struct open *open) {
  if (!(open->statement.flags & OPEN_HAS_CONVERT))
    open->convert = STRING("swap");
  open->statement.flags |= OPEN_HAS_CONVERT;
  real_open(open);
}

/* If this fails, so does the transfer, which reports it as the user's statement asks. */
static void open_unless_open(const struct statement *transfer) {
  if (transfer->flags & TRANSFER_IS_TEXT || transfer->unit < 0)
    return;
  int32_t status = 0, is_open = 0;
  struct statement common = {.unit = transfer->unit, .source = transfer->source, .status = &status};
  common.flags = HAS_STATUS_VARIABLE | INQUIRE_HAS_OPENED;
  real_inquire(&(struct inquire){common, .is_open = &is_open});
  common.flags = HAS_STATUS_VARIABLE | OPEN_HAS_FORM;
  if (!is_open)
    gpuld_swapped_open(&(struct open){common, .form = STRING("unformatted")});
}

void gpuld_swapped_read(struct statement *transfer) {
  open_unless_open(transfer);
  real_read(transfer);
}

void gpuld_swapped_write(struct statement *transfer) {
  open_unless_open(transfer);
  real_write(transfer);
}

void gpuld_swapped_endfile(struct statement *endfile) {
  open_unless_open(endfile);
  real_endfile(endfile);
}
