/// @file
/// Runs forms on a real GPU. The driver compiles their PTX, so no compiler stands between the table and the test.
#pragma once

#include <cuda.h>

#include <span>
#include <string>
#include <vector>

#include "conformance/form.hpp"
#include "conformance/kernel.hpp"

namespace spanlab::conformance {

/// Uses the first GPU until the process ends. Every failure is a std::runtime_error.
class GpuRunner {
 public:
  GpuRunner();

  /// The card and its driver.
  [[nodiscard]] std::string description() const;
  /// The results of each form.
  [[nodiscard]] std::vector<std::vector<Results>> run(std::span<const Form> forms) const;

 private:
  /// Calls the driver's function of that name.
  template <class Function, class... Argument>
  void call(const char* name, Argument... arguments) const;
  [[nodiscard]] std::vector<Results> run(CUfunction kernel, const Form& form) const;

  void* driver_;
  CUdevice device_ = 0;
};

}  // namespace spanlab::conformance
