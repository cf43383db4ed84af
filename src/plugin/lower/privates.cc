// GCC keeps a private array on each thread's own stack, unless it is a gang loop's and has its address taken. Then what
// the threads of an inner loop write to it is silently lost. And it has no private sections of pointers, or private
// arrays whose size is known only at run time.
//
// All these get a slot in a pool of device memory, which the construct maps with `create`. The pool's size follows from
// the counts of gangs, workers and lanes, so the construct is given those that it does not state.
#include "plugin/lower/privates.h"

#include "plugin/analysis/elements.h"
#include "plugin/data/declared.h"
#include "plugin/loops.h"
#include "plugin/model/hints.h"

namespace gpuld {

enum : HOST_WIDE_INT {
  POOL_BUDGET = 256 << 20,
  GANG_LIMIT = 4096,
  WORKERS = 4,
  WARP_SIZE = 32,
  SLOT_ALIGNMENT = 16,
  SHARED_MEMORY_LIMIT = 16 << 10,
};

namespace {

struct Private {
  tree variable;
  tree *scope; // the code that sees one copy
  bool per_gang;
  bool initialised; // firstprivate
  Section section;  // nulls for a whole array
  tree size;        // of a slot, once the host has worked it out
};

struct Region {
  tree function, construct;
  std::vector<Private> privates;
  HOST_WIDE_INT shared_size;
  bool uses_gangs;
};

} // namespace

static bool may_run_in_parallel(tree node) {
  return TREE_CODE(node) == OACC_LOOP && !has_clause(node, OMP_CLAUSE_SEQ);
}

static bool is_written_by_inner_loop(tree *code, tree variable) {
  bool written = false;
  each_node(code, [&](tree *node) {
    if (!may_run_in_parallel(*node))
      return TREE_CODE(*node) != OACC_LOOP || !find_private(OMP_FOR_CLAUSES(*node), variable);
    ElementUses uses = find_element_uses(node, variable);
    written |= uses.escapes || !uses.stores.empty();
    return false;
  });
  return written;
}

// The type of an allocatable array's descriptor, or null.
static tree descriptor_type_of(tree variable) {
  tree type = POINTER_TYPE_P(TREE_TYPE(variable)) ? TREE_TYPE(TREE_TYPE(variable)) : TREE_TYPE(variable);
  bool is_array = TREE_CODE(type) == RECORD_TYPE && lang_hooks.decls.omp_array_data(variable, true);
  return is_array && lang_hooks.decls.omp_allocatable_p(variable) ? type : NULL_TREE;
}

static bool is_sized_at_run_time(tree variable) {
  tree type = array_type_of(variable);
  return type ? TYPE_SIZE_UNIT(type) && int_size_in_bytes(type) < 0 : descriptor_type_of(variable) != NULL_TREE;
}

static bool needs_slot(Region &region, tree variable, tree *scope, bool in_gang_loop) {
  tree type = array_type_of(variable);
  HOST_WIDE_INT size = type ? int_size_in_bytes(type) : 0;
  if (size <= 0 || !is_written_by_inner_loop(scope, variable))
    return false;
  if (!in_gang_loop || type != TREE_TYPE(variable) || region.shared_size + size > SHARED_MEMORY_LIMIT)
    return true;
  TREE_ADDRESSABLE(variable) = 1;
  region.shared_size += size;
  return false;
}

static bool names_only_gang(tree loop) {
  return has_clause(loop, OMP_CLAUSE_GANG) && !has_clause(loop, OMP_CLAUSE_WORKER) &&
         !has_clause(loop, OMP_CLAUSE_VECTOR);
}

static void take_clauses(Region &region, tree holder, bool per_gang) {
  for (tree clause = *clauses_of(holder); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    bool initialised = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE;
    if (!initialised && OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_PRIVATE)
      continue;
    tree variable = OMP_CLAUSE_DECL(clause), *scope = &OMP_BODY(holder);
    bool is_section = private_sections.count(clause);
    if (!is_section && !is_sized_at_run_time(variable) &&
        !needs_slot(region, variable, scope, holder != region.construct && names_only_gang(holder)))
      continue;
    region.privates.push_back({variable, scope, per_gang, initialised, private_sections[clause], NULL_TREE});
    private_sections.erase(clause);
    remove_clause(holder, clause);
  }
}

// `loop` is the innermost one around `code` that may run in parallel, or null.
static void find_privates(Region &region, tree *code, tree loop) {
  each_node(code, [&](tree *node) {
    bool in_gang_loop = loop && names_only_gang(loop);
    if (TREE_CODE(*node) == BIND_EXPR)
      for (tree variable = BIND_EXPR_VARS(*node); variable; variable = DECL_CHAIN(variable))
        if (VAR_P(variable) && !is_global_var(variable) && TREE_CODE(TREE_TYPE(variable)) == ARRAY_TYPE &&
            needs_slot(region, variable, &BIND_EXPR_BODY(*node), in_gang_loop))
          region.privates.push_back({variable, &BIND_EXPR_BODY(*node), !loop || in_gang_loop, false, {}, NULL_TREE});
    if (TREE_CODE(*node) == CALL_EXPR && get_callee_fndecl(*node))
      region.uses_gangs |= (routine_levels(get_callee_fndecl(*node)) & LEVEL_GANG) != 0;
    if (TREE_CODE(*node) != OACC_LOOP)
      return true;
    tree inner = may_run_in_parallel(*node) ? *node : loop;
    region.uses_gangs |= has_clause(*node, OMP_CLAUSE_GANG) ||
                         (!loop && inner && !has_clause(inner, OMP_CLAUSE_AUTO) &&
                          !has_clause(inner, OMP_CLAUSE_WORKER) && !has_clause(inner, OMP_CLAUSE_VECTOR));
    take_clauses(region, *node, !inner || names_only_gang(inner));
    find_privates(region, &OMP_BODY(*node), inner);
    return false;
  });
}

// A variable of the expression that the region declares or assigns, or null.
static tree varying_part(tree expression, tree *region) {
  std::set<tree> varying;
  each_node(region, [&](tree *node) {
    if (TREE_CODE(*node) == BIND_EXPR)
      for (tree variable = BIND_EXPR_VARS(*node); variable; variable = DECL_CHAIN(variable))
        varying.insert(variable);
    if (TREE_CODE(*node) == MODIFY_EXPR)
      varying.insert(TREE_OPERAND(*node, 0));
    return true;
  });
  tree found = NULL_TREE;
  each_node(&expression, [&](tree *node) {
    found = DECL_P(*node) && varying.count(*node) ? *node : found;
    return true;
  });
  return found;
}

static tree operate(tree_code code, tree a, tree b) {
  return fold_build2(code, sizetype, fold_convert(sizetype, unshare_expr(a)), fold_convert(sizetype, unshare_expr(b)));
}

static tree rounded_up(tree value, HOST_WIDE_INT unit) {
  return operate(BIT_AND_EXPR, operate(PLUS_EXPR, operate(MAX_EXPR, value, size_one_node), size_int(unit - 1)),
                 size_int(-unit));
}

static tree in_bytes(const Private &item, tree count) {
  return operate(MULT_EXPR, count, TYPE_SIZE_UNIT(TREE_TYPE(TREE_TYPE(item.variable))));
}

static tree data_size(const Private &item) {
  if (tree descriptor = descriptor_type_of(item.variable)) {
    tree type = build_function_type_list(size_type_node, ptr_type_node, integer_type_node, NULL_TREE);
    return build_call_expr(runtime_function("gpuld_acc_array_size", type), 2, data_address(item.variable),
                           build_int_cst(integer_type_node, descriptor_rank(descriptor)));
  }
  return item.section.length ? in_bytes(item, item.section.length) : TYPE_SIZE_UNIT(array_type_of(item.variable));
}

// The count at one level, which becomes `wanted` if the construct does not state it.
static tree fix_count(const Region &region, Scope &host, omp_clause_code code, tree wanted) {
  if (TREE_CODE(region.construct) == OACC_SERIAL)
    return size_one_node;
  tree clause = omp_find_clause(OMP_CLAUSES(region.construct), code);
  clause = clause ? clause : push_clause(region.construct, code, fold_convert(integer_type_node, wanted));
  tree &count = OMP_CLAUSE_OPERAND(clause, 0);
  if (TREE_CODE(count) != INTEGER_CST)
    count = host.define("count", count);
  return count;
}

static tree map_buffer(const Region &region, Scope &host, const Private &item, tree size, gomp_map_kind kind) {
  tree allocate =
      runtime_function("gpuld_acc_allocate_host", build_function_type_list(ptr_type_node, size_type_node, NULL_TREE));
  size = host.define("size", size);
  tree buffer = host.define("buffer", fold_convert(build_pointer_type(char_type_node),
                                                   build_call_expr(allocate, 1, fold_convert(size_type_node, size))));
  tree pointer = push_clause(region.construct, OMP_CLAUSE_MAP, buffer);
  OMP_CLAUSE_SET_MAP_KIND(pointer, GOMP_MAP_FIRSTPRIVATE_POINTER);
  OMP_CLAUSE_SIZE(pointer) = size_zero_node;
  tree data = push_clause(region.construct, OMP_CLAUSE_MAP, build1(INDIRECT_REF, char_type_node, buffer));
  OMP_CLAUSE_SET_MAP_KIND(data, kind);
  OMP_CLAUSE_SIZE(data) = size;
  tree name = DECL_NAME(lang_hooks.decls.omp_report_decl(item.variable));
  unit.origins.insert({keep(data), {name ? IDENTIFIER_POINTER(name) : "", false}});
  return buffer;
}

static tree position(int level) {
  return build_call_expr(builtin_decl_explicit(BUILT_IN_GOACC_PARLEVEL_ID), 1, build_int_cst(integer_type_node, level));
}

static tree copy_bytes(tree target, tree source, tree size) {
  return build_call_expr(builtin_decl_explicit(BUILT_IN_MEMCPY), 3, target, source, fold_convert(size_type_node, size));
}

// A descriptor starts with the address of its data.
static tree host_data(const Private &item) {
  tree address = data_address(item.variable);
  return descriptor_type_of(item.variable) ? object_at(address, ptr_type_node) : address;
}

// Gives the address of a descriptor on the device that has the host's bounds, and `slot` for its data if it has any.
// The host's travels as plain words, which gfortran leaves alone.
static tree copy_descriptor(const Region &region, Scope &host, Scope &device, tree variable, tree slot) {
  tree type = descriptor_type_of(variable), size = TYPE_SIZE_UNIT(type);
  tree words = host.declare(build_array_type_nelts(ptr_type_node, tree_to_uhwi(size) / sizeof(void *)), "bounds");
  host.add(copy_bytes(data_address(words), data_address(variable), size));
  push_clause(region.construct, OMP_CLAUSE_FIRSTPRIVATE, words);
  tree address = data_address(device.declare(type, "descriptor")), data = object_at(address, ptr_type_node);
  device.add(copy_bytes(unshare_expr(address), data_address(words), size));
  tree is_allocated = build2(NE_EXPR, boolean_type_node, unshare_expr(data), null_pointer_node);
  device.assign(data,
                build3(COND_EXPR, ptr_type_node, is_allocated, fold_convert(ptr_type_node, slot), null_pointer_node));
  return unshare_expr(address);
}

namespace {

struct Counts {
  tree gangs, workers, lanes;
};

} // namespace

// Adds the host's buffers to `buffers`.
static void place(const Region &region, Scope &host, const Private &item, const Counts &counts,
                  std::vector<tree> &buffers) {
  tree slots = counts.gangs, index = position(GOMP_DIM_GANG);
  if (!item.per_gang) {
    slots = operate(MULT_EXPR, slots, operate(MULT_EXPR, counts.workers, counts.lanes));
    index = operate(PLUS_EXPR, operate(MULT_EXPR, index, counts.workers), position(GOMP_DIM_WORKER));
    index = operate(PLUS_EXPR, operate(MULT_EXPR, index, counts.lanes), position(GOMP_DIM_VECTOR));
  }
  buffers.push_back(map_buffer(region, host, item, operate(MULT_EXPR, slots, item.size), GOMP_MAP_ALLOC));
  Scope device(region.function, EXPR_LOCATION(region.construct));
  tree slot = device.define("slot", fold_build_pointer_plus(buffers.back(), operate(MULT_EXPR, index, item.size)));
  tree skipped = item.section.first ? in_bytes(item, item.section.first) : size_zero_node;
  if (item.initialised) {
    tree size = host.define("size", data_size(item));
    buffers.push_back(map_buffer(region, host, item, item.size, GOMP_MAP_TO));
    host.add(copy_bytes(buffers.back(), fold_build_pointer_plus(host_data(item), unshare_expr(skipped)), size));
    device.add(copy_bytes(slot, buffers.back(), size));
    push_clause(region.construct, OMP_CLAUSE_FIRSTPRIVATE, size);
  }
  bool is_evaluated_by_host = item.scope == &OMP_BODY(region.construct);
  if (is_evaluated_by_host && TREE_CODE(skipped) != INTEGER_CST)
    push_clause(region.construct, OMP_CLAUSE_FIRSTPRIVATE, skipped = host.define("skipped", skipped));
  if (!is_evaluated_by_host && item.section.length) // the device may see another length than the host did
    device.add(build3(COND_EXPR, void_type_node, fold_build2(GT_EXPR, boolean_type_node, data_size(item), item.size),
                      build_call_expr(builtin_decl_explicit(BUILT_IN_TRAP), 0), void_node));
  tree origin = fold_build_pointer_plus(slot, fold_build1(NEGATE_EXPR, sizetype, skipped));
  if (descriptor_type_of(item.variable))
    origin = copy_descriptor(region, host, device, item.variable, slot);
  tree type = POINTER_TYPE_P(TREE_TYPE(item.variable)) ? TREE_TYPE(item.variable) : ptr_type_node;
  redirect_data(item.scope, item.variable, device.define("data", fold_convert(type, origin)));
  device.add(*item.scope);
  *item.scope = device.finish();
}

static void place_all(Region &region, tree *node) {
  Scope host(region.function, EXPR_LOCATION(region.construct));
  auto share = [&](tree value) {
    if (TREE_CODE(value) != INTEGER_CST)
      push_clause(region.construct, OMP_CLAUSE_FIRSTPRIVATE, value = host.define("shape", value));
    return value;
  };
  Counts counts = {size_one_node, size_one_node, size_one_node};
  if (std::any_of(region.privates.begin(), region.privates.end(), [](const Private &item) { return !item.per_gang; })) {
    counts.workers = share(fix_count(region, host, OMP_CLAUSE_NUM_WORKERS, size_int(WORKERS)));
    counts.lanes = share(rounded_up(fix_count(region, host, OMP_CLAUSE_VECTOR_LENGTH, size_int(WARP_SIZE)), WARP_SIZE));
  }
  tree threads = operate(MULT_EXPR, counts.workers, counts.lanes), per_gang = size_zero_node;
  for (Private &item : region.privates) {
    bool in_loop = item.section.length && item.scope != &OMP_BODY(region.construct);
    if (tree part = in_loop ? varying_part(item.section.length, node) : NULL_TREE) {
      error_at(EXPR_LOCATION(region.construct),
               "the length of the private section of %qD depends on %qD, which is not "
               "known before the region starts",
               item.variable, part);
      return;
    }
    item.size = share(rounded_up(data_size(item), SLOT_ALIGNMENT));
    per_gang = operate(PLUS_EXPR, per_gang, item.per_gang ? item.size : operate(MULT_EXPR, item.size, threads));
  }
  tree affordable = operate(MAX_EXPR, operate(TRUNC_DIV_EXPR, size_int(POOL_BUDGET), per_gang), size_one_node);
  counts.gangs = fix_count(region, host, OMP_CLAUSE_NUM_GANGS,
                           region.uses_gangs ? operate(MIN_EXPR, affordable, size_int(GANG_LIMIT)) : size_one_node);
  std::vector<tree> buffers;
  // From the inside out, since an inner copy hides an outer one of the same variable.
  for (auto item = region.privates.rbegin(); item != region.privates.rend(); ++item)
    place(region, host, *item, counts, buffers);
  host.add(region.construct);
  for (tree buffer : buffers)
    host.add(build_call_expr(builtin_decl_explicit(BUILT_IN_FREE), 1, buffer));
  *node = host.finish();
}

void place_private_arrays(tree function) {
  each_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (TREE_CODE(*node) != OACC_PARALLEL && TREE_CODE(*node) != OACC_SERIAL)
      return true;
    Region region = {function, *node, {}, 0, false};
    take_clauses(region, *node, true);
    find_privates(region, &OMP_BODY(*node), NULL_TREE);
    if (!region.privates.empty())
      place_all(region, node);
    return false;
  });
}

