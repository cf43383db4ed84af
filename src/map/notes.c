/* What a work does under the table's lock is traced after it has left the lock, since a trace runs tools' callbacks. */
#include "map/present.h"

struct note {
  struct note *earlier;
  struct trace trace;
  char name[]; /* a copy, since the mapping may be gone */
};

void work_note(struct work *work, struct trace trace) {
  trace.device = work->table->device;
  trace.queue = work->queue;
  trace.site = work->site;
  trace.routine = work->routine;
  if (work->has_unlocked) {
    trace_note(&trace);
    return;
  }
  const char *name = trace.name ? trace.name : "";
  struct note *note = malloc(sizeof *note + strlen(name) + 1);
  if (!note)
    return;
  struct note **list = trace.event == TRACE_UNMAP ? &work->late_notes : &work->early_notes;
  *note = (struct note){*list, trace};
  note->trace.name = memcpy(note->name, name, strlen(name) + 1);
  *list = note;
}

void notes_report(struct note *newest) {
  struct note *oldest = NULL;
  for (struct note *note; (note = newest); oldest = note) {
    newest = note->earlier;
    note->earlier = oldest;
  }
  for (struct note *note; (note = oldest); free(note)) {
    oldest = note->earlier;
    trace_note(&note->trace);
  }
}
