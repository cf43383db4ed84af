// Ends a kernel with a message: for `assert`, `abort` and `exit`, and for the rest of the library.
#include "devlib/library.h"

// Keeps what fits.
struct Message {
  char *next, *end;

  void add(char letter) {
    if (next < end)
      *next++ = letter;
  }

  void add_number(u64 number) {
    u64 unit = 1;
    while (number / unit >= 10)
      unit *= 10;
    for (; unit; unit /= 10)
      add((char)('0' + number / unit % 10));
  }
};

template <class T> INLINE T next_argument(const char *&rest) {
  rest += -(u64)rest % sizeof(T) + sizeof(T);
  return ((const T *)rest)[-1];
}

static COLD void add_formatted(Message &message, const char *format, const char *rest) {
  for (; *format; format++) {
    if (*format != '%' || !format[1] || *++format == '%') {
      message.add(*format);
      continue;
    }
    u64 limit = ~0UL;
    if (format[0] == '.' && format[1] == '*')
      limit = next_argument<u32>(rest), format += 2;
    bool is_long = false;
    for (; *format == 'l' || *format == 'z'; format++)
      is_long = true;
    if (*format == 's') {
      for (const char *text = next_argument<const char *>(rest); text && limit-- && *text; text++)
        message.add(*text);
    } else if (*format == 'c') {
      message.add((char)next_argument<i32>(rest));
    } else if (*format == 'u') {
      message.add_number(is_long ? next_argument<u64>(rest) : next_argument<u32>(rest));
    } else if (*format == 'd' || *format == 'i') {
      i64 number = is_long ? next_argument<i64>(rest) : next_argument<i32>(rest);
      if (number < 0)
        message.add('-');
      message.add_number(number < 0 ? -(u64)number : (u64)number);
    } else {
      return;
    }
  }
}

INLINE Message begin_message() {
  char *start = machine_begin_failure();
  return {start, start + FAILURE_MESSAGE_SIZE - 1};
}

NO_RETURN INLINE void end_message(Message &message) {
  *message.next = 0;
  machine_end_failure();
}

static COLD void fail_with_list(const char *format, const char *rest) {
  Message message = begin_message();
  add_formatted(message, format, rest);
  end_message(message);
}

// A kernel takes as many registers as the greediest function that it may call, and many may call this one.
EXPORT(COLD NO_RETURN void, gpuld_fail, (const char *text)) {
  Message message = begin_message();
  while (*text)
    message.add(*text++);
  end_message(message);
}

EXPORT(NO_RETURN void, __assert_fail, (const char *condition, const char *file, u32 line, const char *function)) {
  fail("%s:%lu: %s: Assertion `%s' failed", file, (u64)line, function, condition);
}

EXPORT(NO_RETURN void, abort, ()) {
  fail("abort was called");
}

EXPORT(NO_RETURN void, gpuld_trap, ()) {
  fail("__builtin_trap was reached");
}

EXPORT(NO_RETURN void, exit, (i32 status)) {
  fail("exit(%ld) was called", (i64)status);
}

EXPORT(NO_RETURN void, _exit, (i32 status)) {
  exit(status);
}

EXPORT(NO_RETURN void, _Exit, (i32 status)) {
  exit(status);
}
