/// @file
/// Library routines to time beside an assignment's tasks.
///
/// They are defined in grading/peers.cu, or in peers.cu beside the references if they would give an answer away. A peer
/// has a task's signature and goes through the same driver, so it is timed and verified in just the same way.
#pragma once

#include <type_traits>

#include <spanlab/driver.cuh>
#include <spanlab/peer_list.hpp>

namespace spanlab {

/// Whether a task's `op` is addition. Libraries tune for their own plus, and a fair peer lets them.
template <class Op>
constexpr bool is_sum = false;
template <class Operator>
constexpr bool is_sum<Counted<Operator>> = std::is_base_of_v<ops::Sum<typename Operator::Value>, Operator>;

/// A CUB routine is called twice: first it says how much scratch memory it needs.
template <class Routine>
void run_cub(Workspace& workspace, Routine routine) {
  std::size_t bytes = 0;
  routine(nullptr, bytes);
  routine(workspace.alloc<char>(bytes), bytes);
}

}  // namespace spanlab

/// Offers `function` as the peer `name` of every task of `problem`, for the operator types that follow: such as
/// `Counted<ops::Add>`, or `NoOperator`. It is a task in a namespace of its own.
#define SPANLAB_DEFINE_PEER(name, function, problem, ...)                           \
  namespace name##_as_##problem {                                                   \
    namespace spanlab {                                                             \
    using namespace ::spanlab;                                                      \
    }                                                                               \
    SPANLAB_DEFINE_TASK(function, problem, __VA_ARGS__)                             \
    const bool listed = ::spanlab::add_peer({#name, #problem, spanlab::call_task}); \
  }
