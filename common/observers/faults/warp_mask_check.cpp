// A value that is shuffled from an absent lane is a fault only if it is used, so the check of uninitialised values
// follows those.
#include <fmt/format.h>

#include "observers/faults/faults.hpp"
#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

class WarpMaskCheck : public Observer {
 public:
  explicit WarpMaskCheck(FindingList& findings) : findings_(findings) {}

  void on_lane_outside_mask(const Warp& warp, unsigned lane) override {
    findings_.add(
        {Kind::warp_mask,
         Severity::error,
         fmt::format("lane {} is not in its own mask {:#010x} {}", lane, warp.members[lane], whereabouts(*warp.block)),
         {location_of(warp.running.site(), thread_name(warp, lane) + " called it")},
         "The mask must name every lane that makes the call: 0xffffffff for a whole warp. A GPU often ignores "
         "the mask while the lanes happen to run together, but the result is undefined."});
  }

  void on_incomplete_warp(const Warp& warp, const Path& part) override {
    findings_.add(
        {Kind::warp_mask,
         Severity::error,
         fmt::format("a wmma operation needs all 32 lanes of a warp, and has only {} {}", lanes_name(part.lanes),
                     whereabouts(*warp.block)),
         {location_of(part.site(), fmt::format("warp {} called it", warp.index))},
         "Each lane holds a share of every fragment. Give blocks a multiple of 32 threads, and call it only under "
         "conditions that are the same for a whole warp."});
  }

  void on_stall(const Stall& stall) override {
    if (stall.cause != Stall::Cause::deadlock) return;
    for (const Warp& warp : stall.blocks.front()->warps) {
      for (const Path& path : warp.paths) {
        if (path.state != Path::State::at_exchange) continue;
        report_missing_lanes(warp, path);
        return;
      }
    }
  }

 private:
  void report_missing_lanes(const Warp& warp, const Path& waiting) {
    const LaneMask mask = warp.members[first_lane(waiting.lanes)];
    const LaneMask missing = mask & warp.alive & ~waiting.lanes;
    Finding finding{.kind = Kind::warp_mask};
    finding.message = missing == 0
                          ? "lanes that name each other give different masks"
                          : fmt::format("the mask {:#010x} names {}, which never came", mask, lanes_name(missing));
    finding.message += " " + whereabouts(*warp.block);
    finding.locations.push_back(
        location_of(waiting.site(), fmt::format("warp {}, {}", warp.index, lanes_name(waiting.lanes))));
    for (const Path& other : warp.paths) {
      if ((other.lanes & missing) == 0) continue;
      finding.locations.push_back(location_of(other.site(), lanes_name(other.lanes & missing) + " went here"));
      break;
    }
    finding.advice =
        "Every lane in the mask must make the same call with the same mask, or a GPU may hang or give any value. Call "
        "it outside the branch and use the result inside, or make the mask with __ballot_sync before the branch. "
        "Lecture 4, \"Shuffles\".";
    findings_.add(std::move(finding));
  }

  FindingList& findings_;
};

}  // namespace

std::unique_ptr<Observer> make_warp_mask_check(FindingList& findings) {
  return std::make_unique<WarpMaskCheck>(findings);
}

}  // namespace spanlab::observers
