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
    if (marker_of(definition) == MARK_ROOM)
      return {Source::FRAME, {-3, gimple_uid(definition)}, true, {}};
    if (gimple_alloca_call_p(definition) || gimple_call_builtin_p(definition, BUILT_IN_MALLOC))
      return {Source::FRAME, {}, true, {}};
    if (is_load(definition))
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

static std::map<gimple *, unsigned> number_objects(Tracer &tracer, const Code &code,
                                                   const std::set<gimple *> &constants) {
  std::map<std::vector<int64_t>, unsigned> numbers;
  std::map<gimple *, unsigned> objects;
  for (gimple *statement : code.statements) {
    if (!gimple_assign_single_p(statement) || !is_gimple_reg_type(TREE_TYPE(gimple_assign_lhs(statement))))
      continue;
    tree place = is_load(statement) ? gimple_assign_rhs1(statement) : gimple_assign_lhs(statement);
    Source source = is_gimple_reg(place) ? Source() : tracer.of_place(place);
    if (source.is_apart && !source.name.empty() &&
        std::all_of(source.loads.begin(), source.loads.end(), [&](gimple *load) { return constants.count(load); }))
      objects[statement] = numbers.insert({source.name, numbers.size()}).first->second;
  }
  return objects;
}

// A declared variable might be CUDA's `__managed__`. Only a mapping gives Fortran's allocatables their data.
static bool is_contained(const Source &source, bool is_written, std::set<int64_t> &roots) {
  if (source.kind != Source::DEVICE)
    return source.kind != Source::UNKNOWN;
  if (!source.loads.empty())
    return lang_GNU_Fortran() && source.is_apart && source.name[0] < 0;
  if (source.name[0] >= 0)
    roots.insert(source.name[0]);
  return source.name[0] >= 0 || (source.name[0] == -1 && !is_written);
}

static bool is_contained(Tracer &tracer, gimple *statement, std::set<int64_t> &roots) {
  bool all = !gimple_has_volatile_ops(statement) && gimple_code(statement) != GIMPLE_ASM;
  gcall *call = marker_of(statement) ? nullptr : dyn_cast<gcall *>(statement);
  for (unsigned index = 0; index < gimple_num_ops(statement); index++) {
    tree operand = gimple_op(statement, index);
    if (operand && (REFERENCE_CLASS_P(operand) || (VAR_P(operand) && is_global_var(operand))))
      all &= is_contained(tracer.of_place(operand), operand == gimple_get_lhs(statement), roots);
  }
  Summary summary = call ? summary_of(call) : Summary();
  for (unsigned index = 0; index < summary.arguments.size(); index++)
    if (POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, index))))
      all &= is_contained(tracer.of_pointer(gimple_call_arg(call, index)), summary.arguments[index] & WRITES, roots);
  return all && (!summary.others || is_atomic_builtin(call));
}

Sources find_sources(const Code &code, const Site &site) {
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
    if (!is_load(load) || gimple_has_volatile_ops(load))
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
  if (!tuning.constant_loads || !std::includes(constants.begin(), constants.end(), needed.begin(), needed.end()))
    return {arguments, {}, false, {}};
  arguments.insert(constants.begin(), constants.end());
  Sources sources = {arguments, number_objects(tracer, code, constants), false, {}};
  sources.is_contained = std::all_of(code.statements.begin(), code.statements.end(),
                                     [&](gimple *statement) { return is_contained(tracer, statement, sources.roots); });
  return sources;
}

} // namespace gpuld
