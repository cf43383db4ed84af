// A long loop body, such as a model's physics for one level of a column, takes so many registers that few threads are
// left to hide a wait for memory. Its loads lie behind branches and divisions, and so wait one after another. So each
// stretch of the body first asks the cache for all that it may load. Asking an iteration ahead is too early: the data
// has left the cache again when it is wanted.
//
// A prefetch cannot fault, so its address may be a guess. What is loaded to compute that address must be there.
#ifndef GPULD_PLUGIN_DEVICE_PREFETCHES_H
#define GPULD_PLUGIN_DEVICE_PREFETCHES_H

#include "plugin/device/code.h"

namespace gpuld {

// Places, by the block at whose start they are asked for.
std::map<basic_block, std::vector<tree>> find_prefetches(const Code &code);

} // namespace gpuld

#endif
