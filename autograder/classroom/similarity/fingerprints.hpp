/// @file
/// Turns C++ into hashes of its overlapping runs of tokens, as MOSS does. Names, layout, comments and the order of the
/// definitions leave no trace in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace spanlab::similarity {

struct Fingerprint {
  std::uint64_t hash = 0;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
};

/// Returns one for each run of `length` tokens within a definition. Any text will do, whether or not it compiles.
std::vector<Fingerprint> fingerprints_of(std::string_view code, std::size_t length);

}  // namespace spanlab::similarity
