// What the files of the device library share.
//
// The library is one unit of ordinary C++, with no system header. Each object links what it uses of it as bitcode, so a
// variable here would be that object's own: the library keeps no state but the machine's. A function's types are those
// of the C ABI, and a variadic one takes a pointer to the rest of its arguments, each at its natural alignment.
//
// The machine's header supplies:
//
//     LIBRARY_SYMBOL("name")             after a declarator: the name by which printed code calls it
//     char *machine_allocate(u64)        null when the heap is full; aligned to 16
//     void machine_free(char *)
//     void machine_note_refusal(u64)     an allocation of that size has been given up
//     i32 machine_print(format, rest)    as vprintf, in one piece
//     char *machine_begin_failure()      FAILURE_MESSAGE_SIZE bytes; it returns only to the first thread that fails
//     machine_end_failure()              ends the kernel, with the message that is now in those bytes
//     void machine_pause()               lets other threads run, for about MACHINE_PAUSE_NANOSECONDS
//     heap_watch *machine_heap_watch()   one for all threads
//     void machine_lock(), machine_unlock()
//     void machine_sleep(nanoseconds), u64 machine_nanoseconds()
//     void machine_gather_warp()         has a whole warp run together from here, for speed alone
//     named_lock *machine_named_locks(); i32 machine_device_number(), machine_device_count()
//
// C's real math is the machine's too: libdevice.cc on a GPU, and libm.cc on the `checked` device.
#pragma once

#include "format/failure.h"
#include "format/launch.h"

#include "devlib/prelude/types.h"

#ifdef __NVPTX__
#include "devlib/prelude/nvptx.h"
#else
#include "devlib/prelude/checked.h"
#endif

#undef INLINE
#define INLINE static inline __attribute__((always_inline))
// For what seldom runs, and is better small than fast.
#define COLD __attribute__((noinline, minsize))
#define NO_RETURN __attribute__((noreturn))

#include "devlib/prelude/arithmetic.h"
#include "devlib/prelude/atomics.h"

#ifdef __NVPTX__
#include "devlib/machine/nvptx.h"
#else
#include "devlib/machine/checked.h"
#endif

// Nothing is `extern "C"`: clang would take a call of `exp` for its own built-in, which a GPU lacks.
#define DECLARE(Result, name, parameters) Result name parameters LIBRARY_SYMBOL(#name)
#define EXPORT(Result, name, parameters)                                                                               \
  DECLARE(Result, name, parameters);                                                                                   \
  Result name parameters
// A function that is only another spelling of `value`.
#define FORWARD(Result, name, parameters, value)                                                                       \
  EXPORT(__attribute__((always_inline)) Result, name, parameters) {                                                    \
    return (Result)(value);                                                                                            \
  }

// As in format/failure.h. The format knows %s, %.*s, %c, and %d, %i and %u with or without `l`.
NO_RETURN static void fail_with_list(const char *format, const char *rest);

template <class... Types> NO_RETURN INLINE void fail(const char *format, Types... values) {
  static_assert(((sizeof values == 8) && ...), "pass pointers and 64-bit numbers");
  const u64 rest[] = {(u64)values..., 0};
  fail_with_list(format, (const char *)rest);
}

DECLARE(char *, gpuld_heap_take, (u64 size, const char *what));
DECLARE(void, gpuld_heap_give, (char *block));
DECLARE(char *, memcpy, (char *to, const char *from, u64 size));
DECLARE(char *, memmove, (char *to, const char *from, u64 size));
DECLARE(char *, memset, (char *to, i32 byte, u64 size));
DECLARE(i32, memcmp, (const char *a, const char *b, u64 size));
DECLARE(u64, strlen, (const char *text));
