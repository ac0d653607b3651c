/// @file
/// The emulator's view of managed and pinned memory.
#pragma once

#include <cstddef>

namespace spanlab::runtime {

/// Whole pages of the shared file, mapped here. They are given back to the system when this is destroyed.
class SharedPages {
 public:
  /// Takes pages that have never been used. Throws std::system_error.
  explicit SharedPages(std::size_t bytes);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  std::size_t bytes_;
  std::size_t offset_;
  std::byte* data_ = nullptr;
};

}  // namespace spanlab::runtime
