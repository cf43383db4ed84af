#include "device/checked/reports.h"

#include <inttypes.h>
#include <stdarg.h>

enum { NULL_PAGE = 4096, TEXT_SIZE = 512 };

/* Short texts are returned by value, so that one call can format several. */
struct text {
  char letters[TEXT_SIZE];
};

PRINTF_LIKE(1) static struct text text_of(const char *format, ...) {
  struct text text;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text.letters, sizeof text.letters, format, arguments);
  va_end(arguments);
  return text;
}

static const char *after(const char *field) {
  return field + strlen(field) + 1;
}

static const char *place_of(struct access access) {
  return (const char *)(uintptr_t)access.place;
}

static const char *name_at(const char *place) {
  return place ? after(after(place)) : "";
}

static struct text line_at(const char *place) {
  return place ? text_of("%s:%s", place, after(place)) : text_of("the start of the kernel");
}

static struct text thread_name(uint32_t block, unsigned rank) {
  return text_of("thread %u of block %" PRIu32, rank, block);
}

static struct error *note_thread(struct error *error, const char *label, const struct thread *thread,
                                 const char *place) {
  return error_note(error, label, "%s, by %s", line_at(place).letters,
                    thread_name(thread->block->number, thread->rank).letters);
}

static struct error *note_access(struct error *error, struct access access) {
  static const char *const labels[] = {
      [ACCESS_READ] = "read",     [ACCESS_CONSTANT_READ] = "read",  [ACCESS_ATOMIC_READ] = "atomic",
      [ACCESS_WRITE] = "written", [ACCESS_ATOMIC_WRITE] = "atomic", [ACCESS_REWRITE] = "written"};
  const char *name = name_at(place_of(access));
  return error_note(error, labels[access.kind], "%s%s, by %s", line_at(place_of(access)).letters,
                    *name ? text_of(" (`%s`)", name).letters : "", thread_name(access.block, access.rank).letters);
}

static struct text region_name(const struct region *region) {
  static const char *const names[] = {
      [REGION_DATA] = "a block of device memory",         [REGION_VARIABLE] = "a static variable",
      [REGION_HEAP] = "a block of the device's heap",     [REGION_SHARED] = "shared memory",
      [REGION_CONSTANTS] = "the device code's constants", [REGION_CODE] = "device code",
      [REGION_LIBRARY] = "the device library's data"};
  return region->name ? text_of("the device copy of `%s`", region->name) : text_of("%s", names[region->kind]);
}

/* The source's name for what an access touches, or else its mapping's. */
static struct text subject(struct access access, uintptr_t address) {
  const struct region *region = region_around(address);
  if (*name_at(place_of(access)))
    return text_of("`%s`", name_at(place_of(access)));
  return region && region->name ? text_of("`%s`", region->name) : text_of("memory");
}

static struct error *note_address(struct error *error, uintptr_t address) {
  const struct region *region = region_around(address);
  if (!region)
    return error_note(error, "address", "%#" PRIxPTR, address);
  return error_note(error, "address", "byte %" PRId64 " of %s, which has %" PRIu64 " bytes",
                    (int64_t)(address - region->begin), region_name(region).letters, region_size(region));
}

struct complaint {
  const char *problem, *fix;
};

static struct complaint complain_of_stranger(uintptr_t address, struct access access) {
  if (address < NULL_PAGE)
    return (struct complaint){"goes through a null pointer", "set the pointer, and put its target in a data clause"};
  if (fiber_holds(&running()->fiber, address) && access.kind == ACCESS_CONSTANT_READ)
    return (struct complaint){"takes a thread's stack for device memory", "this is gpuld's fault: report it"};
  if (fibers_hold(address))
    return (struct complaint){"goes to another thread's stack, where a GPU would silently use this thread's own",
                              "do not hand the address of a private variable to another thread"};
  if (address >> 47)
    return (struct complaint){"goes through a pointer that holds no address",
                              "set the pointer on the device: `create` and `private` do not copy its value"};
  run.host_address = address;
  return (struct complaint){"uses a host address on the device",
                            "put the data in a data clause; for a pointer inside other data, name its target too, as "
                            "in copyin(s, s.p[0:n])"};
}

static struct complaint complain_of_region(const struct region *region, uintptr_t address, uint64_t size,
                                           struct access access) {
  if (region->is_freed)
    return (struct complaint){"uses device memory that has been freed",
                              "keep the data on the device until its last use, or attach the pointer again"};
  if (region->kind == REGION_DATA && region->name && (address < region->begin || address + size > region->end))
    return (struct complaint){"is outside its mapping", "correct the index, or widen the section in the data clause"};
  if (address < region->begin || address + size > region->end)
    return (struct complaint){"is out of bounds", "correct the index, or make the array larger"};
  if (region->kind != REGION_SHARED)
    return (struct complaint){"changes a constant, or uses code as data", "use a variable"};
  if (access.kind == ACCESS_CONSTANT_READ)
    return (struct complaint){"takes shared memory for device memory", "this is gpuld's fault: report it"};
  return (struct complaint){"goes to another block's shared memory, where a GPU would silently use this block's own",
                            "do not hand the address of a private variable to another gang"};
}

struct error *report_bad_address(const struct region *region, uintptr_t address, uint64_t size, struct access access) {
  address &= ~POISON;
  struct complaint complaint =
      region ? complain_of_region(region, address, size, access) : complain_of_stranger(address, access);
  struct error *error =
      error_new(ERROR_DEVICE_FAULT, "an access to %s %s", subject(access, address).letters, complaint.problem);
  return error_note(note_address(note_access(error, access), address), "fix", "%s", complaint.fix);
}

