// Lines are collected pass by pass, and printed for each function in the order of the source. The lines about a
// kernel's loops are indented under the kernel.
#include "plugin/model/report.h"

#include "plugin/model/origins.h"

namespace gpuld {

namespace {

// The order of the lines that share a source line.
enum Rank { DATA, VERDICT, KERNEL, SCHEDULE, REDUCTION, SERIAL };

struct Line {
  int anchor;
  Rank rank;
  int number; // of an indented line; 0 to repeat none
  std::string text;
  size_t serial;
};

} // namespace

static bool enabled;
static std::vector<std::pair<std::string, std::vector<Line>>> functions;
static std::map<std::pair<std::string, int>, int> region_lines; // by function and line, for the parts of `kernels`
void enable_report() {
  enabled = true;
}

static std::string current_function() {
  auto site = unit.site_of.find(current_function_decl);
  return site != unit.site_of.end() ? unit.sites[site->second].function
                                    : lang_hooks.decl_printable_name(current_function_decl, 1);
}

static void add(int anchor, Rank rank, int number, const std::string &text) {
  if (!enabled)
    return;
  std::string name = current_function();
  auto function =
      std::find_if(functions.begin(), functions.end(), [&](const auto &entry) { return entry.first == name; });
  if (function == functions.end())
    function = functions.insert(function, {name, {}});
  std::vector<Line> &lines = function->second;
  if (std::none_of(lines.begin(), lines.end(), [&](const Line &line) {
        return line.anchor == anchor && line.number == number && line.text == text;
      }))
    lines.push_back({anchor, rank, number, text, lines.size()});
}

static std::string directive() {
  return lang_GNU_Fortran() ? "!$acc loop " : "#pragma acc loop ";
}

static std::string remark(const std::string &text) {
  return lang_GNU_Fortran() ? " ! " + text : " /* " + text + " */";
}

void report_parallel_loop(location_t loop) {
  add(LOCATION_LINE(loop), VERDICT, 0, "Loop is parallelizable");
}

void report_serial_loop(location_t loop, const std::string &reason) {
  add(LOCATION_LINE(loop), VERDICT, 0, reason.empty() ? directive() + "seq" : "Loop not parallelized: " + reason);
}

void report_serial_launch(location_t kernel) {
  add(LOCATION_LINE(kernel), SERIAL, 0, "Accelerator serial kernel generated");
}

void report_schedule(location_t kernel, location_t loop, unsigned levels, const std::vector<location_t> &collapsed) {
  std::string names = level_names(levels), threads;
  auto add_level = [&](unsigned level, const char *in_c, const char *in_fortran) {
    if (levels & level)
      threads += std::string(threads.empty() ? "" : " ") + (lang_GNU_Fortran() ? in_fortran : in_c);
  };
  add_level(LEVEL_GANG, "blockIdx.x", "blockidx%x");
  add_level(LEVEL_WORKER, "threadIdx.y", "threadidx%y");
  add_level(LEVEL_VECTOR, "threadIdx.x", "threadidx%x");
  if (!collapsed.empty())
    names += " collapse(" + std::to_string(collapsed.size() + 1) + ")";
  if (levels && !is_routine(current_function_decl))
    add(LOCATION_LINE(kernel), KERNEL, 0, "Generating NVIDIA GPU code");
  add(LOCATION_LINE(kernel), SCHEDULE, LOCATION_LINE(loop), directive() + (levels ? names + remark(threads) : "seq"));
  for (location_t merged : collapsed)
    if (LOCATION_LINE(merged) != LOCATION_LINE(loop))
      add(LOCATION_LINE(kernel), SCHEDULE, LOCATION_LINE(merged), " " + remark("collapsed"));
}

void report_members(location_t directive, const std::string &variable) {
  add(LOCATION_LINE(directive), DATA, 0, "Generating deep copy(" + variable + ")");
}

void report_note(location_t kernel, const std::string &text) {
  add(LOCATION_LINE(kernel), SERIAL, 0, text);
}

void report_reduction(location_t kernel, tree scalar, tree_code code, bool implicit) {
  if (operator_name(code))
    add(LOCATION_LINE(kernel), REDUCTION, 0,
        std::string("Generating ") + (implicit ? "implicit " : "") + "reduction(" + operator_name(code) + ":" +
            name_of(scalar) + ")");
}

void note_launch(tree construct, location_t region) {
  region_lines[{current_function(), LOCATION_LINE(EXPR_LOCATION(construct))}] = LOCATION_LINE(region);
}

void report_construct(const Construct &construct) {
  add(LOCATION_LINE(construct.location()), construct.node ? KERNEL : VERDICT, 0,
      !construct.node                       ? "Generating acc routine"
      : construct.kind == Construct::SERIAL ? "Accelerator serial kernel generated"
                                            : "Generating NVIDIA GPU code");
  for (tree clause = construct.node ? OMP_CLAUSES(construct.node) : NULL_TREE; clause;
       clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION)
      report_reduction(construct.location(), OMP_CLAUSE_DECL(clause), OMP_CLAUSE_REDUCTION_CODE(clause), false);
}

static const struct {
  gomp_map_kind kind;
  const char *clause;
  bool unless_present;
} actions[] = {
    {GOMP_MAP_ALLOC, "create", true},
    {GOMP_MAP_TO, "copyin", true},
    {GOMP_MAP_FROM, "copyout", true},
    {GOMP_MAP_TOFROM, "copy", true},
    {GOMP_MAP_FORCE_TOFROM, "copy", true},
    {GOMP_MAP_FORCE_TO, "device", false},
    {GOMP_MAP_FORCE_FROM, "self", false},
    {GOMP_MAP_FORCE_PRESENT, "present", false},
    {GOMP_MAP_FORCE_DEVICEPTR, "deviceptr", false},
    {GOMP_MAP_IF_PRESENT, "no_create", false},
    {GOMP_MAP_RELEASE, "delete", false},
    {GOMP_MAP_DELETE, "delete", false},
};

static void report_clause(tree clause, int kind, int line) {
  Origin origin = origin_of(clause);
  // A pointer that GCC only looks up moves nothing.
  if (origin.name.empty() || (origin.implicit && OMP_CLAUSE_SIZE(clause) && integer_zerop(OMP_CLAUSE_SIZE(clause))))
    return;
  bool updates = kind == GF_OMP_TARGET_KIND_OACC_UPDATE, enters = kind == GF_OMP_TARGET_KIND_OACC_ENTER_DATA,
       exits = kind == GF_OMP_TARGET_KIND_OACC_EXIT_DATA;
  for (const auto &action : actions) {
    if (!is_map(clause, action.kind))
      continue;
    std::string name = exits && action.kind == GOMP_MAP_FORCE_FROM ? "copyout" : action.clause;
    if (updates)
      name = action.kind & GOMP_MAP_FLAG_TO ? "device" : "self";
    std::string before = updates           ? "update "
                         : enters          ? "enter data "
                         : exits           ? "exit data "
                         : origin.implicit ? "implicit "
                                           : "";
    const char *after = action.unless_present && !updates && !enters && !exits ? " [if not already present]" : "";
    add(line, DATA, 0, "Generating " + before.append(name).append("(").append(origin.name).append(")").append(after));
  }
}

void report_data() {
  if (!enabled)
    return;
  each_nested_statement([](gimple *statement) {
    if (!is_openacc_construct(statement))
      return;
    std::pair<std::string, int> place = {current_function(), LOCATION_LINE(gimple_location(statement))};
    int line = region_lines.count(place) ? region_lines[place] : place.second;
    for (tree clause = gimple_omp_target_clauses(statement); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP)
        report_clause(clause, gimple_omp_target_kind(statement), line);
    }
  });
}

