#include "emulator/compute/handlers.hpp"

#include <array>
#include <cfenv>

namespace spanlab::emulator::compute {
namespace {

class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : changed_(rounding != Rounding::nearest) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (changed_) std::fesetround(modes[static_cast<std::size_t>(rounding)]);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
  ~RoundingScope() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_;
};

bool is_predicate(Slot slot) { return slot.bytes == 0; }

}  // namespace

void merge_lanes(std::uint32_t* to, const std::uint32_t* from, LaneMask lanes) { assign_lanes(to, from, lanes); }
void merge_lanes(std::uint64_t* to, const std::uint64_t* from, LaneMask lanes) { assign_lanes(to, from, lanes); }

// Out of line, so that no arithmetic of `function` can be moved past the change of rounding.
[[gnu::noinline]] void run_each_lane(LaneFunction function, const Computation& computation, const Registers& registers,
                                     LaneMask lanes) {
  const Options options = options_of(computation);
  const RoundingScope rounding(options.rounding);
  for (const unsigned lane : EachLane{lanes}) {
    const auto read = [&](unsigned index) -> std::uint64_t {
      if (index >= computation.source_count) return 0;
      const Slot slot = computation.sources[index];
      return is_predicate(slot) ? (registers.predicate(slot) >> lane) & 1 : registers.get(slot, lane);
    };
    const auto write = [&](Slot slot, std::uint64_t value) {
      if (is_predicate(slot)) {
        registers.set_predicate(slot, value != 0 ? all_lanes : 0, lane_bit(lane));
      } else {
        registers.set(slot, lane, value);
      }
    };
    const Results results = function({read(0), read(1), read(2), read(3)}, options);
    write(computation.results[0], results.first);
    if (computation.result_count > 1) write(computation.results[1], results.second);
  }
}

}  // namespace spanlab::emulator::compute
