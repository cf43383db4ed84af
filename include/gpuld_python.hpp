// Has a function of a pybind11 or nanobind module raise gpuld.Error where it would end the process. Include this after
// either's header, and bind `gpuld::raising(function)` in place of the function, lambda or method. It needs C++17.
//
// The call is aborted as gpuld_guard says: the function's own objects are not destroyed, but its arguments are.
#ifndef GPULD_PYTHON_HPP
#define GPULD_PYTHON_HPP

#include <exception>
#include <functional>
#include <gpuld.h>
#include <optional>
#include <type_traits>
#include <utility>

#if !defined(PYBIND11_VERSION_MAJOR) && !defined(NB_VERSION_MAJOR)
#error "include pybind11 or nanobind before gpuld_python.hpp"
#endif

// Modules of both kinds may be in one process, so nothing here is shared between files.
namespace gpuld {
namespace {
namespace detail {
[[noreturn]] inline void rethrow() {
#ifdef NB_VERSION_MAJOR
  nanobind::gil_scoped_acquire lock;
  throw nanobind::python_error();
#else
  pybind11::gil_scoped_acquire lock;
  throw pybind11::error_already_set();
#endif
}

// An aborted call gives 0. An exception is carried past the guard, which unwinding would leave open.
template <class Work> void run(Work work) {
  struct Call {
    Work &work;
    std::exception_ptr exception;

    static int enter(Call *call) {
      try {
        call->work();
      } catch (...) {
        call->exception = std::current_exception();
      }
      return 1;
    }
  } call{work, nullptr};
  static const auto guarded = reinterpret_cast<int (*)(Call *)>(gpuld_raising(gpuld_function(&Call::enter)));
  if (!guarded(&call))
    rethrow();
  if (call.exception)
    std::rethrow_exception(call.exception);
}

template <class Result, class... Parameters, class Function> auto wrap(Function function) {
  return [function](Parameters... arguments) -> Result {
    auto call = [&]() -> Result { return std::invoke(function, std::forward<Parameters>(arguments)...); };
    if constexpr (std::is_void_v<Result>) {
      run(call);
    } else if constexpr (std::is_reference_v<Result>) {
      std::remove_reference_t<Result> *result = nullptr;
      run([&] { result = std::addressof(call()); });
      return *result;
    } else {
      std::optional<Result> result;
      run([&] { result.emplace(call()); });
      return std::move(*result);
    }
  };
}

template <class Function, class Result, class... Parameters>
auto wrap_as(Function function, std::function<Result(Parameters...)> * /*signature*/) {
  return wrap<Result, Parameters...>(function);
}
} // namespace detail

template <class Function> auto raising(Function function) {
  return detail::wrap_as(function, static_cast<decltype(std::function(function)) *>(nullptr));
}

template <class Result, class Class, class... Parameters> auto raising(Result (Class::*method)(Parameters...)) {
  return detail::wrap<Result, Class &, Parameters...>(method);
}

template <class Result, class Class, class... Parameters> auto raising(Result (Class::*method)(Parameters...) const) {
  return detail::wrap<Result, const Class &, Parameters...>(method);
}
} // namespace
} // namespace gpuld

#endif
