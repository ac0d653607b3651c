/// @file
/// Pads a solution with work that reaches no output, of every kind that a contract's lower bound might ask for.
#pragma once

#include <string_view>

namespace spanlab::cli::testing {

/// These follow a solution, with ASSIGNMENT and TASK replaced. Each defines the function ASSIGNMENT::padded.
constexpr std::string_view dead_work_in_a_thread = R"(
namespace ASSIGNMENT {
template <class T, class Op>
__device__ T padded(T x, Op op, T identity) {
  T dead = x;
  for (unsigned distance = 1; distance < 32; distance *= 2) dead = op(__shfl_up_sync(~0U, dead, distance), dead);
  return TASK(x, op, identity);
}
}
)";

constexpr std::string_view dead_launches = R"(
#include <tuple>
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

template <class Wanted, class First, class... Rest>
auto& first_of(First& first, Rest&... rest) {
  if constexpr (std::is_same_v<std::remove_const_t<First>, Wanted>) return first; else return first_of<Wanted>(rest...);
}
template <class Op, class... Arguments>
void with_operator(Op op, std::size_t n, spanlab::Workspace& workspace, Arguments&... arguments) {
  using T = typename Op::Value;
  T* stored = workspace.alloc<T>(n);
  join<<<n / 256 + 1, 256>>>(first_of<const T*>(arguments...), n, stored, op);
  swap<<<n / 256 + 1, 256>>>(stored, n, workspace.alloc<unsigned>(n));
}
}
namespace ASSIGNMENT {
template <class... Arguments>
void padded(Arguments&&... arguments) {
  const std::size_t n = dead::first_of<std::size_t>(arguments...);
  spanlab::Workspace& workspace = dead::first_of<spanlab::Workspace>(arguments...);
  const auto* in = reinterpret_cast<const unsigned char*>(std::get<0>(std::tie(arguments...)));
  unsigned* counters = workspace.alloc<unsigned>(256);
  dead::count<<<n / 256 + 1, 256>>>(in, n, counters, workspace.alloc<unsigned>(n / 256 + 1));
  for (int each = 0; each < 20; ++each) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    dead::swap<<<64, 256, 0, stream>>>(in, n < 1 ? n : 1, counters);
    cudaStreamDestroy(stream);
  }
  const auto pad = [&](auto& argument) {
    if constexpr (requires { argument.identity; }) dead::with_operator(argument, n, workspace, arguments...);
  };
  (pad(arguments), ...);
  TASK(arguments...);
}
}
)";

}  // namespace spanlab::cli::testing
