#include <set>
#include <unordered_set>

#include "observers/counters/counters.hpp"
#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

class LibraryTracker : public Observer {
 public:
  explicit LibraryTracker(std::vector<LibraryUse>& uses) : uses_(uses) {}
  [[nodiscard]] Interests interests() const override { return {.warps = true}; }

  void on_launch_begin(const Grid& grid) override { look_through(*grid.kernel.root, grid); }
  void on_call(const Warp& warp) override { look_through(*warp.running.context, *warp.block->grid); }

 private:
  void look_through(const Context& context, const Grid& grid) {
    const Function& function = *context.function;
    if (!functions_.insert(&function).second) return;
    std::vector<bool> origin_seen(function.origins.size());
    for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) {
      const std::uint32_t origin = function.code[pc].origin;
      if (origin_seen[origin]) continue;
      origin_seen[origin] = true;
      for (const ptx::SourceLine line : function.origins[origin]) {
        const SourcePlace place = grid.program.place(line);
        if (!place.in_library || place.file.empty() || !files_.insert(place.file).second) continue;
        const Site site{&context, pc};
        uses_.push_back({std::string(place.file), site.user_place().in_library
                                                      ? location_of(grid.launch.request.call, "launched from here")
                                                      : location_of(site, "used here")});
      }
    }
  }

  std::vector<LibraryUse>& uses_;
  std::unordered_set<const Function*> functions_;
  std::set<std::string_view> files_;
};

}  // namespace

std::unique_ptr<Observer> make_library_tracker(std::vector<LibraryUse>& uses) {
  return std::make_unique<LibraryTracker>(uses);
}

}  // namespace spanlab::observers
