/// @file
/// How many stores and atomics each word of global memory has had in one launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <numeric>
#include <unordered_map>

#include "observers/counters/counters.hpp"

namespace spanlab::observers {

class WriteQueues {
 public:
  /// Counts the lanes' writes, and gives each its place in its address's queue, from 1.
  emulator::PerLane<std::uint32_t> enqueue(const emulator::Access& access) {
    emulator::PerLane<std::uint32_t> places;
    emulator::Words(0).store(places.data());
    // Every thread may have small blocks from malloc, and a page of queues for each would take gigabytes.
    if (access.allocation->kind == emulator::Allocation::Kind::heap && access.allocation->bytes < sizeof(Page)) {
      return places;
    }
    const emulator::Address first_word = access.allocation->address / word_bytes;
    const emulator::Address lowest = first_word + (access.offsets.front() / word_bytes);
    if (access.contiguous && access.lanes == emulator::all_lanes && access.instruction.memory.bytes == word_bytes &&
        lowest % words_per_page <= words_per_page - emulator::warp_size) {
      std::uint32_t* queues = &queue_of(lowest);
      (emulator::Words::load(queues) + 1).store(places.data());
      emulator::Words::load(places.data()).store(queues);
      return places;
    }
    for (const unsigned lane : emulator::EachLane{access.lanes}) {
      places[lane] = ++queue_of(first_word + (access.offsets[lane] / word_bytes));
    }
    return places;
  }

  /// Notes the hottest address and line, and starts again.
  void finish(Counts& launch) {
    for (const auto& [number, page] : pages_) {
      std::uint32_t hottest_word = 0;
      for (const std::uint32_t writes : *page) hottest_word = std::max(hottest_word, writes);
      raise_to(launch.hottest_address, hottest_word);
      for (std::size_t line = 0; line < words_per_page; line += words_per_line) {
        raise_to(launch.hottest_line, std::accumulate(&(*page)[line], &(*page)[line] + words_per_line, 0U));
      }
      page->fill(0);
    }
    pages_.clear();
    last_number_ = 0;
  }

 private:
  static constexpr std::size_t word_bytes = 4;
  static constexpr std::size_t words_per_line = 32;
  static constexpr std::size_t words_per_page = 1024;
  using Page = std::array<std::uint32_t, words_per_page>;

  std::uint32_t& queue_of(emulator::Address word) {
    if (word / words_per_page != last_number_) turn_to(word / words_per_page);
    return (*last_page_)[word % words_per_page];
  }

  void turn_to(emulator::Address number) {
    const auto [entry, is_new] = pages_.try_emplace(number);
    if (is_new) entry->second = pages_.size() <= pool_.size() ? &pool_[pages_.size() - 1] : &pool_.emplace_back();
    last_number_ = number;
    last_page_ = entry->second;
  }

  std::unordered_map<emulator::Address, Page*> pages_;
  std::deque<Page> pool_;  ///< kept from launch to launch
  emulator::Address last_number_ = 0;
  Page* last_page_ = nullptr;
};

}  // namespace spanlab::observers
