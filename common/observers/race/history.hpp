/// @file
/// The accesses that a later one might race with, for each cell of some memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "emulator/words.hpp"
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
  static constexpr std::uint32_t thread_field = 0x3ff;
  static constexpr std::uint32_t atomic = 1U << 10;
  static constexpr std::uint32_t volatile_shared = 1U << 11;
  static constexpr std::uint32_t block_scope = 1U << 12;
  /// For a store: the cell no longer holds what it wrote.
  static constexpr std::uint32_t value_replaced = 1U << 13;
  static constexpr std::uint32_t async_copy = 1U << 14;
  /// An asynchronous copy that nothing has waited for. Its time is `never`, and it precedes not even its own thread.
  static constexpr std::uint32_t in_flight = 1U << 15;
  static constexpr std::uint32_t frees = 1U << 16;
  static constexpr Time never = ~Time{0};

  Time time = 0;
  std::uint32_t block = 0;
  std::uint32_t site = 0;
  std::uint32_t thread_and_traits = 0;

  [[nodiscard]] std::uint32_t thread() const { return thread_and_traits & thread_field; }
  [[nodiscard]] bool has(std::uint32_t trait) const { return (thread_and_traits & trait) != 0; }
  [[nodiscard]] Stamp stamp() const { return {time, block, thread()}; }
};

/// One record for each cell of a page, field by field, so that a warp's 32 neighbouring cells are checked at once.
class Plane {
 public:
  [[nodiscard]] bool exists() const { return words_ != nullptr; }
  void create(std::size_t cells) {
    field_size_ = static_cast<std::uint32_t>(cells);
    words_ = std::make_unique<std::uint32_t[]>((field_count * cells) + (2 * margin));
  }

  [[nodiscard]] Record operator[](std::size_t cell) const {
    return {times()[cell], blocks()[cell], sites()[cell], threads()[cell]};
  }
  void set(std::size_t cell, const Record& record) {
    latest_ = std::max(latest_, record.time);
    field(0)[cell] = record.time;
    field(1)[cell] = record.block;
    field(2)[cell] = record.site;
    field(3)[cell] = record.thread_and_traits;
  }
  void add_trait(std::size_t cell, std::uint32_t trait) { field(3)[cell] |= trait; }

  /// Lane i has the cell `first + i`, and `record` is lane 0's. Lanes that take no part may lie off the page.
  void set_lanes(std::ptrdiff_t first, const Record& record, emulator::LaneMask lanes) {
    using emulator::Words;
    latest_ = std::max(latest_, record.time);
    Words(record.time).store(field(0) + first, lanes);
    Words(record.block).store(field(1) + first, lanes);
    Words(record.site).store(field(2) + first, lanes);
    (Words::lane_numbers() + record.thread_and_traits).store(field(3) + first, lanes);
  }

  /// No record is later.
  [[nodiscard]] Time latest() const { return latest_; }
  [[nodiscard]] const std::uint32_t* times() const { return &words_[margin]; }
  [[nodiscard]] const std::uint32_t* blocks() const { return times() + field_size_; }
  [[nodiscard]] const std::uint32_t* sites() const { return blocks() + field_size_; }
  [[nodiscard]] const std::uint32_t* threads() const { return sites() + field_size_; }

 private:
  static constexpr std::size_t field_count = 4;
  static constexpr std::size_t margin = emulator::warp_size;

  std::uint32_t* field(std::size_t index) { return &words_[margin + (index * field_size_)]; }

  std::unique_ptr<std::uint32_t[]> words_;
  std::uint32_t field_size_ = 0;
  Time latest_ = 0;
};

/// A cell is as wide as the narrowest access to its page, and a plane exists only once it is needed. Memory that is
/// only written, in 16-byte pieces, costs one byte of history a byte.
class HistoryPage {
 public:
  static constexpr unsigned page_shift = 12;
  static constexpr std::uint32_t page_bytes = 1U << page_shift;
  /// Each kind has two planes for the launch at hand. Its spare planes take the accesses that lose their place there
  /// and come from another stream or block. A block's own further readers go to its ReadLog.
  static constexpr unsigned main_planes = 2;
  static constexpr unsigned planes_per_kind = 8;

