/// @file
/// The value that each byte of an allocation, a block's shared memory or a warp's local memory holds.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "observers/usefulness/value_graph.hpp"

namespace spanlab::observers {

/// Takes room only for the pages that get a value from the data.
class MemoryValues {
 public:
  struct Cell {
    Value value = independent;
    std::uint16_t first_writer = 0;  ///< these two differ if several threads stored the same bits
    std::uint16_t last_writer = 0;
  };

  [[nodiscard]] Cell get(std::uint32_t offset) const {
    const std::size_t page = offset / page_cells;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[offset % page_cells] : Cell{};
  }

  /// Returns how many bytes of the emulator's memory that took.
  std::size_t set(std::uint32_t offset, Cell cell) {
    const std::size_t page = offset / page_cells;
    const bool is_new = page >= pages_.size() || !pages_[page];
    if (is_new) {
      if (cell.value == independent) return 0;
      if (page >= pages_.size()) pages_.resize(page + 1);
      pages_[page] = std::make_unique<Page>();
    }
    (*pages_[page])[offset % page_cells] = cell;
    return is_new ? sizeof(Page) : 0;
  }

  [[nodiscard]] bool is_empty() const { return pages_.empty(); }

  /// Keeps its pages, for the next block.
  void forget() {
    for (const std::unique_ptr<Page>& page : pages_) {
      if (page) page->fill({});
    }
  }

 private:
  static constexpr std::size_t page_cells = 256;
  using Page = std::array<Cell, page_cells>;

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace spanlab::observers
