/// @file
/// What joins a task to the kit. An assignment's grading/driver.cuh includes this, and defines for each problem
///
///     namespace spanlab::driver {
///     template <class Task, class Op> void problem(const Call& call);   // Op is NoOperator if the task takes none
///     }
///
/// which unpacks the call and passes it to `Task::on_host(...)`, or launches a kernel that calls
/// `Task::on_device(...)`.
#pragma once

#include <spanlab/assignment.cuh>
#include <spanlab/call.hpp>
#include <spanlab/operators.hpp>

namespace spanlab {

/// The `op` that a task receives: one of spanlab::ops, with every application counted. On the device that is a comment
/// in the PTX, which the emulator reads. Builds that are timed define SPANLAB_UNCOUNTED.
///
/// It has two parameters because cooperative groups take any `Template<T>` for an operator on values of type T.
template <class Operator, class Operand>
struct CountedOperator {
  using Value = Operand;
  static constexpr const char* name = Operator::name;
  static constexpr Value identity = Operator::identity;

  __host__ __device__ __forceinline__ Value operator()(Value a, Value b) const {
    const Value result = Operator::combine(a, b);
#ifndef __CUDA_ARCH__
    if (a != identity && b != identity) ++host_work;
#elif !defined(SPANLAB_UNCOUNTED)
    if constexpr (sizeof(Value) == sizeof(std::uint64_t)) {
      asm volatile("// spanlab.op.b64 %0, %1, %2, %3;" ::"l"(a), "l"(b), "l"(identity), "l"(result));
    } else if constexpr (static_cast<Value>(0.5) != 0) {  // a float, without the cost of <type_traits>
      asm volatile("// spanlab.op.b32 %0, %1, %2, %3;" ::"f"(a), "f"(b), "f"(identity), "f"(result));
    } else {
      asm volatile("// spanlab.op.b32 %0, %1, %2, %3;" ::"r"(a), "r"(b), "r"(identity), "r"(result));
    }
#endif
    return result;
  }
};

template <class Operator>
using Counted = CountedOperator<Operator, typename Operator::Value>;

struct NoOperator {
  static constexpr const char* name = "";
};

/// Calls `function(Op{})` with the one of `Ops` that the call names. False if there is none.
template <class... Ops, class Function>
bool with_operator(const Call& call, Function function) {
  return ((__builtin_strcmp(call.op, Ops::name) == 0 && (function(Ops{}), true)) || ...);
}

}  // namespace spanlab

/// Defines call_task() as driver::`problem` applied to `function`, for the operator types that follow.
#define SPANLAB_DEFINE_TASK(function, problem, ...)                                                                  \
  namespace spanlab {                                                                                                \
  struct SubmittedTask {                                                                                             \
    template <class... Arguments>                                                                                    \
    static void on_host(Arguments&&... arguments) {                                                                  \
      ::function(static_cast<Arguments&&>(arguments)...);                                                            \
    }                                                                                                                \
    template <class... Arguments>                                                                                    \
    static __device__ __forceinline__ auto on_device(Arguments... arguments) {                                       \
      return ::function(arguments...);                                                                               \
    }                                                                                                                \
  };                                                                                                                 \
  bool call_task(const Call& spanlab_call) {                                                                         \
    return with_operator<__VA_ARGS__>(                                                                               \
        spanlab_call, [&](auto spanlab_op) { driver::problem<SubmittedTask, decltype(spanlab_op)>(spanlab_call); }); \
  }                                                                                                                  \
  }