  /// A set of planes: bit i stands for the plane numbered i.
  using Planes = std::uint32_t;
  static constexpr unsigned number_of(AccessKind kind, unsigned which) {
    return (static_cast<unsigned>(kind) * planes_per_kind) + which;
  }
  static constexpr AccessKind kind_of(unsigned number) { return static_cast<AccessKind>(number / planes_per_kind); }
  static constexpr Planes planes_of(AccessKind kind) { return 0xffU << number_of(kind, 0); }

  explicit HistoryPage(std::uint32_t bytes) : bytes_(bytes) {}

  [[nodiscard]] unsigned cell_shift() const { return cell_shift_; }
  [[nodiscard]] std::size_t cell_count() const { return ((bytes_ - 1) >> cell_shift_) + 1; }
  /// The numbers of those among `planes` that exist.
  [[nodiscard]] emulator::EachLane existing(Planes planes) const { return {planes & existing_}; }
  Plane& plane(unsigned number) { return planes_[number]; }
  Plane& make_plane(AccessKind kind, unsigned which) {
    const unsigned number = number_of(kind, which);
    if (!planes_[number].exists()) planes_[number].create(cell_count());
    existing_ |= 1U << number;
    return planes_[number];
  }

  /// The asynchronous copy of `copy`'s thread to or from these bytes of the page has arrived.
  void end_copy(AccessKind kind, std::uint32_t offset, std::uint32_t bytes, const Stamp& copy) {
    for (const unsigned number : existing(planes_of(kind))) {
      for (std::uint32_t cell = offset >> cell_shift_; cell << cell_shift_ < offset + bytes; ++cell) {
        Record record = planes_[number][cell];
        if (!record.has(Record::in_flight) || record.block != copy.block || record.thread() != copy.thread) continue;
        record.time = copy.time;
        record.thread_and_traits &= ~Record::in_flight;
        planes_[number].set(cell, record);
      }
    }
  }

  /// Makes cells at most 2^shift bytes wide. If all records are older than `forgotten`, they need not be kept.
  void prepare(unsigned shift, Time forgotten, Time now) {
    if (shift != cell_shift_) change_cells(shift, latest_ < forgotten);
    latest_ = now;
  }

 private:
  void change_cells(unsigned shift, bool can_forget) {
    if (can_forget) {
      planes_ = {};
      existing_ = 0;
    } else if (shift > cell_shift_) {
      return;
    }
    const unsigned old_shift = std::exchange(cell_shift_, shift);
    for (const unsigned number : emulator::EachLane{existing_}) {
      Plane fine;
      fine.create(cell_count());
      for (std::size_t cell = 0; cell < cell_count(); ++cell)
        fine.set(cell, planes_[number][cell >> (old_shift - shift)]);
      planes_[number] = std::move(fine);
    }
  }

  std::uint32_t bytes_;
  unsigned cell_shift_ = page_shift;
  Time latest_ = 0;
  Planes existing_ = 0;
  std::array<Plane, access_kind_count * planes_per_kind> planes_;
};

class History {
 public:
  /// The page of an offset, in memory of `total_bytes`.
  HistoryPage& page_at(std::uint32_t offset, std::uint32_t total_bytes) {
    const std::uint32_t number = offset >> HistoryPage::page_shift;
    return number < pages_.size() && pages_[number] ? *pages_[number] : add_page(number, total_bytes);
  }

  /// Calls `visit` with each record in these planes, its kind and its cell's offset.
  template <class Visit>
  void for_each_record(HistoryPage::Planes planes, Visit visit) {
    for (std::uint32_t page_number = 0; page_number < pages_.size(); ++page_number) {
      HistoryPage* const page = pages_[page_number].get();
      if (page == nullptr) continue;
      for (const unsigned number : page->existing(planes)) {
        for (std::uint32_t cell = 0; cell < page->cell_count(); ++cell) {
          visit(page->plane(number)[cell], HistoryPage::kind_of(number),
                (page_number << HistoryPage::page_shift) + (cell << page->cell_shift()));
        }
      }
    }
  }

 private:
  HistoryPage& add_page(std::uint32_t number, std::uint32_t total_bytes) {
    if (pages_.size() <= number) pages_.resize(number + 1);
    const std::uint32_t rest = total_bytes - (number << HistoryPage::page_shift);
    pages_[number] = std::make_unique<HistoryPage>(std::min(rest, HistoryPage::page_bytes));
    return *pages_[number];
  }

  std::vector<std::unique_ptr<HistoryPage>> pages_;
};

}  // namespace spanlab::observers
