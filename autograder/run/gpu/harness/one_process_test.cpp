/// @file
/// The main() of a GoogleTest program that holds one task, its cases and its oracle, and calls the task once a case.
/// It is for compute-sanitizer, cuda-gdb and ncu. No grade comes from it, since the task could reach the answers.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "layout.hpp"
#include "listed_cases.hpp"
#include "loaded_case.hpp"

namespace spanlab::gpu {
namespace {

using grading::Role;
using timing::check;

void expect_right(const grading::Spec& spec, const grading::Instance& instance, const LoadedCase& loaded) {
  std::vector<grading::Bytes> outputs(instance.buffers.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const grading::Buffer& buffer = instance.buffers[i];
    grading::Bytes actual(buffer.bytes.size());
    loaded.buffer(i).download(actual);
    if (buffer.role == Role::output) {
      outputs[i] = std::move(actual);
    } else if (const auto changed = std::ranges::mismatch(actual, buffer.bytes).in1; changed != actual.end()) {
      FAIL() << "the input " << element_name(buffer, (changed - actual.begin()) / buffer.element_bytes)
             << " was changed";
    }
  }
  const std::optional<grading::Mismatch> wrong = find_mismatch(spec, instance, outputs);
  if (!wrong) return;
  const grading::Explanation explanation = explanation_of(*spanlab_grading(), spec, instance, *wrong);
  std::string text = explanation.message + "\n";
  for (const std::string& line : explanation.details) text += line + "\n";
  FAIL() << text << explanation.advice;
}

class CaseOnGpu : public testing::Test {
 public:
  explicit CaseOnGpu(const grading::Spec& spec) : spec_(spec) {}

 private:
  void TestBody() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess) GTEST_SKIP() << "no usable GPU: `spanlab doctor` says why";

    const grading::Instance instance = spanlab_grading()->make(spec_);
    LoadedCase loaded(layout_of(spec_, instance));
    for (std::size_t i = 0; i < instance.buffers.size(); ++i) {
      if (instance.buffers[i].role == Role::input) loaded.buffer(i).upload(instance.buffers[i].bytes);
    }
    loaded.reset();
    try {
      loaded.call(call_task);
    } catch (const NotAttempted&) {
      FAIL() << "not attempted";
    }
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    expect_right(spec_, instance, loaded);
  }

  const grading::Spec& spec_;
};

}  // namespace
}  // namespace spanlab::gpu

int main(int argc, char** argv) {
  using namespace spanlab::gpu;
  testing::InitGoogleTest(&argc, argv);
  const bool is_filtered = testing::GTEST_FLAG(filter) != "*";
  for (const ListedCase& listed : listed_cases) {
    if (listed.is_bench && !is_filtered) continue;
    testing::RegisterTest(listed.is_bench ? "bench" : listed_task, listed.name, nullptr, nullptr, __FILE__, __LINE__,
                          [&]() -> testing::Test* { return new CaseOnGpu(listed.spec); });
  }
  return RUN_ALL_TESTS();
}
