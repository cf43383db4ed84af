// Groups: the threads that run a piece of code together. Outside worker and vector loops that is a gang, inside a
// worker loop a row of it, and inside a vector loop one thread.
//
// A group has one thread or whole warps. Its threads hold equal values and take the same branches, and rank 0 makes
// their stores and calls. A routine that is not `seq` gets its caller's group as a hidden first parameter.
#pragma once

// What is left of a stack, whose start is in shared memory and whose rest is in the pool.
struct Stack {
  char *near, *far;
  u64 near_left, far_left;
};

struct Group {
  u32 rank, size;
  u32 row, rows, lane, lanes;
  u32 barrier;
  u32 gang[3], gangs[3]; // by dimension
  bool is_arranged;      // by several arguments of `num_gangs`
  char *exchange;        // the slot of its first warp
  Stack stack, row_stack;
};

INLINE u32 threads_in_block() {
  return block_size(0) * block_size(1) * block_size(2);
}

INLINE u32 rank_in_block() {
  return thread_index(0) + block_size(0) * (thread_index(1) + block_size(1) * thread_index(2));
}

INLINE u32 blocks_in_grid() {
  return grid_size(0) * grid_size(1) * grid_size(2);
}

INLINE u32 rank_of_block() {
  return block_index(0) + grid_size(0) * (block_index(1) + grid_size(1) * block_index(2));
}

INLINE Group unsplit_group(u32 rank, u32 size, char *exchange) {
  return {rank, size, 0, 1, rank, size, 0, {0, 0, 0}, {1, 1, 1}, false, exchange, {}, {}};
}

INLINE Group whole_block() {
  return unsplit_group(rank_in_block(), threads_in_block(), block_memory());
}

// What the plugin has settled for a kernel. A count is 0 where the launch chooses it.
struct Layout {
  u32 workers, lanes;
  u32 exchange_size, gang_size, worker_size;
};

INLINE u64 pool_share(const Group &gang, const launch_facts &launch) {
  return launch.gang_room + gang.rows * launch.worker_room + gang.size * launch.thread_room;
}

// `slot` counts the gangs of the block.
INLINE Group with_stacks(Group gang, u32 slot, Layout layout, const launch_facts &launch) {
  char *near = block_memory() + layout.exchange_size + slot * (layout.gang_size + gang.rows * layout.worker_size);
  char *far = launch.pool + gang.gang[0] * pool_share(gang, launch);
  gang.stack = {near, far, layout.gang_size, launch.gang_room};
  gang.row_stack = {near + layout.gang_size + gang.row * layout.worker_size,
                    far + launch.gang_room + gang.row * launch.worker_room, layout.worker_size, launch.worker_room};
  return gang;
}

// The three arrangements of format/launch.h.
INLINE Group usual_gang(Layout layout, const launch_facts &launch) {
  u32 lanes = layout.lanes ? layout.lanes : block_size(0), rows = layout.workers ? layout.workers : block_size(1);
  u32 lane = thread_index(0), row = layout.workers == 1 ? 0 : thread_index(1);
  Group gang = {lane + row * lanes, lanes * rows, row,   rows,           lane, lanes, 0,
                {0, 0, 0},          {1, 1, 1},    false, block_memory(), {},   {}};
  gang.gang[0] = block_index(0) * block_size(2) + thread_index(2);
  gang.gangs[0] = grid_size(0) * block_size(2);
  return with_stacks(gang, thread_index(2), layout, launch);
}

INLINE Group nest_gang(Layout layout, const launch_facts &launch) {
  Group gang = whole_block();
  __builtin_assume(gang.size >= WARP_SIZE);
  gang.gang[0] = rank_of_block();
  gang.gangs[0] = blocks_in_grid();
  return with_stacks(gang, 0, layout, launch);
}

INLINE Group thin_gang(Layout layout, const launch_facts &launch) {
  Group gang = unsplit_group(0, 1, nullptr);
  gang.gang[0] = block_index(0) * block_size(0) + thread_index(0);
  gang.gangs[0] = grid_size(0) * block_size(0);
  return with_stacks(gang, 0, layout, launch);
}

// For `gang(dim:)`. The launch has the product of the three counts.
INLINE void arrange_gangs(Group &group, u32 first, u32 second) {
  u32 number = group.gang[0], all = group.gangs[0];
  group.gang[0] = number % first, group.gang[1] = number / first % second, group.gang[2] = number / first / second;
  group.gangs[0] = first, group.gangs[1] = second, group.gangs[2] = all / first / second;
  group.is_arranged = true;
}

// For a gang routine that is called inside a gang loop.
INLINE Group without_gangs(Group group, u32 dimensions) {
  for (u32 dimension = 0; dimension < 3; dimension++)
    if (dimensions >> dimension & 1 || !group.is_arranged)
      group.gang[dimension] = 0, group.gangs[dimension] = 1;
  return group;
}

