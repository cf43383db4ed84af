// A pointer needs a route unless a clause has set it. The runtime then finds or makes its data, or says in
// launch_facts.absent that there is none, and a guard stops the kernel before it goes that way.
#include "plugin/device/routes.h"

#include "plugin/cxx/library.h"
#include "plugin/device/certainty.h"
#include "plugin/device/pointers.h"
#include "plugin/device/trips.h"

namespace gpuld {

Routing routing;

static bool is_named_by_clause(const Site &site, const Pointer &pointer) {
  auto plain = [](std::string name) {
    for (size_t at; (at = name.find("->")) != std::string::npos;)
      name.replace(at, 2, ".");
    return startswith(name.c_str(), "this.") ? name.substr(strlen("this.")) : name;
  };
  return std::any_of(site.items.begin(), site.items.end(),
                     [&](const Item &item) { return item.is_attachment && plain(item.name) == pointer.name; });
}

static bool may_be_absent(const Site &site, const Pointer &pointer) {
  if (pointer.variable)
    return pointer.parent >= 0 &&
           (pointer.is_member || !flag_openacc || !lang_hooks.decls.omp_allocatable_p(pointer.variable));
  const Item &item = site.items[pointer.item];
  if (pointer.parent < 0)
    return item.may_be_absent;
  bool is_in_class = pointer.place && any_node(pointer.place, is_class_data);
  return pointer.is_member || is_in_class || pointer.spot.stride || !item.is_set_by_clause;
}

static tree field_after(tree field) {
  do
    field = DECL_CHAIN(field);
  while (field && TREE_CODE(field) != FIELD_DECL);
  return field;
}

static void describe_extent(const Pointer &pointer, Route &route) {
  tree place = pointer.place, type = place ? TREE_TYPE(place) : NULL_TREE;
  if (!place || !POINTER_TYPE_P(type))
    return;
  tree holder = TREE_CODE(place) == COMPONENT_REF ? TREE_OPERAND(place, 0) : NULL_TREE;
  tree next = holder ? field_after(TREE_OPERAND(place, 1)) : NULL_TREE;
  int64_t size = int_size_in_bytes(TREE_TYPE(type));
  bool is_whole = TREE_CODE(type) == REFERENCE_TYPE || (lang_GNU_Fortran() && !is_class_data(place));
  if (holder && is_descriptor(holder)) {
    route.extent = EXTENT_DESCRIPTOR, route.size = int_size_in_bytes(TREE_TYPE(holder));
    route.flags |= lang_hooks.decls.omp_allocatable_p(create_tmp_var_raw(TREE_TYPE(holder))) ? ROUTE_OWNS : 0;
  } else if (is_field(place, "_M_start") && next && id_equal(DECL_NAME(next), "_M_finish")) {
    route.extent = EXTENT_END, route.flags |= ROUTE_OWNS;
  } else if (is_field(place, "_M_ptr") && next && id_equal(DECL_NAME(next), "_M_extent") && size > 0 &&
             int_size_in_bytes(TREE_TYPE(next)) == SLOT_SIZE) {
    route.extent = EXTENT_COUNT, route.size = size, route.flags |= ROUTE_OWNS;
  } else if (size > 0 && ((pointer.reach > 0 && pointer.reach <= size) ||
                          (is_whole && (!is_number(TREE_TYPE(type)) || (holder && is_closure(TREE_TYPE(holder))))))) {
    route.extent = EXTENT_FIXED, route.size = size;
    route.flags |= TREE_CODE(type) == REFERENCE_TYPE || (lang_GNU_Fortran() && !pointer.is_member) ? ROUTE_OWNS : 0;
  }
}

static Route describe(const Site &site, const Pointer &pointer, bool is_doubtful) {
  Route route = {pointer.name,
                 pointer.item,
                 -1,
                 0,
                 EXTENT_UNKNOWN,
                 pointer.spot.offset,
                 pointer.spot.stride,
                 pointer.spot.count,
                 0,
                 pointer.variable && pointer.parent < 0 ? keep(pointer.variable) : NULL_TREE};
  if (pointer.is_replaced)
    route.flags = ROUTE_REPLACED;
  else if (pointer.is_followed && may_be_absent(site, pointer))
    route.flags = ROUTE_FOLLOWED;
  if (route.flags == ROUTE_FOLLOWED && !is_doubtful && pointer.is_certain)
    route.flags |= ROUTE_CERTAIN;
  route.flags |= pointer.is_written_through ? ROUTE_WRITES : 0;
  route.flags |= pointer.may_go_back ? ROUTE_GOES_BACK : 0;
  if (pointer.parent >= 0)
    describe_extent(pointer, route);
  return route;
}

static std::string message_of(const Route &route) {
  const char *name = route.name.c_str();
  char *text = xasprintf(ABSENT_ROUTE_MESSAGE "\n  fix        " ABSENT_ROUTE_FIX, name, name,
                         route.extent == EXTENT_UNKNOWN ? "[0:n]" : "");
  std::string message = text;
  free(text);
  return message;
}

namespace {

class Router {
public:
  Router(const Code &code, Site &routed, const std::vector<Pointer> &traced)
      : site(routed), pointers(traced), certainty(code), has_counts(code.kernel && !may_lack_counts(site.trip)) {}