static void warn_of_lost_writes(tree scope) {
  for (tree variable = BIND_EXPR_VARS(scope); variable; variable = DECL_CHAIN(variable))
    if (VAR_P(variable) && !is_global_var(variable) && TREE_CODE(TREE_TYPE(variable)) == ARRAY_TYPE &&
        !DECL_ARTIFICIAL(variable) && is_written_by_inner_loop(&BIND_EXPR_BODY(scope), variable))
      warning_at(DECL_SOURCE_LOCATION(variable), 0,
                 "each thread has its own %qD, so what a parallel loop of this routine "
                 "writes to it is lost",
                 variable);
}

void refuse_unplaced_arrays(tree function) {
  each_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (TREE_CODE(*node) == BIND_EXPR && routine_levels(function))
      warn_of_lost_writes(*node);
    tree clauses = TREE_CODE(*node) == OACC_LOOP ? OMP_FOR_CLAUSES(*node) : NULL_TREE;
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE && is_sized_at_run_time(OMP_CLAUSE_DECL(clause)))
        error_at(EXPR_LOCATION(*node), "the private array %qD needs a constant size here", OMP_CLAUSE_DECL(clause));
    return true;
  });
}

void refuse_unplaced_sections() {
  for (const auto &entry : private_sections)
    error_at(OMP_CLAUSE_LOCATION(entry.first),
             "a private section of the pointer %qD is supported only inside a "
             "%<parallel%> or %<serial%> construct",
             OMP_CLAUSE_DECL(entry.first));
}

} // namespace gpuld
