/// @file
/// The accesses that a later one might race with, for each cell of some memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "observers/race/releases.hpp"

namespace spanlab::observers {

/// Strong means volatile or atomic. Each kind is remembered apart, so that one never pushes out another.
enum class AccessKind : std::uint8_t { plain_write, strong_write, plain_read, strong_read };
constexpr std::size_t access_kind_count = 4;

constexpr bool is_write(AccessKind kind) { return kind <= AccessKind::strong_write; }
constexpr bool is_strong(AccessKind kind) {
  return kind == AccessKind::strong_write || kind == AccessKind::strong_read;
}

struct Record {
  Time time = 0;
  std::uint32_t block = 0;
  std::uint32_t site = 0;
  std::uint16_t thread = 0;
  bool is_atomic : 1 = false;
  bool is_volatile_shared : 1 = false;
  bool has_block_scope : 1 = false;
  bool value_was_replaced : 1 = false;  ///< for a store: the cell no longer holds what it wrote

  [[nodiscard]] Stamp stamp() const { return {time, block, thread}; }
};

/// A cell is as wide as the narrowest access to its page, and a plane of records exists only once it is needed. Memory
/// that is only written, in 16-byte pieces, costs one byte of history a byte.
class HistoryPage {
 public:
  static constexpr unsigned page_shift = 12;
  static constexpr std::uint32_t page_bytes = 1U << page_shift;
  /// Two accesses of each kind are kept. A third that is unordered with both takes the place of the nearer.
  static constexpr std::size_t planes_per_kind = 2;

  explicit HistoryPage(std::uint32_t bytes) : bytes_(bytes) {}

  [[nodiscard]] unsigned cell_shift() const { return cell_shift_; }
  /// Null if nothing of the sort was recorded.
  Record* plane(AccessKind kind, std::size_t which) {
    std::vector<Record>& records = planes_[index(kind, which)];
    return records.empty() ? nullptr : records.data();
  }
  Record* make_plane(AccessKind kind, std::size_t which) {
    planes_[index(kind, which)].resize(cell_count());
    return plane(kind, which);
  }

  /// Makes cells at most 2^shift bytes wide. If all records are older than `forgotten`, they need not be kept.
  void prepare(unsigned shift, Time forgotten, Time now) {
    if (shift != cell_shift_ && latest_ < forgotten) {
      planes_ = {};
      cell_shift_ = shift;
    }
    if (shift < cell_shift_) split_cells(shift);
    latest_ = now;
  }

 private:
  static std::size_t index(AccessKind kind, std::size_t which) {
    return (static_cast<std::size_t>(kind) * planes_per_kind) + which;
  }
  [[nodiscard]] std::size_t cell_count() const { return ((bytes_ - 1) >> cell_shift_) + 1; }

  void split_cells(unsigned shift) {
    const unsigned finer_by = cell_shift_ - shift;
    cell_shift_ = shift;
    for (std::vector<Record>& coarse : planes_) {
      if (coarse.empty()) continue;
      std::vector<Record> fine(cell_count());
      for (std::size_t cell = 0; cell < fine.size(); ++cell) fine[cell] = coarse[cell >> finer_by];
      coarse = std::move(fine);
    }
  }

  std::uint32_t bytes_;
  unsigned cell_shift_ = page_shift;
  Time latest_ = 0;
  std::array<std::vector<Record>, access_kind_count * planes_per_kind> planes_;
};

class History {
 public:
  /// The page of an offset, in memory of `total_bytes`.
  HistoryPage& page_at(std::uint32_t offset, std::uint32_t total_bytes) {
    const std::uint32_t number = offset >> HistoryPage::page_shift;
    if (pages_.size() <= number) pages_.resize(number + 1);
    if (!pages_[number]) {
      const std::uint32_t rest = total_bytes - (number << HistoryPage::page_shift);
      pages_[number] = std::make_unique<HistoryPage>(std::min(rest, HistoryPage::page_bytes));
    }
    return *pages_[number];
  }

 private:
  std::vector<std::unique_ptr<HistoryPage>> pages_;
};

}  // namespace spanlab::observers
