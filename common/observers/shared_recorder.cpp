#include "observers/shared_recorder.hpp"

#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

class SharedRecorder : public Observer {
 public:
  explicit SharedRecorder(std::vector<SharedValue>& values) : values_(values) {}
  [[nodiscard]] Interests interests() const override { return {.shared = true}; }

  void on_launch_begin(const Grid& grid) override {
    kernel_ = ptx::short_name(grid.launch.kernel);
    is_first_launch_ = kernels_.insert(kernel_).second;
    written_.clear();
    passes_.clear();
  }

  void on_access(const Access& access) override {
    if (!follows(*access.warp.block) || access.window != Window::shared || !access.writes()) return;
    // Every atomic is in a header of the toolkit. Any other store there is to a library's own storage.
    if (access.instruction.opcode != Opcode::atomic && access.warp.running.site().own_place().in_library) return;
    for (const unsigned lane : EachLane{access.lanes}) {
      auto [variable, offset] = accessed_variable(access, lane);
      const bool is_one_element = std::cmp_equal(variable.element_bytes, access.instruction.memory.bytes) &&
                                  std::cmp_less_equal(variable.element_bytes, sizeof(std::uint64_t));
      if (is_one_element && written_.size() < most_at_a_barrier) written_.emplace(offset, std::move(variable));
    }
  }

  void on_barrier(const Block& block, const Barrier& barrier) override {
    // Other warps go on past a barrier with a thread count, so memory has no one state there.
    if (!follows(block) || barrier.expected_threads != 0) return;
    const Location place = location_of(barrier.arrivals.front().path.site(), "");
    const std::uint32_t pass = ++passes_[place.line];
    for (const auto& [offset, variable] : std::exchange(written_, {})) {
      SharedValue& value = values_.emplace_back(SharedValue{kernel_, place, pass, variable.name, variable.index(offset),
                                                            variable.bytes == variable.element_bytes});
      std::memcpy(&value.bits, bytes_of(block.shared) + offset, variable.element_bytes);
    }
  }

 private:
  static constexpr std::size_t most_at_a_barrier = 1024;
  static constexpr std::size_t most_in_all = 8192;

  [[nodiscard]] bool follows(const Block& block) const {
    return is_first_launch_ && block.number == 0 && values_.size() < most_in_all;
  }

  std::vector<SharedValue>& values_;
  std::set<std::string> kernels_;
  std::string kernel_;
  bool is_first_launch_ = false;
  std::map<std::int64_t, Variable> written_;       ///< by offset
  std::map<std::uint32_t, std::uint32_t> passes_;  ///< by the barrier's line
};

}  // namespace

std::unique_ptr<Observer> make_shared_recorder(std::vector<SharedValue>& values) {
  return std::make_unique<SharedRecorder>(values);
}

}  // namespace spanlab::observers
