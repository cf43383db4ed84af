/* The driver's vprintf: the arguments lie one after another, each at its natural alignment. */
#include "base/buffer.h"
#include "device/checked/accesses.h"
#include "device/checked/threads.h"

enum { LONGEST_DIRECTIVE = 48 };

/* Static, so that a report in the middle of a call loses nothing. */
static struct buffer output;

static uint64_t take(const char **rest, size_t size) {
  *rest = (const char *)round_up((uintptr_t)*rest, size) + size;
  return word_read(*rest - size, size);
}

static int checked_length(const char *text, int most) {
  int length = 0;
  for (; length != most; length++) {
    accesses_check_library((char *)text + length, 1, false);
    if (!text[length])
      break;
  }
  return length;
}

static int take_number(const char **format, const char **rest) {
  if (**format == '*') {
    ++*format;
    return (int)take(rest, sizeof(int));
  }
  int number = 0;
  for (; **format >= '0' && **format <= '9'; ++*format)
    number = number < INT16_MAX ? number * 10 + (**format - '0') : number;
  return number;
}

/* `format` is just past the `%`. Gives what follows the directive. */
static const char *print_directive(const char *format, const char **rest) {
  const char *flags = format;
  int flag_count = (int)strspn(flags, "-+ #0");
  format += flag_count;
  int width = take_number(&format, rest), precision = -1;
  if (*format == '.') {
    format++;
    precision = take_number(&format, rest);
  }
  const char *length = format;
  format += strspn(format, "hlzjtL");
  char letter = *format, directive[LONGEST_DIRECTIVE];
  bool is_integer = letter && strchr("diouxX", letter), is_long = format > length && *length != 'h';
  snprintf(directive, sizeof directive, "%%%.*s*.*%.*s%c", flag_count < 8 ? flag_count : 8, flags,
           !is_integer ? 0
           : is_long   ? 1
                       : (int)strspn(length, "h"),
           is_long ? "l" : "hh", letter);
  if (is_integer || letter == 'c' || letter == 'p') {
    buffer_printf(&output, directive, width, precision, take(rest, (is_integer && is_long) || letter == 'p' ? 8 : 4));
  } else if (letter && strchr("aAeEfFgG", letter)) {
    uint64_t word = take(rest, sizeof(double));
    double value;
    memcpy(&value, &word, sizeof value);
    buffer_printf(&output, directive, width, precision, value);
  } else if (letter == 's') {
    const char *text = (const char *)take(rest, sizeof text);
    buffer_printf(&output, directive, width, text ? checked_length(text, precision) : -1, text ? text : "(null)");
  } else {
    buffer_printf(&output, "%%%.*s", letter == '%' ? 0 : (int)(format - flags) + (letter != 0), flags);
  }
  return format + (letter != 0);
}

int gpuld_checked_print(const char *format, const char *rest) {
  checked_length(format, -1);
  buffer_truncate(&output, 0);
  int count = 0;
  while (*format) {
    size_t plain = strcspn(format, "%");
    buffer_add(&output, format, plain);
    format += plain;
    if (*format) {
      count += format[1] != '%';
      format = print_directive(format + 1, &rest);
    }
  }
  if (output.failed) {
    buffer_free(&output);
    threads_fail(error_no_memory());
  }
  fwrite(buffer_text(&output), 1, output.size, stdout);
  fflush(stdout);
  return count;
}
