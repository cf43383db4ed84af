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

static bool advances_counter(basic_block block) {
  bool advances = false;
  each_statement_of(block, [&](gimple *statement) { advances |= marker_of(statement) == MARK_ADVANCE; });
  return advances;
}

void Certainty::add_way_to(const Code &code, basic_block end) {
  for (basic_block block = end; block && certain.insert(block).second; block = dominator_of(block))
    for (edge path : block->preds)
      if (code.kernel && code.back_edges.count(path) && advances_counter(path->src))
        add_way_to(code, path->src);
}

} // namespace gpuld
