/// @file
/// The associative operators that tasks are given. A manifest names one as its type does, in snake case.
///
/// Each has a `Value`, an `identity`, and `combine`, which is the bare function. Device code spells some out in PTX,
/// since a debug build turns every `?:` into a branch, and the emulator spends most of its time here.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define SPANLAB_INLINE __host__ __device__ __forceinline__
#else
#define SPANLAB_INLINE inline
#endif

namespace spanlab::ops {

/// Joins adjacent ranges of indices, and gives poison for any other pair. A race-free scan that is right for this
/// operator at one length is right for all (Chong, Donaldson and Ketema, POPL 2014).
///
/// A range holds its begin in the high word and its end in the low one. They count from 1, so zero is no range.
/// Poison holds the seam that did not fit: the left operand's end in the high word, the right one's begin in the low.
struct Interval {
  using Value = std::uint64_t;
  static constexpr const char* name = "interval";
  static constexpr Value identity = 0x7fff'ffff'7fff'ffff;
  static constexpr Value poison = Value{1} << 63;
  static constexpr Value swapped = Value{1} << 62;  ///< poison of two ranges that fit the other way round

  /// The elements from `first` up to, but without, `last`.
  static constexpr Value range(std::uint64_t first, std::uint64_t last) { return (first + 1) << 32 | (last + 1); }

  static SPANLAB_INLINE Value combine(Value a, Value b) {
#ifdef __CUDA_ARCH__
    Value joined;
    asm("{ .reg .b32 a_begin, a_end, b_begin, b_end, tag; .reg .b64 r; .reg .pred p;\n"
        "mov.b64 {a_end, a_begin}, %1; mov.b64 {b_end, b_begin}, %2;\n"
        "setp.eq.u32 p, b_end, a_begin; selp.b32 tag, 0xc0000000, 0x80000000, p; or.b32 tag, tag, a_end;\n"
        "setp.eq.u32 p, a_end, b_begin; selp.b32 a_begin, a_begin, tag, p; selp.b32 b_end, b_end, b_begin, p;\n"
        "mov.b64 r, {b_end, a_begin};\n"
        "setp.eq.u64 p, %1, %3; setp.lt.or.s64 p, %2, 0, p; selp.b64 r, %2, r, p;\n"
        "setp.eq.u64 p, %2, %3; setp.lt.or.s64 p, %1, 0, p; selp.b64 %0, %1, r, p; }"
        : "=l"(joined)
        : "l"(a), "l"(b), "n"(identity));
    return joined;
#else
    if (b == identity || (a & poison)) return a;
    if (a == identity || (b & poison)) return b;
    constexpr Value low = 0xffff'ffff;
    if ((a & low) == b >> 32) return (a & ~low) | (b & low);
    return poison | ((b & low) == a >> 32 ? swapped : 0) | a << 32 | b >> 32;
#endif
  }
};

/// Composes maps x -> scale * x + shift, modulo 2^32, with the scale in the low word. It does not commute.
struct Affine {
  using Value = std::uint64_t;
  static constexpr const char* name = "affine";
  static constexpr Value identity = 1;

  static SPANLAB_INLINE Value combine(Value a, Value b) {
#ifdef __CUDA_ARCH__
    Value composed;
    asm("{ .reg .b32 a_scale, a_shift, b_scale, b_shift;\n"
        "mov.b64 {a_scale, a_shift}, %1; mov.b64 {b_scale, b_shift}, %2;\n"
        "mul.lo.u32 a_scale, a_scale, b_scale; mad.lo.u32 a_shift, a_shift, b_scale, b_shift;\n"
        "mov.b64 %0, {a_scale, a_shift}; }"
        : "=l"(composed)
        : "l"(a), "l"(b));
    return composed;
#else
    return ((a >> 32) * b + (b >> 32)) << 32 | static_cast<std::uint32_t>(a * b);
#endif
  }
};

/// The same modulo 2^16, for code that treats 4-byte values in a way of their own.
struct Affine32 {
  using Value = std::uint32_t;
  static constexpr const char* name = "affine32";
  static constexpr Value identity = 1;
  static SPANLAB_INLINE Value combine(Value a, Value b) {
    return (((a & 0xffff'0000) * b + b) & 0xffff'0000) | (a * b & 0xffff);
  }
};

template <class T>
struct Sum {
  using Value = T;
  static constexpr Value identity = 0;
  static SPANLAB_INLINE Value combine(Value a, Value b) { return a + b; }
};
struct Add : Sum<std::uint32_t> {
  static constexpr const char* name = "add";
};
struct Add64 : Sum<std::uint64_t> {
  static constexpr const char* name = "add64";
};
/// Its inputs are small whole numbers, so every sum is exact.
struct AddFloat : Sum<float> {
  static constexpr const char* name = "add_float";
};

/// Of odd numbers, with wrap-around. It commutes, no atomic computes it, and every operand leaves a trace.
template <class T>
struct OddProduct {
  using Value = T;
  static constexpr Value identity = 1;
  static SPANLAB_INLINE Value combine(Value a, Value b) { return a * b; }
};
struct Product : OddProduct<std::uint32_t> {
  static constexpr const char* name = "product";
};
struct Product64 : OddProduct<std::uint64_t> {
  static constexpr const char* name = "product64";
};

struct Min {
  using Value = std::uint32_t;
  static constexpr const char* name = "min";
  static constexpr Value identity = 0xffff'ffff;
  static SPANLAB_INLINE Value combine(Value a, Value b) {
#ifdef __CUDA_ARCH__
    asm("min.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#else
    return b < a ? b : a;
#endif
  }
};

struct Max {
  using Value = float;
  static constexpr const char* name = "max";
  static constexpr Value identity = -__builtin_huge_valf();
  static SPANLAB_INLINE Value combine(Value a, Value b) {
#ifdef __CUDA_ARCH__
    asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a < b ? b : a;
#endif
  }
};

}  // namespace spanlab::ops
