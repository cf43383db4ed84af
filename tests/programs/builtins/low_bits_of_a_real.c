// The low bits of a computed real are stored as they are, also where it lies in a packed structure or a variable.
// flags: -acc -O2
#include <stdint.h>
#include <string.h>

enum { N = 64 };

struct __attribute__((packed)) entry {
  char tag;
  double value;
};

static double table[N];
#pragma acc declare create(table)

int main(void) {
  struct entry entries[N];
  uint32_t words[N];
  uint16_t halves[N];
#pragma acc parallel loop copyout(entries, words, halves)
  for (int i = 0; i < N; i++) {
    double wide = i + 0.1;
    float narrow = (float)i + 0.1F;
    memcpy(&words[i], &wide, sizeof words[i]);
    memcpy(&halves[i], &narrow, sizeof halves[i]);
    entries[i].value = table[i] = wide;
  }
#pragma acc update self(table)
  for (int i = 0; i < N; i++) {
    union {
      double real;
      uint32_t low;
    } wide = {i + 0.1};
    union {
      float real;
      uint16_t low;
    } narrow = {(float)i + 0.1F};
    if (words[i] != wide.low || halves[i] != narrow.low || entries[i].value != wide.real || table[i] != wide.real)
      return 1;
  }
  return 0;
}
