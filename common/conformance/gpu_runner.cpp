#include "conformance/gpu_runner.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "conformance/operands.hpp"

// The driver is opened at run time, so that this builds on a machine without one.
#define CALL_DRIVER(function, ...) call<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__)

namespace spanlab::conformance {

template <class Function, class... Argument>
void GpuRunner::call(const char* name, Argument... arguments) const {
  auto* function = reinterpret_cast<Function*>(dlsym(driver_, name));
  if (function == nullptr) throw std::runtime_error(fmt::format("the driver has no {}", name));
  const CUresult status = function(arguments...);
  if (status != CUDA_SUCCESS) throw std::runtime_error(fmt::format("{} gave error {}", name, static_cast<int>(status)));
}

GpuRunner::GpuRunner() : driver_(dlopen("libcuda.so.1", RTLD_NOW)) {
  if (driver_ == nullptr) throw std::runtime_error("recording needs a GPU, and there is no NVIDIA driver here");
  CALL_DRIVER(cuInit, 0);
  CALL_DRIVER(cuDeviceGet, &device_, 0);
  int generation = 0;
  CALL_DRIVER(cuDeviceGetAttribute, &generation, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
  if (generation < 9) throw std::runtime_error("recording needs sm_90 or later, and this is " + description());
  CUcontext context = nullptr;
  CALL_DRIVER(cuDevicePrimaryCtxRetain, &context, device_);
  CALL_DRIVER(cuCtxSetCurrent, context);
}

std::string GpuRunner::description() const {
  std::array<char, 256> name{};
  int version = 0;
  CALL_DRIVER(cuDeviceGetName, name.data(), name.size(), device_);
  CALL_DRIVER(cuDriverGetVersion, &version);
  return fmt::format("{}, driver for CUDA {}.{}", name.data(), version / 1000, version % 1000 / 10);
}

std::vector<std::vector<Results>> GpuRunner::run(std::span<const Form> forms) const {
  CUmodule module = nullptr;
  CALL_DRIVER(cuModuleLoadData, &module, module_text(forms).c_str());
  std::vector<std::vector<Results>> results;
  for (const Form& form : forms) {
    try {
      CUfunction kernel = nullptr;
      CALL_DRIVER(cuModuleGetFunction, &kernel, module, kernel_name(results.size()).c_str());
      results.push_back(run(kernel, form));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(form.name + ": " + error.what());
    }
  }
  CALL_DRIVER(cuModuleUnload, module);
  return results;
}

std::vector<Results> GpuRunner::run(CUfunction kernel, const Form& form) const {
  const std::vector<Sources> sources = operands_of(form);
  std::vector<Results> results(form.cases());
  const std::size_t source_bytes = form.cases() * sizeof(Sources);
  const std::size_t result_bytes = form.cases() * sizeof(Results);
  const std::size_t total_bytes = source_bytes + result_bytes + form.cases() * cell_bytes;

  CUdeviceptr device_sources = 0;
  CALL_DRIVER(cuMemAlloc_v2, &device_sources, total_bytes);
  CUdeviceptr device_results = device_sources + source_bytes;
  CUdeviceptr device_cells = device_results + result_bytes;
  CALL_DRIVER(cuMemsetD8_v2, device_sources, 0, total_bytes);
  CALL_DRIVER(cuMemcpyHtoD_v2, device_sources, sources.data(), source_bytes);
  std::array<void*, 3> arguments{&device_sources, &device_results, &device_cells};
  const auto [grid, block] = std::pair(form.grid, form.block);
  if (form.cooperative) {
    CALL_DRIVER(cuLaunchCooperativeKernel, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                dynamic_shared_bytes, nullptr, arguments.data());
  } else {
    CALL_DRIVER(cuLaunchKernel, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, dynamic_shared_bytes,
                nullptr, arguments.data(), nullptr);
  }
  CALL_DRIVER(cuMemcpyDtoH_v2, results.data(), device_results, result_bytes);
  CALL_DRIVER(cuMemFree_v2, device_sources);
  return results;
}

}  // namespace spanlab::conformance
