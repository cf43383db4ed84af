// Reductions: by shuffles, then through the exchange, then in the last block to finish. Parts meet in an order that
// depends only on the grid, so a total has the same bits in every run.
#pragma once

// A scalar that iterations assign, with the number of the last that did; 0 if none has.
template <class T> struct Stamped {
  u64 stamp;
  blob<sizeof(T), 1> value;
};
struct Latest {};

template <class T> INLINE Stamped<T> apply(Latest, Stamped<T> a, Stamped<T> b) {
  return b.stamp > a.stamp ? b : a;
}

template <class Operator, class T> INLINE T across_warp(Operator how, T part) {
  doubt_warp();
#pragma unroll
  for (u32 distance = WARP_SIZE / 2; distance; distance /= 2) {
    Words<T> other = {};
    __builtin_memcpy(&other, &part, sizeof part);
    for (u32 &word : other.words)
      word = shuffle_down(word, distance);
    part = apply(how, part, bits<T>(other));
  }
  return part;
}

// Every thread gets the total.
template <class Operator, class T> INLINE T across(const Group &group, Operator how, T part) {
  static_assert(sizeof part <= EXCHANGE_SLOT_SIZE);
  if (group.size == 1)
    return part;
  part = across_warp(how, part);
  if (group.size == WARP_SIZE)
    return from_first_lane(part);
  typedef blob<sizeof part, alignof(T)> Bytes;
  if (group.rank % WARP_SIZE == 0)
    *(Bytes *)(group.exchange + group.rank / WARP_SIZE * EXCHANGE_SLOT_SIZE) = bits<Bytes>(part);
  barrier(group.barrier, group.size);
  part = bits<T>(*(Bytes *)group.exchange);
#pragma nounroll
  for (u32 warp = 1; warp < group.size / WARP_SIZE; warp++)
    part = apply(how, part, bits<T>(*(Bytes *)(group.exchange + warp * EXCHANGE_SLOT_SIZE)));
  barrier(group.barrier, group.size);
  return part;
}

// This and the next two run once in a kernel, and are compiled once in a file.
template <class Operator, class T> APART T across_block(Operator how, T part) {
  return across(whole_block(), how, part);
}

// The value that the serial loop would leave.
template <class T> INLINE T latest(const Group &group, u64 stamp, T value) {
  return bits<T>(across(group, Latest(), Stamped<T>{stamp, bits<blob<sizeof(T), 1>>(value)}).value);
}

// Where one total's parts lie: `offset` bytes into each block's record of `size` bytes.
struct Column {
  u32 offset, size;
};

INLINE char *part_of_block(const launch_facts &launch, Column column, u32 block) {
  return launch.totals + TOTALS_HEADER_SIZE + (u64)block * column.size + column.offset;
}

// A kernel ends with `deposit` for each total, and then, if `is_last_block`, with `collect` on what that returned.
template <class Operator, class T>
INLINE T deposit(const Group &gang, const launch_facts &launch, Column column, Operator how, T part, T identity) {
  if (gang.size != threads_in_block())
    part = across_block(how, gang.rank == 0 ? part : identity);
  Words<T> parts = {};
  __builtin_memcpy(&parts, &part, sizeof part);
  if (rank_in_block() == 0 && blocks_in_grid() > 1)
    for (u32 index = 0; index < sizeof parts / 4; index++)
      atomic_store(part_of_block(launch, column, rank_of_block()) + 4 * index, parts.words[index]);
  return part;
}

APART bool counts_last(char *totals) {
  bool is_last = false;
  if (rank_in_block() == 0) {
    fence();
    is_last = atomic_update(Add(), in_device_memory(totals), 1U) + 1 == blocks_in_grid();
    if (is_last) {
      atomic_store(totals, 0U);
      fence();
      join_blocks();
    }
  }
  return broadcast(whole_block(), is_last);
}

INLINE bool is_last_block(const launch_facts &launch) {
  return blocks_in_grid() == 1 || counts_last(launch.totals);
}

template <class Operator, class T> APART T across_grid(char *first, u32 size, Operator how, T part) {
#pragma nounroll
  for (u32 block = rank_in_block(); block < blocks_in_grid(); block += threads_in_block()) {
    Words<T> parts;
    for (u32 index = 0; index < sizeof parts / 4; index++)
      parts.words[index] = atomic_load<u32>(first + (u64)block * size + 4 * index);
    part = apply(how, part, bits<T>(parts));
  }
  return across_block(how, part);
}

template <class Operator, class T>
INLINE T collect(const launch_facts &launch, Column column, Operator how, T part, T identity) {
  return blocks_in_grid() == 1 ? part : across_grid(part_of_block(launch, column, 0), column.size, how, identity);
}

INLINE bool is_first_in_block(const Group &gang) {
  return rank_in_block() < gang.size;
}