struct error *report_misaligned(uintptr_t address, uint64_t size, uint64_t alignment, struct access access) {
  struct error *error =
      error_new(ERROR_DEVICE_FAULT, "an access to %s is misaligned", subject(access, address).letters);
  note_address(note_access(error, access), address);
  return error_note(error, "fix",
                    "a GPU needs these %" PRIu64 " bytes at a multiple of %" PRIu64 ": align them, or use memcpy", size,
                    alignment);
}

struct error *report_outside_variable(int64_t offset, uint64_t size, uint64_t limit, const char *place) {
  struct error *error = error_new(ERROR_DEVICE_FAULT, "an access to %s is out of bounds",
                                  subject(access_now(ACCESS_READ, place), 0).letters);
  note_thread(error, "used", running(), place);
  error_note(error, "address", "bytes %" PRId64 " to %" PRId64 " of a variable that has %" PRIu64, offset,
             (int64_t)((uint64_t)offset + size - 1), limit);
  return error_note(error, "fix", "correct the index, or make the array larger");
}

struct error *report_bad_call(uintptr_t address) {
  struct error *error = report_fault("a call goes through a pointer that holds %s",
                                     address && !region_around(address) ? "a host address" : "no device function");
  return error_note(note_address(error, address), "fix",
                    "take the function's address in device code, and make objects with virtual functions there");
}

struct error *report_race(uintptr_t address, struct access earlier, struct access later) {
  struct access named = *name_at(place_of(later)) ? later : earlier;
  struct error *error = error_new(ERROR_DEVICE_FAULT, "two threads race on %s", subject(named, address).letters);
  note_address(note_access(note_access(error, earlier), later), address);
  return error_note(
      error, "fix",
      "give each iteration its own (`private`), combine them (`reduction`, `atomic`), or run the loop `seq`");
}

struct error *report_changed_constant(uintptr_t address, struct access read, struct access write) {
  struct error *error = error_new(ERROR_DEVICE_FAULT, "%s changes during a kernel that takes it for constant",
                                  subject(read, address).letters);
  note_address(note_access(note_access(error, read), write), address);
  return error_note(error, "fix",
                    "do not pass one array under two names that may not overlap (`restrict` pointers, or Fortran's "
                    "arguments)");
}

static const char *const meeting_names[] = {
    [MEETING_BARRIER] = "barrier", [MEETING_WARP_BARRIER] = "warp's barrier", [MEETING_SHUFFLE] = "warp's shuffle"};

static struct error *note_waiting(struct error *error, const struct thread *thread, enum meeting_kind kind) {
  const char *here = thread->position.here, *name = name_at(here);
  return error_note(error, "waiting", "%s%s, %s at a %s", line_at(here).letters,
                    *name ? text_of(" (`%s`)", name).letters : "",
                    thread_name(thread->block->number, thread->rank).letters, meeting_names[kind]);
}

static struct error *with_barrier_fix(struct error *error) {
  return error_note(error, "fix",
                    "all threads of a gang must take the same branches outside its worker and vector loops: look for "
                    "a condition that is unset or racy, or a call of a routine from below its level");
}

struct error *report_other_barrier(const struct thread *waiting, enum meeting_kind kind) {
  struct error *error = error_new(ERROR_DEVICE_FAULT, "threads reached different barriers");
  return with_barrier_fix(note_waiting(note_waiting(error, waiting, waiting->awaited->kind), running(), kind));
}

/* A thread that keeps another waiting; if possible, one of its own warp. */
static const struct thread *absentee(const struct thread *waiting) {
  const struct thread *found = NULL, *first = waiting->block->threads;
  for (const struct thread *thread = first; thread < first + run.block_threads; thread++)
    if (thread->awaited != waiting->awaited &&
        (!found || (found->warp != waiting->warp && thread->warp == waiting->warp)))
      found = thread;
  return found;
}

struct error *report_deadlock(const struct block *block) {
  const struct thread *waiting = block->threads;
  while (waiting->has_ended)
    waiting++;
  const struct thread *absent = absentee(waiting);
  struct error *error = error_new(ERROR_DEVICE_FAULT, "threads did not all reach a barrier: %u of %u came",
                                  waiting->awaited->count, waiting->awaited->expected);
  note_waiting(error, waiting, waiting->awaited->kind);
  if (absent && absent->awaited)
    note_waiting(error, absent, absent->awaited->kind);
  else if (absent)
    error_note(error, "ended", "%s, last seen at %s", thread_name(block->number, absent->rank).letters,
               line_at(absent->last_access ? absent->last_access : absent->position.here).letters);
  return with_barrier_fix(error);
}

struct error *report_with_caller(struct error *error) {
  return note_thread(error, "reached", running(), running()->position.here);
}

struct error *report_fault(const char *format, ...) {
  struct text text;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text.letters, sizeof text.letters, format, arguments);
  va_end(arguments);
  return report_with_caller(error_new(ERROR_DEVICE_FAULT, "%s", text.letters));
}

struct error *report_signal(const char *what) {
  const struct thread *thread = running();
  return note_thread(error_new(ERROR_DEVICE_FAULT, "%s", what), "after", thread,
                     thread->last_access ? thread->last_access : thread->position.here);
}
