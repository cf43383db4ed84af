/* What the checked device says when it finds a fault. Unless it is given another, each is about the running thread. */
#ifndef GPULD_DEVICE_CHECKED_REPORTS_H
#define GPULD_DEVICE_CHECKED_REPORTS_H

#include "device/checked/races.h"

/* `region` is the one around the address, or null. */
struct error *report_bad_address(const struct region *region, uintptr_t address, uint64_t size, struct access access);
struct error *report_misaligned(uintptr_t address, uint64_t size, uint64_t alignment, struct access access);
struct error *report_outside_variable(int64_t offset, uint64_t size, uint64_t limit, const char *place);
struct error *report_bad_call(uintptr_t address);

struct error *report_race(uintptr_t address, struct access earlier, struct access later);
struct error *report_changed_constant(uintptr_t address, struct access read, struct access write);

/* For a block whose threads have all ended or wait. */
struct error *report_deadlock(const struct block *block);
struct error *report_other_barrier(const struct thread *waiting, enum meeting_kind kind);

/* Any other fault, with the line of the latest call, or of the latest access. */
struct error *report_with_caller(struct error *error);
struct error *report_fault(const char *format, ...) PRINTF_LIKE(1);
struct error *report_signal(const char *what);

#endif
