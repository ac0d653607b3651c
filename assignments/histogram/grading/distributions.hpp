/// @file
/// The ways in which an input is spread over the bins.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <stdexcept>

#include <spanlab/grading/values.hpp>

namespace spanlab::grading {
namespace distributions {

/// A number below `count`, from the high half of some random bits.
constexpr std::uint64_t below(std::uint64_t count, std::uint64_t bits) { return (bits >> 32) * count >> 32; }

/// Sets each index to `pick` of its own random bits.
template <class Index, class Pick>
void draw(std::span<Index> indices, std::uint64_t seed, Pick pick) {
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<Index>(pick(random_bits(seed, i)));
}

/// `Count` evenly spaced bins, the first and the last among them.
template <std::uint64_t Count, class Index>
void few_values(std::span<Index> indices, std::uint64_t bin_count, std::uint64_t seed) {
  draw(indices, seed, [=](std::uint64_t bits) { return below(Count, bits) * (bin_count - 1) / (Count - 1); });
}

/// Every bin in turn, in runs of about equal length.
template <class Index>
void sorted(std::span<Index> indices, std::uint64_t bin_count) {
  for (std::uint64_t bin = 0; bin < bin_count; ++bin) {
    std::fill(indices.begin() + bin * indices.size() / bin_count,
              indices.begin() + (bin + 1) * indices.size() / bin_count, static_cast<Index>(bin));
  }
}

/// Zipf's law in steps: bin 0, the next two, the next four and so on get an equal share.
template <class Index>
void zipf(std::span<Index> indices, std::uint64_t bin_count, std::uint64_t seed) {
  const auto octaves = static_cast<std::uint64_t>(std::bit_width(bin_count - 1));
  draw(indices, seed, [=](std::uint64_t bits) {
    const std::uint64_t first = (std::uint64_t{1} << below(octaves, bits)) - 1;
    return std::min(first + (bits & first), bin_count - 1);
  });
}

/// Like the rows of a photograph: gradients with a little noise, and flat stretches of clipped black and white.
template <class Index>
void image(std::span<Index> indices, std::uint64_t bin_count, std::uint64_t seed) {
  constexpr std::int64_t gradient_length = 256;
  constexpr std::uint64_t noise_levels = 4;
  const auto level = [=](std::uint64_t knot) {
    const std::uint64_t clipped = bin_count / 8;
    return static_cast<std::int64_t>(below(bin_count + 2 * clipped, random_bits(~seed, knot)) - clipped);
  };
  for (std::size_t first = 0; first < indices.size(); first += gradient_length) {
    const std::int64_t from = level(first / gradient_length);
    const std::int64_t rise = level(first / gradient_length + 1) - from;
    std::int64_t step = 0;
    draw(indices.subspan(first, std::min<std::size_t>(gradient_length, indices.size() - first)), seed + first,
         [&](std::uint64_t bits) {
           const auto noise = static_cast<std::int64_t>(bits % noise_levels);
           return std::clamp<std::int64_t>(from + rise * step++ / gradient_length + noise, 0, bin_count - 1);
         });
  }
}

/// Fifteen in sixteen go to one bin, and the rest anywhere.
template <class Index>
void hot_bin(std::span<Index> indices, std::uint64_t bin_count, std::uint64_t seed) {
  const std::uint64_t hot = below(bin_count, seed);
  draw(indices, seed, [=](std::uint64_t bits) { return bits % 16 == 0 ? below(bin_count, bits) : hot; });
}

/// Half are to be skipped: those just past the end, those that look negative, and those whose low bits name a bin.
template <class Index>
void out_of_range(std::span<Index> indices, std::uint64_t bin_count, std::uint64_t seed) {
  draw(indices, seed, [=](std::uint64_t bits) {
    const std::uint64_t bin = below(bin_count, bits);
    const std::array<std::uint64_t, 4> beyond{bin_count, 0xffff'ffff, 0x8000'0000 | bin,
                                              2 * std::bit_ceil(bin_count) + bin};
    return bits % 2 == 0 ? bin : beyond[bits / 2 % beyond.size()];
  });
}

}  // namespace distributions

/// Writes the bin of each element of the input that a spec names.
template <class Index>
void fill_indices(std::span<Index> indices, std::uint64_t bin_count, const Spec& spec) {
  using namespace distributions;
  const std::uint64_t seed = random_bits(~spec.seed, 0);  // the values have spec.seed
  if (spec.input == "uniform") {
    draw(indices, seed, [=](std::uint64_t bits) { return below(bin_count, bits); });
  } else if (spec.input == "sixteen_values") {
    few_values<16>(indices, bin_count, seed);
  } else if (spec.input == "two_values") {
    few_values<2>(indices, bin_count, seed);
  } else if (spec.input == "constant") {
    std::ranges::fill(indices, static_cast<Index>(below(bin_count, seed)));
  } else if (spec.input == "sorted") {
    sorted(indices, bin_count);
  } else if (spec.input == "zipf") {
    zipf(indices, bin_count, seed);
  } else if (spec.input == "image") {
    image(indices, bin_count, seed);
  } else if (spec.input == "hot_bin") {
    hot_bin(indices, bin_count, seed);
  } else if (spec.input == "out_of_range" && sizeof(Index) > 1) {
    out_of_range(indices, bin_count, seed);
  } else {
    throw std::invalid_argument("histogram has no input `" + spec.input + "`");
  }
}

}  // namespace spanlab::grading
