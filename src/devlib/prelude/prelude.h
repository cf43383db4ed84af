// All that the plugin's printed text may use, apart from the library's functions, which it declares by symbol.
//
// The same text compiles for a GPU and for the `checked` device. Only the machine's header differs, and it supplies:
//
//     FUNCTION, INLINE, APART, VARIABLE, KERNEL(most_threads)   what starts a definition
//     SYMBOL("name")                    after a declarator: its name to the device linker
//     READ, WRITE (T, address, "name")  an lvalue in memory that other threads may see
//     READ_CONSTANT(T, address, "name") a value in device memory that nothing writes during the kernel
//     WITHIN(offset, size, limit, "name")   the offset of `size` bytes in a variable of `limit` bytes
//     HERE("name")                      a statement before a call, an atomic or a barrier, which reports then name
//     thread_index, block_size, block_index, grid_size (axis); block_memory(), block_memory_size()
//     warp_barrier(), barrier(number, threads), shuffle(word, lane), shuffle_down(word, distance), fence()
//     doubt_warp(), before each run of shuffles
//     roaming_barrier(threads), which threads may reach from different places; block_fence()
//     opaque(value), varying_with(value, other), in_device_memory(address), is_in_stack(address),
//     outside_stack(address), join_blocks() atomic_load<T>, atomic_store<T>, compare_and_swap<T>, for u8 to u64;
//     native_update(Operator, address, T *)
#pragma once

#include "format/launch.h"

#include "devlib/prelude/types.h"

#ifdef __NVPTX__
#include "devlib/prelude/nvptx.h"
#else
#include "devlib/prelude/checked.h"
#endif

#include "devlib/prelude/arithmetic.h"
#include "devlib/prelude/atomics.h"
#include "devlib/prelude/groups.h"
#include "devlib/prelude/reductions.h"
#include "devlib/prelude/rooms.h"
#include "devlib/prelude/teams.h"
#include "devlib/prelude/unison.h"
#include "devlib/prelude/vectors.h"
