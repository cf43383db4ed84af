// The machine of library.h, for NVIDIA's GPUs.
#pragma once

#define LIBRARY_SYMBOL(name) __asm__(name)

extern __attribute__((address_space(1))) image_state state_of_image __asm__(IMAGE_STATE_SYMBOL);

char *machine_allocate(u64 size) __asm__(DRIVER_CALL_PREFIX "malloc");
void machine_free(char *block) __asm__(DRIVER_CALL_PREFIX "free");
i32 machine_print(const char *format, const char *rest) __asm__("vprintf");

enum : u64 { MACHINE_PAUSE_NANOSECONDS = 100'000 };

INLINE image_state *machine_state() {
  return (image_state *)&state_of_image;
}

INLINE void machine_sleep(u32 nanoseconds) {
  asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds) : "memory");
}

INLINE void machine_pause() {
  machine_sleep(MACHINE_PAUSE_NANOSECONDS);
}

INLINE heap_watch *machine_heap_watch() {
  return &machine_state()->heap;
}

INLINE void machine_note_refusal(u64 size) {
  *(volatile u64 *)&machine_state()->report->refused_size = size;
  __nvvm_membar_sys();
}

// A trap ends every thread, so the others wait for the message. They give up after some seconds.
INLINE char *machine_begin_failure() {
  image_state *state = machine_state();
  if (__nvvm_atom_xchg_gen_i((i32 *)&state->is_claimed, 1) == 0)
    return state->report->message;
  for (u32 pauses = 0; pauses < 100'000 && !*(volatile u32 *)&state->is_reported; pauses++)
    machine_pause();
  __builtin_trap();
}

NO_RETURN INLINE void machine_end_failure() {
  __nvvm_membar_sys();
  *(volatile u32 *)&machine_state()->is_reported = 1;
  __builtin_trap();
}

// Since sm_70 a warp's threads advance apart, so one may wait here for another.
INLINE void machine_lock() {
  for (u32 wait = 32; __nvvm_atom_cas_gen_i((i32 *)&machine_state()->lock, 0, 1); wait = minimum(2 * wait, 1U << 16))
    machine_sleep(wait);
  __nvvm_membar_gl();
}

INLINE void machine_unlock() {
  __nvvm_membar_gl();
  __nvvm_atom_xchg_gen_i((i32 *)&machine_state()->lock, 0);
}

INLINE u64 machine_nanoseconds() {
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

INLINE named_lock *machine_named_locks() {
  return machine_state()->named_locks;
}

INLINE i32 machine_device_number() {
  return machine_state()->device_number;
}

INLINE i32 machine_device_count() {
  return machine_state()->device_count;
}

INLINE void machine_gather_warp() {
  warp_barrier();
}
