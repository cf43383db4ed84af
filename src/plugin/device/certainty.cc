#include "plugin/device/certainty.h"

namespace gpuld {

Certainty::Certainty(const Code &code) {
  push_cfun(code.body);
  bool had_them = dom_info_available_p(CDI_DOMINATORS);
  calculate_dominance_info(CDI_DOMINATORS);
  for (basic_block block : code.blocks)
    dominators[block] = get_immediate_dominator(CDI_DOMINATORS, block);
  basic_block last = nullptr;
  for (edge path : EXIT_BLOCK_PTR_FOR_FN(code.body)->preds)
    if (dominators.count(path->src))
      last = last ? nearest_common_dominator(CDI_DOMINATORS, last, path->src) : path->src;
  if (!had_them)
    free_dominance_info(CDI_DOMINATORS);
  pop_cfun();
  add_way_to(code, last);
}

basic_block Certainty::dominator_of(basic_block block) const {
  auto found = dominators.find(block);
  return found != dominators.end() && dominators.count(found->second) ? found->second : nullptr;
}

static gimple *marker_in(basic_block block, Marker wanted) {
  gimple *found = nullptr;
  each_statement_of(block, [&](gimple *statement) { found = marker_of(statement) == wanted ? statement : found; });
  return found;
}

static bool is_of_same_axis(const gimple *marker, const gimple *other) {
  return other && number_at(marker, 0) == number_at(other, 0) && number_at(marker, 1) == number_at(other, 1);
}

// The last block that every iteration of the loop passes through.
basic_block Certainty::end_of_iteration(const Code &code, const gimple *begins) const {
  auto advance = std::find_if(code.statements.begin(), code.statements.end(), [&](const gimple *statement) {
    return marker_of(statement) == MARK_ADVANCE && is_of_same_axis(begins, statement);
  });
  basic_block end = nullptr;
  for (edge path : advance == code.statements.end() ? nullptr : gimple_bb(*advance)->preds) {
    if (!dominators.count(path->src) || is_of_same_axis(begins, marker_in(path->src, MARK_IS_WITHIN)))
      continue;
    std::set<basic_block> above;
    for (basic_block block = path->src; block; block = dominator_of(block))
      above.insert(block);
    for (end = end ? end : path->src; !above.count(end);)
      end = dominator_of(end);
  }
  return end;
}

void Certainty::add_way_to(const Code &code, basic_block end) {
  for (basic_block block = end; block && certain.insert(block).second; block = dominator_of(block))
    if (const gimple *begins = code.kernel ? marker_in(block, MARK_BEGINS) : nullptr)
      add_way_to(code, end_of_iteration(code, begins));
}

} // namespace gpuld