  // Each route is followed by those beyond it.
  void add_beyond(int parent, bool is_doubtful) {
    size_t first = site.routes.size();
    int before = parent < 0 ? -1 : static_cast<int>(first) - 1;
    for (size_t index = 0; index < pointers.size(); index++)
      if (pointers[index].parent == parent)
        add(static_cast<int>(index), before, is_doubtful);
    // The end of a range is only compared with its start, and must move with it.
    for (size_t index = 0; parent >= 0 && site.routes.size() > first && index < pointers.size(); index++) {
      const Pointer &pointer = pointers[index];
      if (pointer.parent == parent && pointer.is_loaded && !pointer.is_followed && !pointer.is_replaced &&
          pointer.place && POINTER_TYPE_P(TREE_TYPE(pointer.place))) {
        site.routes.push_back(describe(site, pointer, is_doubtful));
        site.routes.back().parent = before, site.routes.back().flags |= ROUTE_COMPARED;
      }
    }
  }

  // A guard covers the blocks that it dominates.
  void place_guards() const {
    for (const auto &entry : guards) {
      std::set<size_t> numbers = entry.second;
      for (basic_block block = entry.first; (block = certainty.dominator_of(block));)
        for (size_t number : guards.count(block) ? guards.at(block) : std::set<size_t>())
          numbers.erase(number);
      for (size_t number : numbers)
        routing.guards[entry.first][number] = message_of(site.routes[number]);
    }
  }

private:
  Site &site;
  const std::vector<Pointer> &pointers;
  Certainty certainty;
  bool has_counts;
  std::map<basic_block, std::set<size_t>> guards;

  void add(int index, int parent, bool is_doubtful) {
    const Pointer &pointer = pointers[index];
    size_t number = site.routes.size();
    site.routes.push_back(describe(site, pointer, is_doubtful));
    site.routes[number].parent = parent;
    if (!pointer.is_replaced && pointer.is_followed)
      add_beyond(index, is_doubtful || pointer.is_lent);
    uint32_t flags = site.routes[number].flags;
    bool is_own = flags & ROUTE_FOLLOWED && !is_named_by_clause(site, pointer);
    if (!is_own && site.routes.size() == number + 1 && !(flags & ROUTE_REPLACED && pointer.place == NULL_TREE))
      site.routes.pop_back();
    else if (is_own && !is_doubtful && number < GUARDED_ROUTES && !(flags & ROUTE_CERTAIN && has_counts))
      for (gimple *follower : pointer.followers)
        guards[gimple_bb(follower)].insert(number);
  }
};

} // namespace

void find_routes(const Code &code, Site &site) {
  Pointers pointers = trace_pointers(code, site);
  Router router(code, site, pointers.all);
  router.add_beyond(-1, false);
  if (!site.routes.empty())
    site.items[0].flags |= ITEM_HAS_ROUTES;
  router.place_guards();
  routing.host_dispatches.insert(pointers.host_dispatches.begin(), pointers.host_dispatches.end());
}

} // namespace gpuld
