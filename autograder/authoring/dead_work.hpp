/// @file
/// Pads a solution with work that reaches no output, of every kind that a contract's lower bound might ask for.
#pragma once

#include <string_view>

namespace spanlab::authoring {

/// These follow a solution, with @ASSIGNMENT@ and @TASK@ replaced. Each defines a function `padded` beside the task.
/// This one is for a task that runs on the device.
constexpr std::string_view dead_work_in_a_thread = R"(
namespace dead {
template <class T, class Argument>
__device__ void scan(T x, Argument op) {
  if constexpr (requires { op.identity; }) {
    for (unsigned distance = 1; distance < 32; distance *= 2) x = op(__shfl_up_sync(~0U, x, distance), x);
  }
}
}
namespace @ASSIGNMENT@ {
template <class T, class... Rest>
__device__ auto padded(T x, Rest... rest) -> decltype(@TASK@(x, rest...)) {
  (dead::scan(x, rest), ...);
  return @TASK@(x, rest...);
}
}
)";

/// It reads the task's first array, and takes its first std::size_t for the length, or else its first integer.
constexpr std::string_view dead_launches = R"(
#include <type_traits>
namespace dead {
template <class T, class Op>
__global__ void join(const T* in, std::size_t n, T* stored, Op op) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  T x = in[i];
  for (std::size_t k = 1; k < (i == 0 ? n : 9); ++k) x = op(x, in[(i + k) % n]);
  stored[i] = x;
}
__global__ void count(const unsigned char* in, std::size_t n, unsigned* counters, unsigned* stored) {
  __shared__ unsigned table[256];
  __shared__ unsigned cells[32];
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned byte = i < n ? in[i] : 0;
  table[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&table[byte], 1);
  atomicAdd(&counters[byte], 1);
  cells[threadIdx.x % 32] = byte;
  __syncthreads();
  if (threadIdx.x < 32) stored[blockIdx.x] = table[byte] + __ballot_sync(~0U, cells[31 - threadIdx.x]);
}
template <class T>
__global__ void swap(const T* stored, std::size_t n, unsigned* words) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicCAS(&words[i], 0, static_cast<unsigned>(stored[i]));
}

template <template <class> class Is, class First, class... Rest>
auto first_that(First& first, Rest&... rest) {
  if constexpr (Is<std::remove_const_t<First>>::value) return first; else return first_that<Is>(rest...);
}
template <class Wanted>
struct Same {
  template <class T> using As = std::is_same<T, Wanted>;
};
template <class... Arguments>
std::size_t length(Arguments&... arguments) {
  constexpr bool has_size = (std::is_same_v<std::remove_const_t<Arguments>, std::size_t> || ...);
  if constexpr (has_size) return first_that<Same<std::size_t>::As>(arguments...);
  else return first_that<std::is_integral>(arguments...);
}
// A task need not take a Workspace, so this asks the stand-in runtime as a Workspace does.
extern "C" void* spanlab_workspace_alloc(std::size_t count, std::size_t element_bytes);
template <class T>
T* scratch(std::size_t count) { return static_cast<T*>(spanlab_workspace_alloc(count, sizeof(T))); }

template <class Op, class... Arguments>
void with_operator(Op op, std::size_t n, Arguments&... arguments) {
  using T = typename Op::Value;
  T* stored = scratch<T>(n);
  join<<<n / 256 + 1, 256>>>(first_that<Same<const T*>::template As>(arguments...), n, stored, op);
  swap<<<n / 256 + 1, 256>>>(stored, n, scratch<unsigned>(n));
}
}
namespace @ASSIGNMENT@ {
template <class... Arguments>
auto padded(Arguments&&... arguments) -> decltype(@TASK@(arguments...), void()) {
  const std::size_t n = dead::length(arguments...);
  const auto* in = reinterpret_cast<const unsigned char*>(dead::first_that<std::is_pointer>(arguments...));
  unsigned* counters = dead::scratch<unsigned>(256);
  dead::count<<<n / 256 + 1, 256>>>(in, n, counters, dead::scratch<unsigned>(n / 256 + 1));
  for (int each = 0; each < 20; ++each) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    dead::swap<<<64, 256, 0, stream>>>(in, n < 1 ? n : 1, counters);
    cudaStreamDestroy(stream);
  }
  const auto pad = [&](auto& argument) {
    if constexpr (requires { argument.identity; }) dead::with_operator(argument, n, arguments...);
  };
  (pad(arguments), ...);
  @TASK@(arguments...);
}
}
)";

}  // namespace spanlab::authoring