// One launch of a region may only read a scalar that another writes.
static bool is_part_of_copy(const Line &line, const std::vector<Line> &lines) {
  static const std::string reads = "Generating implicit copyin";
  return startswith(line.text.c_str(), reads.c_str()) &&
         std::any_of(lines.begin(), lines.end(), [&](const Line &other) {
           return other.anchor == line.anchor &&
                  other.text == "Generating implicit copy" + line.text.substr(reads.size());
         });
}

static void print_function(const std::string &name, std::vector<Line> &lines) {
  std::sort(lines.begin(), lines.end(), [](const Line &a, const Line &b) {
    return std::tie(a.anchor, a.rank, a.number, a.serial) < std::tie(b.anchor, b.rank, b.number, b.serial);
  });
  fprintf(stderr, "%s:\n", name.c_str());
  int anchor = -1;
  for (Line &line : lines) {
    if (is_part_of_copy(line, lines))
      continue;
    if (line.anchor != std::exchange(anchor, line.anchor))
      fprintf(stderr, "%7d, %s\n", line.anchor, line.text.c_str());
    else if (line.rank == SCHEDULE)
      fprintf(stderr, "%11d, %s\n", line.number, line.text.c_str());
    else
      fprintf(stderr, "%*s%s\n", line.rank == REDUCTION ? 13 : 9, "", line.text.c_str());
  }
}

void print_report() {
  auto first_line = [](const auto &function) {
    return std::min_element(function.second.begin(), function.second.end(),
                            [](const Line &a, const Line &b) { return a.anchor < b.anchor; })
        ->anchor;
  };
  std::stable_sort(functions.begin(), functions.end(),
                   [&](const auto &a, const auto &b) { return first_line(a) < first_line(b); });
  for (auto &function : functions)
    print_function(function.first, function.second);
}

} // namespace gpuld
