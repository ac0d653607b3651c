#include <spanlab/grading.hpp>
using namespace spanlab::grading;
struct Tiny : Grading {
  std::vector<Case> cases(const Task& task) const override {
    return {{"random/n=8", {task.problem, "random", "", 8}, true, Costs::bounded}};
  }
  Instance make(const Spec& spec) const override {
    Instance made{{{"in", Role::input, 4, Bytes(4 * spec.n)}, {"out", Role::output, 4, Bytes(4 * spec.n)}}, {spec.n}};
    for (std::size_t i = 0; i < spec.n; ++i) {
      const int value = 20 + (spec.seed + i) % 100;
      made.buffers[0].bytes[4 * i] = std::byte(value);
      made.buffers[1].bytes[4 * i] = std::byte(2 * value);
    }
    made.floor_read = made.floor_written = 4 * spec.n;
    return made;
  }
  Explanation explain(const Spec&, const Instance&, const Mismatch&) const override {
    return {"out is not twice in"};
  }
};
const Grading* spanlab_grading() {
  static const Tiny tiny;
  return &tiny;
}
