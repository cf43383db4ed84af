#include "driver/command/architecture.h"

#include "base/view.h"

static const struct architecture architectures[] = {
    {70, 70, 14}, {75, 70, 14}, {80, 70, 14},  {86, 71, 14},  {87, 74, 16},
    {89, 78, 16}, {90, 78, 16}, {100, 86, 20}, {120, 87, 21},
};

bool architecture_parse(const char *text, unsigned *sm) {
  struct view digits = view_of_string(text);
  uint64_t number = 0;
  digits.size -= view_ends_with(digits, "a") || view_ends_with(digits, "f");
  bool valid = view_to_number(digits, &number) && number >= 20 && number < 1000;
  *sm = (unsigned)number;
  return valid;
}

bool architecture_exists(unsigned sm) {
  static const unsigned char all[] = {20, 21, 30, 32, 35, 37, 50, 52,  53,  60,  61,  62,  70, 72,
                                      75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121};
  return sm <= UINT8_MAX && memchr(all, (int)sm, sizeof all);
}

const struct architecture *architecture_for(unsigned sm) {
  size_t i = COUNT_OF(architectures) - 1;
  while (i && architectures[i].sm > sm)
    i--;
  return &architectures[i];
}
