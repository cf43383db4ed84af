// The source name of each data clause, and whether the user wrote it.
#ifndef GPULD_PLUGIN_MODEL_ORIGINS_H
#define GPULD_PLUGIN_MODEL_ORIGINS_H

#include "plugin/model/unit.h"

namespace gpuld {

// Notes the clauses of a construct on GENERIC. One that already has an origin keeps it.
void note_explicit_clauses(tree clauses);

// From now on, notes each clause that the gimplifier adds for a variable that no clause names, and lets `complete` add
// to the code before the construct.
using ClauseCompleter = void(tree clause, tree variable, gimple_seq *before);
void watch_implicit_clauses(ClauseCompleter *complete);

// Whether data/bounds.cc made it. GCC gives this flag no meaning on a clause, and it survives copying.
inline bool is_inferred(tree clause) {
  return TREE_NOTHROW(clause);
}

Origin origin_of(tree clause);

// Whether a clause of a data or compute construct can become one of its items.
bool names_data(tree clause);
// Such a clause follows that for some data, and says how the code reaches it. It may be null.
bool is_follower(tree clause);
// These two on GENERIC.
std::string clause_name(tree clause);
std::string expression_name(tree expression);

} // namespace gpuld

#endif
