// The clauses of the constructs that replace a region.
#ifndef GPULD_PLUGIN_DATA_CLAUSES_H
#define GPULD_PLUGIN_DATA_CLAUSES_H

#include "plugin/analysis/effects.h"
#include "plugin/model/construct.h"

namespace gpuld {

// A copy of the region's clauses of this kind, added to a list.
void copy_clauses(const Construct &region, omp_clause_code code, tree *clauses);

// Whether the construct, or one around it, maps the variable or a part of it.
bool is_in_data_clause(tree variable, tree construct, const std::vector<tree> &around);

// Maps the scalar, unless the list already does.
void map_scalar(tree *clauses, tree scalar, gomp_map_kind kind, location_t location);

// Lets a loop reduce into a C++ reference that the list maps.
void keep_reference_as_item(tree clauses, tree scalar);

// A run of bytes on the host.
struct Range {
  tree address, size;
  std::string name;
  gomp_map_kind kind;
};

// The data that the code uses and that no clause names. `named` are the clauses of the constructs around the region.
std::vector<Range> implicit_ranges(const Construct &region, tree code, const std::vector<tree> &named);
// The data that the region's clauses would create.
std::vector<Range> explicit_ranges(const Construct &region);
Range range_of_variable(tree variable, gomp_map_kind kind);
void map_range(tree *clauses, const Range &range, location_t location);

// In a `parallel` construct GCC does not map what a Fortran pointer or optional argument refers to.
void map_scalar_targets(const Effects &effects);

} // namespace gpuld

#endif
