/// @file
/// The kernel from which the kit calls a warp scan or a block scan, and the library's too.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

constexpr unsigned max_block_threads = 1024;

/// The scalars of a call.
struct Shape {
  unsigned n;
  unsigned threads;  ///< in a block
  unsigned calls;    ///< a block scans so many tiles, with no barrier between them
  unsigned repeats;  ///< times that each tile is scanned, its results being the next input

  static Shape of(const Call& call) {
    const auto scalar = [&call](std::size_t index) { return static_cast<unsigned>(call.scalars[index]); };
    return {scalar(0), scalar(1), scalar(2), scalar(3)};
  }
};

/// Threads past the end take part with the identity, since a task may count on every thread.
///
/// `OneTile` removes the loop over tiles. The compiler hoists a task's tests of its lane out of that loop, to before
/// the first load, where memory's latency no longer hides them: 5% of a lone warp scan's time, which no plain kernel
/// pays.
template <class Task, class Op, bool Segmented, unsigned MaxThreads, bool OneTile, class T>
__global__ void __launch_bounds__(MaxThreads) call_scans(const T* in, T* out, const bool* heads, Shape shape) {
  const unsigned calls = OneTile ? 1 : shape.calls;
  unsigned i = blockIdx.x * calls * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (unsigned call = 0; call < calls; ++call, i += blockDim.x) {
    T x = i < shape.n ? in[i] : T{Op::identity};
    const bool head = Segmented && i < shape.n && heads[i];
#pragma unroll 1
    for (unsigned repeat = 0; repeat < shape.repeats; ++repeat) {
      if constexpr (Segmented) {
        x = Task::on_device(x, head, Op{}, T{Op::identity});
      } else {
        x = Task::on_device(x, Op{}, T{Op::identity});
      }
    }
    if (i < shape.n) out[i] = x;
  }
}

template <class Task, class Op, bool Segmented = false, unsigned MaxThreads = max_block_threads>
void launch_scans(const Call& call) {
  using T = Op::Value;
  const Shape shape = Shape::of(call);
  if (shape.n == 0) return;
  const unsigned blocks = (shape.n - 1) / (shape.threads * shape.calls) + 1;
  auto* kernel = call_scans<Task, Op, Segmented, MaxThreads, false, T>;
#ifdef SPANLAB_UNCOUNTED
  if (shape.calls == 1) kernel = call_scans<Task, Op, Segmented, MaxThreads, true, T>;
#endif
  kernel<<<blocks, shape.threads>>>(call.buffer<const T>(0), call.buffer<T>(1), call.buffer<const bool>(2), shape);
}

template <class Task, class Op>
void warp(const Call& call) {
  launch_scans<Task, Op>(call);
}

template <class Task, class Op>
void segmented(const Call& call) {
  launch_scans<Task, Op, true>(call);
}

template <class Task, class Op>
void block(const Call& call) {
  launch_scans<Task, Op>(call);  // only the answer differs
}

}  // namespace spanlab::driver