INLINE bool is_only_gang(const Group &group) {
  return group.gangs[0] * group.gangs[1] * group.gangs[2] == 1;
}

// By GCC's numbers for the three levels.
INLINE u32 number_at_level(const Group &gang, int level) {
  return level == 0 ? gang.gang[0] : level == 1 ? gang.row : gang.lane;
}
INLINE u32 count_at_level(const Group &gang, int level) {
  return level == 0 ? gang.gangs[0] : level == 1 ? gang.rows : gang.lanes;
}

INLINE Group row_of(const Group &gang) {
  Group row =
      unsplit_group(gang.lane, gang.lanes, gang.exchange + gang.row * gang.lanes / WARP_SIZE * EXCHANGE_SLOT_SIZE);
  row.barrier = gang.rows == 1 ? gang.barrier : 1 + gang.row;
  row.stack = gang.row_stack;
  return row;
}

INLINE Group alone() {
  return unsplit_group(0, 1, nullptr);
}

INLINE Group thread_of(const Group &gang, const launch_facts &launch) {
  Group thread = alone();
  char *first = gang.stack.far + launch.gang_room + gang.rows * launch.worker_room;
  thread.stack = {nullptr, first + gang.rank * launch.thread_room, 0, launch.thread_room};
  return thread;
}

// A thread's share of a loop: every `stride`th iteration from `start`.
struct Share {
  u64 start, stride;
};

INLINE Share within(Share outer, u32 rank, u32 size) {
  return {outer.start * size + rank, outer.stride * size};
}

// For a thread that has any. Told their number, clang unrolls a short body, and its loads overlap.
INLINE u64 rounds_of(Share share, u64 count) {
  u64 rest = count - share.start - 1;
  return 1 + (share.stride & (share.stride - 1) ? rest / share.stride : rest >> __builtin_ctzl(share.stride));
}

// Gangs that the source has not arranged all go to the outermost gang loop, whatever its dimension.
INLINE Share share_of_gangs(const Group &group, int dimension, bool is_in_gang_loop) {
  if (group.is_arranged)
    return {group.gang[dimension], group.gangs[dimension]};
  return is_in_gang_loop ? Share{0, 1} : Share{group.gang[0], group.gangs[0]};
}

INLINE Share share_of_axis(int axis) {
  return within({block_index(axis), grid_size(axis)}, thread_index(axis), block_size(axis));
}

// In a KERNEL_SIZED, a thread's first place in the grid's piece of the nest. Its others follow a block's width apart.
INLINE u32 first_place(int axis, u32 rounds) {
  return block_index(axis) * (block_size(axis) * rounds) + thread_index(axis);
}

// Lays the threads of a grid that has only x over the nest's axes, of which x is filled first. Some may be left over.
INLINE void shape_nest(Share *shares, const u64 *counts, int axes) {
  u32 rank = shares[0].start, size = shares[0].stride;
  for (int axis = 0; axis < axes; axis++) {
    u32 width = maximum<u64>(minimum<u64>(counts[axis], size), 1);
    shares[axis] = {axis + 1 < axes || rank < width ? rank % width : counts[axis], width};
    rank /= width, size /= width;
  }
}

INLINE void synchronise(const Group &group) {
  if (group.size == WARP_SIZE)
    warp_barrier();
  else if (group.size > 1)
    barrier(group.barrier, group.size);
}

template <class T> struct Words { u32 words[(sizeof(T) + 3) / 4]; };

template <class T> INLINE T from_first_lane(T value) {
  Words<T> parts = {};
  __builtin_memcpy(&parts, &value, sizeof value);
  doubt_warp();
  for (u32 &word : parts.words)
    word = shuffle(word, 0);
  return bits<T>(parts);
}

// Gives every thread the value that rank 0 has.
template <class T> INLINE T broadcast(const Group &group, T value) {
  static_assert(sizeof value <= EXCHANGE_SLOT_SIZE);
  if (group.size <= WARP_SIZE)
    return group.size == 1 ? value : from_first_lane(value);
  typedef blob<sizeof value, alignof(T)> Bytes;
  if (group.rank == 0)
    *(Bytes *)group.exchange = bits<Bytes>(value);
  barrier(group.barrier, group.size);
  value = bits<T>(*(Bytes *)group.exchange);
  barrier(group.barrier, group.size);
  return value;
}

template <class T> INLINE void share_out(const Group &group, T &variable) {
  if constexpr (sizeof variable <= EXCHANGE_SLOT_SIZE) {
    variable = broadcast(group, variable);
  } else {
    typedef blob<EXCHANGE_SLOT_SIZE, 1> Piece;
    for (u64 done = 0; done < sizeof variable; done += sizeof(Piece))
      share_out(group, *(Piece *)((char *)&variable + minimum(done, sizeof variable - sizeof(Piece))));
  }
}
