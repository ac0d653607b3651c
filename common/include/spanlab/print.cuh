/// @file
/// Prints a value of any of the kit's operators readably, from a kernel or from host code.
#pragma once

#include <cstdint>
#include <cstdio>

#include <spanlab/operators.hpp>

namespace spanlab {
namespace detail {

__host__ __device__ constexpr bool is_same_name(const char* a, const char* b) {
  return *a == *b && (*a == '\0' || is_same_name(a + 1, b + 1));
}

// A line is one call of printf, so that the lines of different threads do not mix.
#ifdef __CUDA_ARCH__
#define SPANLAB_PRINT_WHO "block %u, thread %u: "
#define SPANLAB_PRINT_IDS                                         \
  (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x, \
      (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x,
#else
#define SPANLAB_PRINT_WHO "host: "
#define SPANLAB_PRINT_IDS
#endif
#define SPANLAB_PRINT(format, ...)                                                                             \
  (has_index ? printf(SPANLAB_PRINT_WHO "%s[%lld] = " format "\n", SPANLAB_PRINT_IDS name, index, __VA_ARGS__) \
             : printf(SPANLAB_PRINT_WHO "%s = " format "\n", SPANLAB_PRINT_IDS name, __VA_ARGS__))

template <bool has_index>
__host__ __device__ void print_range(const char* name, long long index, std::uint64_t value) {
  using ops::Interval;
  const bool is_poison = (value & Interval::poison) != 0;
  const std::uint64_t fields = is_poison ? value & ~(Interval::poison | Interval::swapped) : value;
  const long long high = static_cast<long long>(fields >> 32) - 1;
  const long long low = static_cast<long long>(fields & 0xffff'ffff) - 1;
  constexpr long long longest_input = 1 << 29;
  const bool fits = high <= longest_input && low <= longest_input;
  if (fits && is_poison && (high < 0 || low < 0)) {
    SPANLAB_PRINT("%s", "bad join with a zero");
  } else if (fits && is_poison) {
    SPANLAB_PRINT("bad join of ..%lld and %lld..", high - 1, low);
  } else if (fits && high >= 0 && low == high + 1) {
    SPANLAB_PRINT("element %lld", high);
  } else if (fits && high >= 0 && low > high) {
    SPANLAB_PRINT("elements %lld..%lld", high, low - 1);
  } else {
    SPANLAB_PRINT("%#llx, which is no range", static_cast<unsigned long long>(value));
  }
}

template <bool has_index, class Op>
__host__ __device__ void print_value(const char* name, long long index, typename Op::Value value) {
  using Value = typename Op::Value;
  constexpr bool is_affine = is_same_name(Op::name, ops::Affine::name) || is_same_name(Op::name, ops::Affine32::name);
  constexpr bool is_range = is_same_name(Op::name, ops::Interval::name);
  if (value == Op::identity) {
    SPANLAB_PRINT("%s", Op::identity == 0 ? "0 (identity)" : "identity");
  } else if constexpr (is_range) {
    print_range<has_index>(name, index, value);
  } else if constexpr (is_affine) {
    constexpr unsigned half = 4 * sizeof(Value);
    SPANLAB_PRINT("x -> %u x + %u", static_cast<unsigned>(value & ((Value{1} << half) - 1)),
                  static_cast<unsigned>(value >> half));
  } else if constexpr (static_cast<Value>(0.5) != 0) {
    SPANLAB_PRINT("%.9g", static_cast<double>(value));
  } else {
    SPANLAB_PRINT("%llu", static_cast<unsigned long long>(value));
  }
}

#undef SPANLAB_PRINT
#undef SPANLAB_PRINT_IDS
#undef SPANLAB_PRINT_WHO

}  // namespace detail

/// Prints a line such as "block 0, thread 3: total = elements 0..3". `op` only says how to read the value.
template <class Op>
__host__ __device__ void print(const char* name, typename Op::Value value, Op /*op*/) {
  detail::print_value<false, Op>(name, 0, value);
}

/// Prints a line such as "block 0, thread 3: tile[7] = elements 4..7".
template <class Op>
__host__ __device__ void print(const char* name, long long index, typename Op::Value value, Op /*op*/) {
  detail::print_value<true, Op>(name, index, value);
}

}  // namespace spanlab
