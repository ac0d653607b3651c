/// @file
/// Provides a course of one tiny assignment, which compiles and runs in a few seconds.
#pragma once

#include <gtest/gtest.h>

#include "run/build/cache.hpp"
#include "testing/program.hpp"

namespace spanlab::cli::testing {

constexpr const char* manifest = R"(format = 1
title = "Negation"
[[task]]
name = "negate"
title = "Negate"
problem = "negation"
level = "core"
hours = 0.5
points = { correct = 1, contract = 0.5 }
[[task.contract]]
bound = "instruction_span <= 2 * base_instruction_span"
base = { n = 10 }
why = "Use a thread for each element."
[[task]]
name = "again"
title = "Again"
problem = "negation"
level = "extension"
hours = 1
points = { correct = 2, contract = 0, speed = 5 }
[[bench]]
inputs = ["random"]
log2_sizes = [10]
scored = { none_at = 0.2, full_at = 0.9 }
)";

constexpr const char* driver = R"(#include <spanlab/driver.cuh>
namespace spanlab::driver {
template <class Task, class>
void negation(const Call& call) { Task::on_host(call.buffer<const int>(0), call.buffer<int>(1), call.scalars[0]); }
}
)";

constexpr const char* grading = R"(#include <spanlab/grading/values.hpp>
using namespace spanlab::grading;
struct Negation : Grading {
  std::vector<Case> cases(const Task& task) const override {
    std::vector<Case> all;
    for (unsigned n : {1000, 10, 1}) {
      all.push_back({"n=" + std::to_string(n), {task.problem, "random", "", n}, true, Costs::bounded, n == 1000});
    }
    return all;
  }
  Instance make(const Spec& spec) const override {
    Instance made{.scalars = {spec.n}};
    const auto in = add_buffer<int>(made, "in", Role::input, spec.n);
    const auto out = add_buffer<int>(made, "out", Role::output, spec.n);
    for (std::size_t i = 0; i < spec.n; ++i) out[i] = -(in[i] = 1 + random_bits(spec.seed, i) % 1000000);
    return made;
  }
  Explanation explain(const Spec&, const Instance& made, const Mismatch& at) const override {
    return {"wrong at " + std::to_string(at.index) + " for " + std::to_string(view<int>(made.buffers[0])[at.index])};
  }
  std::vector<Figure> figures(const Spec&, std::span<const Application>, std::span<const Bytes>) const override {
    return {{"dot", ".", "<svg/>"}};
  }
};
const Grading* spanlab_grading() { static Negation it; return &it; }
)";

inline std::string solution(const std::string& body, const std::string& name = "negate") {
  return "#include <spanlab/assignment.cuh>\nnamespace tiny {\n"
         "__global__ void each(const int* in, int* out, std::size_t n) { const unsigned i = threadIdx.x; " +
         body + " }\nvoid " + name + "(const int* in, int* out, std::size_t n) { each<<<1, n>>>(in, out, n); }\n}\n";
}

constexpr const char* right = "out[i] = -in[i];";
constexpr const char* wrong_from_5 = "out[i] = i < 5 ? -in[i] : 0;";

class Check : public ::testing::Test {
 protected:
  Check() {
    // The course lies in the cache, so that it always has the same path and the tests share its builds.
    const std::filesystem::path staged = build::Cache(cache_folder())
                                             .stage({{"tiny/assignment.toml", manifest},
                                                     {"tiny/grading/driver.cuh", driver},
                                                     {"tiny/grading/grading.cpp", grading}});
    std::filesystem::create_directory_symlink(staged, course() / "assignments");
    desk_.write("tiny/negate", solution(right));
  }

  [[nodiscard]] const Desk& desk() const { return desk_; }
  [[nodiscard]] const std::filesystem::path& course() const { return desk_.path(); }

 private:
  Desk desk_;
};

}  // namespace spanlab::cli::testing
