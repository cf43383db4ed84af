// GCC would spread two nested loops over gangs and lanes, which gives a thread many iterations; and it counts a
// `collapse` in the type of the indices, which wraps around at 2^31. The body keeps its shape here: each inner
// directive gives way to an assignment to its index, which becomes private to the one loop that is left.
#include "plugin/kernels/nests.h"

#include "plugin/kernels/collapse.h"
#include "plugin/model/report.h"
#include "plugin/read/counted.h"

namespace gpuld {
namespace kernels {

static bool has_any(tree loop, std::initializer_list<omp_clause_code> codes) {
  return std::any_of(codes.begin(), codes.end(),
                     [&](auto code) { return omp_find_clause(OMP_FOR_CLAUSES(loop), code); });
}

static bool leaves_levels_open(tree loop) {
  return !has_any(loop, {OMP_CLAUSE_GANG, OMP_CLAUSE_WORKER, OMP_CLAUSE_VECTOR, OMP_CLAUSE_SEQ, OMP_CLAUSE_AUTO});
}

namespace {

// The body of a loop that holds another loop, and otherwise only assignments that prepare for it.
class Shell {
public:
  tree *inner = nullptr;

  Shell(tree *body, tree outer_clauses) : clauses(outer_clauses) {
    if (!read(body) || !inner || !can_repeat(Effects(*inner)))
      inner = nullptr;
  }

  // The value as it can be computed before the outer loop.
  tree expand(tree value) const {
    value = unshare_expr(value);
    for (auto at = assignments.rbegin(); at != assignments.rend(); ++at)
      replace_scalar(&value, assigned_scalar(*at), TREE_OPERAND(*at, 1));
    return value;
  }

private:
  tree clauses;
  Statements assignments;

  // Whether each iteration of the inner loop can make the assignments again.
  bool can_repeat(const Effects &loop) const {
    return std::all_of(assignments.begin(), assignments.end(), [&](tree assignment) {
      tree scalar = assigned_scalar(assignment), value = TREE_OPERAND(assignment, 1);
      bool own = (DECL_ARTIFICIAL(scalar) && !find_item(clauses, OMP_CLAUSE_REDUCTION, scalar)) ||
                 find_item(clauses, OMP_CLAUSE_PRIVATE, scalar);
      return own && !loop.changes(scalar) && !mentions(value, scalar) && !loop.may_change(value);
    });
  }

  bool read(tree *code) {
    switch (TREE_CODE(*code)) {
    case STATEMENT_LIST:
      for (tree_stmt_iterator at = tsi_start(*code); !tsi_end_p(at); tsi_next(&at))
        if (!read(tsi_stmt_ptr(at)))
          return false;
      return true;
    case BIND_EXPR:
      return read(&BIND_EXPR_BODY(*code));
    case OACC_LOOP:
      return !std::exchange(inner, code);
    case DECL_EXPR:
      return scalar_of(DECL_EXPR_DECL(*code)) && !DECL_INITIAL(DECL_EXPR_DECL(*code));
    case MODIFY_EXPR:
      assignments.push_back(*code);
      return !inner && assigned_scalar(*code);
    case DEBUG_BEGIN_STMT:
    case LABEL_EXPR:
      return true;
    default:
      return is_empty(*code) || (is_wrapper(*code) && read(&TREE_OPERAND(*code, 0)));
    }
  }
};

class Flattener {
public:
  explicit Flattener(tree outermost) : loop(outermost), effects(outermost), scope(new_scope({})) {}

  // What takes the loop's place.
  tree run(location_t kernel) {
    if (omp_find_clause(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_AUTO) || !read_directive(loop, {}))
      return loop;
    std::vector<Shell> shells;
    std::vector<location_t> merged;
    for (tree *body = &OMP_FOR_BODY(loop); leaves_levels_open(loop);) {
      shells.emplace_back(body, OMP_FOR_CLAUSES(loop));
      tree *place = shells.back().inner, inner = place ? *place : NULL_TREE;
      if (!inner || !leaves_levels_open(inner) || !shares_reductions(inner) || !read_directive(inner, shells))
        break;
      merged.push_back(EXPR_LOCATION(inner));
      move_clauses(inner);
      *place = OMP_FOR_PRE_BODY(inner) ? new_scope({OMP_FOR_PRE_BODY(inner), OMP_FOR_BODY(inner)})
                                       : new_scope({OMP_FOR_BODY(inner)});
      body = place;
    }
    if (dimensions.size() < 2)
      return loop;
    report_collapse(kernel, EXPR_LOCATION(loop), dimensions.size(), merged);
    return flatten();
  }

private:
  tree loop;
  Effects effects;
  tree scope;
  std::vector<Iterations> dimensions;

