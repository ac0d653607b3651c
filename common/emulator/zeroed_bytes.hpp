/// @file
/// Storage that takes memory only where it is written.
#pragma once

#include <cstddef>
#include <memory>

namespace spanlab::emulator {

class ZeroedBytes {
 public:
  ZeroedBytes() : ZeroedBytes(0) {}
  /// Throws std::bad_alloc.
  explicit ZeroedBytes(std::size_t bytes);

  /// Starts again as this many zeros.
  void clear(std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const { return bytes_ ? bytes_.get_deleter().bytes : 0; }

 private:
  struct Release {
    std::size_t bytes;
    void operator()(std::byte* first) const;
  };
  std::unique_ptr<std::byte, Release> bytes_;
};

}  // namespace spanlab::emulator
