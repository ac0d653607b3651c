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

void expect_contents(const grading::Spec& spec, const grading::Instance& instance, std::size_t index,
                     const timing::DeviceBuffer& on_device) {
  const grading::Buffer& expected = instance.buffers[index];
  grading::Bytes actual(expected.bytes.size());
  on_device.download(actual);
  const auto difference = std::ranges::mismatch(actual, expected.bytes).in1;
  if (difference == actual.end()) return;

  const std::size_t element = (difference - actual.begin()) / expected.element_bytes;
  if (expected.role == Role::input) FAIL() << "the input " << expected.name << "[" << element << "] was changed";
  const grading::Explanation explanation = spanlab_grading()->explain(spec, instance, {index, element, actual});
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
    for (std::size_t i = 0; i < instance.buffers.size(); ++i) expect_contents(spec_, instance, i, loaded.buffer(i));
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
