// C++'s runtime, by mangled names. A device has no exceptions, so whatever would throw ends the kernel.
#include "devlib/library.h"

// `w` and `l` spell the forms for one object, and `a` those for arrays.
#define ALLOCATORS(take, give)                                                                                         \
  FORWARD(char *, _Zn##take##m, (u64 size), gpuld_heap_take(size, "`new`"))                                            \
  FORWARD(char *, _Zn##take##mRKSt9nothrow_t, (u64 size, char *), take_or_null(size))                                  \
  FORWARD(void, _Zd##give##Pv, (char *block), gpuld_heap_give(block))                                                  \
  FORWARD(void, _Zd##give##Pvm, (char *block, u64), gpuld_heap_give(block))                                            \
  FORWARD(void, _Zd##give##PvRKSt9nothrow_t, (char *block, char *), gpuld_heap_give(block))                            \
  FORWARD(char *, _Zn##take##mSt11align_val_t, (u64 size, u64 alignment), allocate_or_fail(size, "`new`", alignment))  \
  FORWARD(char *, _Zn##take##mSt11align_val_tRKSt9nothrow_t, (u64 size, u64 alignment, char *),                        \
          aligned_alloc(alignment, size))                                                                              \
  FORWARD(void, _Zd##give##PvSt11align_val_t, (char *block, u64), free(block))                                         \
  FORWARD(void, _Zd##give##PvmSt11align_val_t, (char *block, u64, u64), free(block))                                   \
  FORWARD(void, _Zd##give##PvSt11align_val_tRKSt9nothrow_t, (char *block, u64, char *), free(block))
ALLOCATORS(w, l)
ALLOCATORS(a, a)
#undef ALLOCATORS

extern const char nothrow LIBRARY_SYMBOL("_ZSt7nothrow");
const char nothrow = 0;

#define THROWS(name, type)                                                                                             \
  EXPORT(NO_RETURN void, name, ()) {                                                                                   \
    fail("std::%s was thrown", type);                                                                                  \
  }
THROWS(_ZSt17__throw_bad_allocv, "bad_alloc")
THROWS(_ZSt28__throw_bad_array_new_lengthv, "bad_array_new_length")
THROWS(__cxa_throw_bad_array_new_length, "bad_array_new_length")
THROWS(_ZSt16__throw_bad_castv, "bad_cast")
THROWS(__cxa_bad_cast, "bad_cast")
THROWS(_ZSt18__throw_bad_typeidv, "bad_typeid")
THROWS(__cxa_bad_typeid, "bad_typeid")
THROWS(_ZSt21__throw_bad_exceptionv, "bad_exception")
THROWS(_ZSt25__throw_bad_function_callv, "bad_function_call")
#undef THROWS

#define THROWS(length, type)                                                                                           \
  EXPORT(NO_RETURN void, _ZSt##length##__throw_##type##PKc, (const char *what)) {                                      \
    fail("std::%s was thrown: %s", #type, what);                                                                       \
  }
THROWS(19, logic_error)
THROWS(20, domain_error)
THROWS(24, invalid_argument)
THROWS(20, length_error)
THROWS(20, out_of_range)
THROWS(21, runtime_error)
THROWS(19, range_error)
THROWS(22, overflow_error)
THROWS(23, underflow_error)
#undef THROWS

EXPORT(NO_RETURN void, _ZSt24__throw_out_of_range_fmtPKcz, (const char *format, const char *rest)) {
  Message message = begin_message();
  add_formatted(message, "std::out_of_range was thrown: ", nullptr);
  add_formatted(message, format, rest);
  end_message(message);
}

EXPORT(NO_RETURN void, _ZSt21__glibcxx_assert_failPKciS0_S0_,
       (const char *file, i32 line, const char *function, const char *condition)) {
  __assert_fail(condition, file, line, function);
}

EXPORT(NO_RETURN void, _ZSt9terminatev, ()) {
  fail("std::terminate was called");
}

EXPORT(NO_RETURN void, __cxa_pure_virtual, ()) {
  fail("a pure virtual function was called");
}

EXPORT(NO_RETURN void, __cxa_deleted_virtual, ()) {
  fail("a deleted virtual function was called");
}

// The caller tests a guard's first byte, which says that the static variable is ready. The second is ours, and says
// that some thread is initialising it.
EXPORT(COLD i32, __cxa_guard_acquire, (volatile char *guard)) {
  for (;; machine_pause()) {
    machine_lock();
    bool is_ready = guard[0], is_free = !guard[1];
    guard[1] = true;
    machine_unlock();
    if (is_ready || is_free)
      return !is_ready;
  }
}

EXPORT(COLD void, __cxa_guard_release, (volatile char *guard)) {
  machine_lock();
  atomic_store<u8>((char *)guard, true);
  machine_unlock();
}
