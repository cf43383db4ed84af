// Each pointer is traced back to its source: an argument, a variable, or a pointer in what those lead to. A store
// cannot reach a load if their types differ, or if they have two sources that the language keeps apart, as it does
// variables, `restrict` pointers and Fortran's arrays that are no targets.
//
// Two ways may lead to one structure, so a member is one source wherever it is.
#include "plugin/device/sources.h"

#include "plugin/device/arguments.h"

namespace gpuld {

namespace {

struct Source {
  enum Kind { UNKNOWN, FRAME, BLOCK, DEVICE } kind = UNKNOWN;
  std::vector<int64_t> name;
  bool is_apart = false;
  std::vector<gimple *> loads; // of the pointers on the way
};

struct Store {
  Source source;
  alias_set_type type;
};

class Tracer {
public:
  Tracer(const Code &kernel, const Site &own) : code(kernel), site(own) {}

  Source of_place(tree place) {
    if (tree pointer = pointer_to(place))
      return of_pointer(pointer);
    tree variable = code.variable_at(place);
    if (is_in_frame(variable))
      return {Source::FRAME, {}, true, {}};
    return VAR_P(variable) ? Source{Source::DEVICE, {-1, DECL_UID(variable)}, true, {}} : Source();
  }

  Source of_pointer(tree pointer) {
    if (TREE_CODE(pointer) == ADDR_EXPR)
      return of_place(TREE_OPERAND(pointer, 0));
    if (pointer == DECL_ARGUMENTS(code.function))
      return {Source::BLOCK, {}, true, {}};
    gimple *definition = POINTER_TYPE_P(TREE_TYPE(pointer)) ? code.definition_of(pointer) : nullptr;
    if (!definition || !known.insert({pointer, {}}).second)
      return definition ? known[pointer] : Source();
    Source source = of_definition(definition);
    if (gimple_uid(definition) < gimple_uid(code.start) && TYPE_RESTRICT(TREE_TYPE(pointer)) && DECL_P(pointer) &&
        DECL_NAME(pointer))
      source.is_apart |= code.kernel->trusts_restrict;
    return known[pointer] = source;
  }

private:
  const Code &code;
  const Site &site;
  std::map<tree, Source> known;

  Source of_definition(gimple *definition) {
    if (marker_of(definition) == MARK_ROOM || gimple_alloca_call_p(definition) ||
        gimple_call_builtin_p(definition, BUILT_IN_MALLOC))
      return {Source::FRAME, {}, true, {}};
    if (gimple_assign_load_p(definition))
      return of_load(definition);
    bool is_derived = gimple_assign_single_p(definition) || gimple_assign_cast_p(definition) ||
                      (is_gimple_assign(definition) && gimple_assign_rhs_code(definition) == POINTER_PLUS_EXPR);
    return is_derived ? of_pointer(gimple_assign_rhs1(definition)) : Source();
  }

  // omplower drops the qualifier of a pointer that it passes, and gfortran that of a target's allocatable component.
  bool is_restricted(tree place) const {
    if (TREE_CODE(place) == COMPONENT_REF) {
      tree holder = TREE_OPERAND(place, 0);
      return TYPE_RESTRICT(TREE_TYPE(TREE_OPERAND(place, 1))) ||
             (TREE_CODE(holder) == COMPONENT_REF && is_descriptor(holder) &&
              lang_hooks.decls.omp_allocatable_p(TREE_OPERAND(holder, 1)));
    }
    if (TREE_CODE(place) != MEM_REF || TREE_OPERAND(place, 0) != DECL_ARGUMENTS(code.function))
      return false;
    return std::any_of(site.items.begin(), site.items.end(), [&](const Item &item) {
      return item.is_restricted && item.inline_offset && item.inline_offset == int_cst_value(TREE_OPERAND(place, 1));
    });
  }

  Source of_load(gimple *load) {
    tree place = gimple_assign_rhs1(load);
    Source source = of_place(place);
    if (source.kind == Source::UNKNOWN || source.kind == Source::FRAME)
      return {};
    int slot = loaded_slot(code, load);
    source.is_apart = slot >= 0 ? site.items[slot].is_whole : code.kernel->trusts_restrict && is_restricted(place);
    tree holder =
        TREE_CODE(place) == COMPONENT_REF && is_descriptor(TREE_OPERAND(place, 0)) ? TREE_OPERAND(place, 0) : place;
    poly_int64 offset = 0;
    if (slot < 0 && TREE_CODE(holder) == COMPONENT_REF)
      source.name = {-2, DECL_UID(TREE_OPERAND(holder, 1))};
    else if (tree base = source.kind == Source::BLOCK ? get_addr_base_and_unit_offset(place, &offset) : NULL_TREE)
      source.name = {offset.to_constant() + mem_ref_offset(base).force_shwi().to_constant()};
    else
      source.name.push_back(0);
    if (source.kind != Source::BLOCK)
      source.loads.push_back(load);
    source.kind = Source::DEVICE;
    return source;
  }
};

} // namespace

static void add_stores(Tracer &tracer, gimple *statement, std::vector<Store> &stores) {
  tree target = gimple_get_lhs(statement);
  if (target && !is_gimple_reg(target))
    stores.push_back({tracer.of_place(target), alias_set_of(target)});
  gcall *call = dyn_cast<gcall *>(statement);
  Summary summary = call ? summary_of(call) : Summary();
  if (call && gimple_call_flags(call) & ECF_NORETURN)
    return;
  for (alias_set_type type : summary.written) {
    if (summary.others & WRITES || gimple_call_chain(call))
      stores.push_back({Source(), type});
    for (unsigned index = 0; index < summary.arguments.size(); index++)
      if (summary.arguments[index] & WRITES && POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, index))))
        stores.push_back({tracer.of_pointer(gimple_call_arg(call, index)), type});
  }
}

static bool may_reach(const Store &store, const Source &source, alias_set_type type) {
  return store.source.kind != Source::FRAME && alias_sets_conflict_p(store.type, type) &&
         !(store.source.is_apart && source.is_apart && store.source.name != source.name);
}

std::set<gimple *> find_constant_loads(const Code &code, const Site &site) {
  Tracer tracer(code, site);
  std::vector<Store> all, stores;
  for (gimple *statement : code.statements)
    add_stores(tracer, statement, all);
  std::set<std::tuple<int, std::vector<int64_t>, bool, alias_set_type>> seen;
  for (const Store &store : all)
    if (seen.emplace(store.source.kind, store.source.name, store.source.is_apart, store.type).second)
      stores.push_back(store);

  std::set<gimple *> arguments, constants, needed;
  for (gimple *load : code.statements) {
    if (!gimple_assign_load_p(load) || gimple_has_volatile_ops(load))
      continue;
    Source source = tracer.of_place(gimple_assign_rhs1(load));
    alias_set_type type = alias_set_of(gimple_assign_rhs1(load));
    if (source.kind == Source::BLOCK)
      arguments.insert(load);
    else if (source.kind == Source::DEVICE && std::none_of(stores.begin(), stores.end(), [&](const Store &store) {
               return may_reach(store, source, type);
             }))
      constants.insert(load), needed.insert(source.loads.begin(), source.loads.end());
  }
  // A pointer that the kernel changes has no one source.
  for (const Store &store : all)
    needed.insert(store.source.loads.begin(), store.source.loads.end());
  if (tuning.constant_loads && std::includes(constants.begin(), constants.end(), needed.begin(), needed.end()))
    arguments.insert(constants.begin(), constants.end());
  return arguments;
}

} // namespace gpuld
