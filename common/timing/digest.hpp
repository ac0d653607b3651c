/// @file
/// A checksum that host and device compute alike, so that a gibibyte of output can be verified after every timed run
/// without leaving the GPU, and without the expected output ever reaching the student's process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#ifdef __CUDACC__
#define SPANLAB_TIMING_HOST_DEVICE __host__ __device__
#else
#define SPANLAB_TIMING_HOST_DEVICE
#endif

namespace spanlab::timing {

/// A buffer's digest is the sum of these over its 8-byte words, the last padded with zeros; so any order will do.
/// For one index, no two words have the same term: a single wrong word always shows.
SPANLAB_TIMING_HOST_DEVICE constexpr std::uint64_t digest_term(std::uint64_t word, std::uint64_t index) {
  std::uint64_t mixed = word + (index + 1) * 0x9e3779b97f4a7c15;  // SplitMix64's step and finaliser
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

inline std::uint64_t digest(std::span<const std::byte> bytes) {
  constexpr std::size_t word_bytes = sizeof(std::uint64_t);
  const std::size_t whole_words = bytes.size() / word_bytes;
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < whole_words; ++index) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[index * word_bytes], word_bytes);
    sum += digest_term(word, index);
  }
  if (const auto rest = bytes.subspan(whole_words * word_bytes); !rest.empty()) {
    std::uint64_t word = 0;
    std::memcpy(&word, rest.data(), rest.size());
    sum += digest_term(word, whole_words);
  }
  return sum;
}

/// Folds the digest of buffer number `index` into that of several.
constexpr std::uint64_t add_digest(std::uint64_t total, std::uint64_t of_buffer, std::size_t index) {
  return total + digest_term(of_buffer, index);
}

}  // namespace spanlab::timing
