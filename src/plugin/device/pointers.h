// Where each pointer of a kernel or a routine, and of the functions that it calls, comes from.
#ifndef GPULD_PLUGIN_DEVICE_POINTERS_H
#define GPULD_PLUGIN_DEVICE_POINTERS_H

#include "plugin/device/code.h"

namespace gpuld {

// `offset + stride * i` for some `i`, which is below `count` unless that is 0.
struct Spot {
  static constexpr int64_t IRREGULAR = -1;
  int64_t offset = 0, stride = 0, count = 0;

  auto key() const { return std::make_tuple(offset, stride, count); }
};

// A slot of the argument block or a parameter, the address of a declared variable, or a pointer in the memory that
// another leads to.
struct Pointer {
  int parent = -1; // none for a slot
  int item = -1;
  tree variable = NULL_TREE; // under `declare`, in place of an item
  Spot spot;
  std::string name;
  tree place = NULL_TREE; // that some statement reads it from
  bool is_member = false; // it, or a pointer on the way, lies in one of the user's structures

  // What the code does with it.
  bool is_loaded = false, is_followed = false, is_written_through = false, is_certain = false;
  bool may_go_back = false, is_replaced = false;
  bool is_lent = false; // to a function that is not seen, which may replace the pointers that it leads to
  bool is_exposed = false, is_unsettled = false; // as for a route
  bool has_doubtful_use = false;                 // which none of the followers makes for certain
  uint32_t stores = 0;                           // enum store_flag; a routine that has a record tells its own
  location_t used_at = UNKNOWN_LOCATION;
  int64_t reach = 0; // the end of the bytes that it is followed to, or IRREGULAR
  std::set<gimple *>
      followers; // the statements of the kernel, and of its `parallel` bodies, that cannot run without following it
};

// The makings of a struct loan_record.
struct Lending {
  tree routine;
  int pointer, parameter, inside;
  uint32_t flags;
  Spot spot;
  std::string name;
};

struct Pointers {
  bool is_complete = false;
  uint32_t exposure = 0; // enum journey_flag
  std::vector<Lending> lendings;
  std::vector<Pointer> all; // each after its parent
  std::map<gimple *, std::string> host_dispatches;
};

// A routine has no site.
Pointers trace_pointers(const Code &code, const Site *site);

} // namespace gpuld

#endif
