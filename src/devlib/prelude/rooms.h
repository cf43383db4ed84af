// Rooms: storage for a variable that a group shares, or whose size is known only at run time.
//
// A room belongs to one place in a function, and lasts until the function returns. It is the first of these that is
// large enough: what the room has already, which for one thread starts as a buffer in its frame; the group's stack, in
// shared memory and then in the pool; the heap.
#pragma once

// From the library. The first ends the kernel, with an error that names `what`, if the heap stays full.
FUNCTION char *gpuld_heap_take(u64 size, const char *what) SYMBOL("gpuld_heap_take");
FUNCTION void gpuld_heap_give(char *block) SYMBOL("gpuld_heap_give");

struct Room {
  char *start;
  u64 size;
  bool is_in_heap;
};

INLINE void release(const Group &group, Room &room) {
  if (!room.is_in_heap)
    return;
  synchronise(group);
  if (group.rank == 0)
    gpuld_heap_give(room.start);
}

INLINE char *reserve(const Group &group, Stack &stack, Room &room, u64 size, const char *what) {
  if (size <= room.size && room.start)
    return room.start;
  release(group, room);
  size = size > ~0UL / 2 ? ~0UL / 2 : (maximum<u64>(size, 1) + STACK_ALIGNMENT - 1) & -(u64)STACK_ALIGNMENT;
  if (size <= stack.near_left) {
    room = {stack.near, size, false};
    stack.near += size, stack.near_left -= size;
  } else if (size <= stack.far_left) {
    room = {stack.far, size, false};
    stack.far += size, stack.far_left -= size;
  } else {
    room = {broadcast(group, group.rank == 0 ? gpuld_heap_take(size, what) : nullptr), size, true};
  }
  return room.start;
}

INLINE char *aligned(char *address, u64 alignment) {
  return address + (-(u64)address & (alignment - 1));
}
