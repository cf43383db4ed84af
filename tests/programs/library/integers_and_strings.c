// __int128, GCC's built-ins on bits, string.h, ctype.h and the heap give the host's results.
// flags: -acc -O2
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POINTS = 128, RESULTS = 48 };

#pragma acc routine seq
static __int128 *of_numbers(int i, __int128 *out) {
  unsigned __int128 u = ((unsigned __int128)0x9e3779b97f4a7c15 << 64 | 0xf39cc0605cedc835) >> i;
  __int128 a = (__int128)(i % 2 ? -u : u), b = (a >> (i * 7 % 100) | 2) * (i % 3 ? 1 : -1);
  *out++ = a / b, *out++ = a % b, *out++ = (__int128)(u / (unsigned __int128)b), *out++ = (__int128)(u % 1000003);
  *out++ = (__int128)((double)a / 3), *out++ = (__int128)((float)a / 4),
  *out++ = (__int128)(unsigned __int128)(double)u;
  long word = (long)a | 1L << i % 64;
  *out++ = __builtin_clzl(word), *out++ = __builtin_ctzl(word), *out++ = __builtin_popcountl(word);
  *out++ = __builtin_parity((unsigned)word), *out++ = __builtin_ffs(i), *out++ = __builtin_clrsbl(word);
  *out++ = __builtin_bswap64(word), *out++ = __builtin_bswap16((unsigned short)word);
  *out++ = div(i - 50, 7).rem, *out++ = ldiv(word, 9).quot, *out++ = labs(word / 2);
  return out;
}

#pragma acc routine seq
static void compute(int i, __int128 *out) {
  out = of_numbers(i, out);
  *out++ = !isalpha(i) + 2 * !isdigit(i) + 4 * !isspace(i) + 8 * !ispunct(i) + 16 * !isxdigit(i) + 32 * !iscntrl(i);
  *out++ = !(isalnum)(i) + 2 * !(isprint)(i) + 4 * !(isgraph)(i) + 8 * !(isupper)(i) + 16 * !(isblank)(i);
  *out++ = toupper(i), *out++ = tolower(i);
  const char *part = "the quick brown fox" + i % 17;
  char *text = calloc(24, 1);
  strncpy(text, part, 9);
  text = realloc(text, 64);
  strcat(text, part);
  memmove(text + i % 5, text + 2, (size_t)i % 9);
  memset(text + 40, i, (size_t)i % 20);
  *out++ = strlen(text), *out++ = strspn(text, "the "), *out++ = strcspn(text, "oq");
  *out++ = (strcmp(text, part) > 0) + 2 * (strncmp(text, part, 3) == 0) + 4 * (memcmp(text, part, 2) < 0);
  *out++ = strchr(text, 'x') - text, *out++ = strrchr(text, 'x') - text, *out++ = strstr(text, "ox") - text;
  *out++ = memchr(text + 40, i, (size_t)i % 20) != NULL;
  free(text);
}

int main(void) {
  static __int128 want[POINTS][RESULTS], got[POINTS][RESULTS];
#pragma acc parallel loop copy(got)
  for (int i = 0; i < POINTS; i++)
    compute(i, got[i]);
  int wrong = 0;
  for (int i = 0; i < POINTS; i++) {
    compute(i, want[i]);
    for (int f = 0; f < RESULTS; f++)
      if (got[i][f] != want[i][f])
        wrong += 0 < printf("result %d for %d differs\n", f, i);
  }
  return wrong != 0;
}