  bool read_directive(tree directive, const std::vector<Shell> &shells) {
    std::vector<Iterations> own = iterations_of(directive);
    for (Iterations &dimension : own)
      for (tree *part : {&dimension.first, &dimension.step, &dimension.count}) {
        for (auto shell = shells.rbegin(); shell != shells.rend(); ++shell)
          *part = shell->expand(*part);
        if (directive != loop ? effects.may_change(*part) : !Effects(*part).is_pure())
          return false;
      }
    dimensions.insert(dimensions.end(), own.begin(), own.end());
    return !own.empty();
  }

  bool shares_reductions(tree inner) const {
    for (tree clause = OMP_FOR_CLAUSES(inner); clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION &&
          !find_item(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_REDUCTION, OMP_CLAUSE_DECL(clause)))
        return false;
    return true;
  }

  // An index is declared again below, and a variable of the body is private already.
  void move_clauses(tree inner) {
    for (tree clause = OMP_FOR_CLAUSES(inner), next; clause; clause = next) {
      next = OMP_CLAUSE_CHAIN(clause);
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE &&
          !find_item(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_PRIVATE, OMP_CLAUSE_DECL(clause)) &&
          !declares(OMP_FOR_BODY(loop), OMP_CLAUSE_DECL(clause)))
        OMP_CLAUSE_CHAIN(clause) = std::exchange(OMP_FOR_CLAUSES(loop), clause);
    }
  }

  tree flatten() {
    input_location = EXPR_LOCATION(loop);
    Statements before, start;
    auto once = [&](tree value) {
      before.push_back(assign(declare(scope, new_variable(TREE_TYPE(value))), value));
      return BIND_EXPR_VARS(scope);
    };
    tree total = count_constant(1), counter = declare(scope, new_variable(count_type())),
         body = new_scope({OMP_FOR_BODY(loop)});
    for (Iterations &dimension : dimensions) {
      dimension = {dimension.index, once(dimension.first), once(dimension.step),
                   once(count_if_any(total, dimension.count))};
      total = count_arithmetic(MULT_EXPR, total, dimension.count);
    }
    tree position = counter;
    for (size_t level = dimensions.size(); level-- > 0;) {
      const Iterations &dimension = dimensions[level];
      tree round = position, type = TREE_TYPE(value_of(dimension.index)),
           index = declare(body, new_variable(type, dimension.index));
      if (level > 0) {
        round = declare(body, new_variable(count_type()));
        tree row = declare(body, new_variable(count_type()));
        Divisor columns = {dimension.count, once(reciprocal_of(dimension.count))};
        for (tree statement : divide_counter(std::exchange(position, row), columns, row, round, body))
          start.push_back(statement);
      }
      replace_scalar(&BIND_EXPR_BODY(body), dimension.index, index);
      start.push_back(assign(index, index_after(dimension.first, dimension.step, round, TYPE_MAIN_VARIANT(type))));
    }
    prepend(body, start);

    tree flat = new_loop(counter, total, body, input_location);
    OMP_FOR_PRE_BODY(flat) = OMP_FOR_PRE_BODY(loop);
    tree *link = &(OMP_FOR_CLAUSES(flat) = OMP_FOR_CLAUSES(loop));
    while (*link)
      if (OMP_CLAUSE_CODE(*link) == OMP_CLAUSE_COLLAPSE)
        *link = OMP_CLAUSE_CHAIN(*link);
      else
        link = &OMP_CLAUSE_CHAIN(*link);
    before.push_back(flat);
    BIND_EXPR_BODY(scope) = sequence(before);
    return scope;
  }
};

} // namespace

void flatten_nests(tree construct) {
  each_node(&OMP_BODY(construct), [&](tree *node) {
    if (TREE_CODE(*node) != OACC_LOOP)
      return true;
    *node = Flattener(*node).run(EXPR_LOCATION(construct));
    return false;
  });
}

} // namespace kernels
} // namespace gpuld
