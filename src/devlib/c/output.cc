// Standard output. Each call's text stays in one piece.
#include "devlib/library.h"

template <class... Types> INLINE i32 print(const char *format, Types... values) {
  const u64 rest[] = {(u64)values...};
  return machine_print(format, (const char *)rest);
}

FORWARD(i32, printf, (const char *format, const char *rest), machine_print(format, rest))
FORWARD(i32, __printf_chk, (i32, const char *format, const char *rest), machine_print(format, rest))
FORWARD(i32, puts, (const char *text), print("%s\n", text))

EXPORT(i32, putchar, (i32 letter)) {
  print("%c", letter);
  return (u8)letter;
}
