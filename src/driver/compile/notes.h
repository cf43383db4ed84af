/* Reads the plugin's notes (format/notes.h). */
#ifndef GPULD_DRIVER_COMPILE_NOTES_H
#define GPULD_DRIVER_COMPILE_NOTES_H

#include "base/view.h"

bool notes_have_line(struct view notes, const char *wanted);
/* Moves `notes` past the next line of a kind, and gives that line's other fields. */
bool notes_next(struct view *notes, const char *kind, struct view *fields);
bool notes_take_number(struct view *fields, char separator, uint32_t *number);

#endif
