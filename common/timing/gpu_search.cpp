#include "timing/gpu_search.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace spanlab::timing {
namespace {

using Outcome = GpuSearch::Outcome;

struct DriverError : std::runtime_error {
  DriverError(CUresult result, const std::string& name) : std::runtime_error(name), code(result) {}
  CUresult code;
};

/// The driver's library. It is never unloaded: its threads outlive any call.
class Driver {
 public:
  explicit Driver(const std::string& library) : handle_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

  [[nodiscard]] bool is_loaded() const { return handle_ != nullptr; }

  /// The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    const CUresult result = try_call(function, arguments...);
    if (result == CUDA_SUCCESS) return;
    const char* name = nullptr;
    try_call("cuGetErrorName", result, &name);
    throw DriverError(result, name ? name : fmt::format("error {}", static_cast<int>(result)));
  }

 private:
  template <class... Arguments>
  CUresult try_call(const char* function, Arguments... arguments) const {
    const auto address = reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(handle_, function));
    return address ? address(arguments...) : CUDA_ERROR_NOT_FOUND;
  }

  void* handle_;
};

std::string first_word(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

bool has_nvidia_card(const Machine& machine) {
  std::error_code ignored;
  return std::ranges::any_of(std::filesystem::directory_iterator(machine.pci_devices, ignored), [](const auto& device) {
    constexpr std::string_view nvidia = "0x10de";
    constexpr std::string_view display_controller = "0x03";
    return first_word(device.path() / "vendor") == nvidia &&
           first_word(device.path() / "class").starts_with(display_controller);
  });
}

/// The driver writes version 12.4 as 12040.
struct DriverVersion {
  int encoded = 0;

  [[nodiscard]] unsigned major_part() const { return encoded / 1000; }
  [[nodiscard]] std::string text() const { return fmt::format("{}.{}", major_part(), encoded % 1000 / 10); }
};

Gpu describe_first_card(const Driver& driver, DriverVersion version) {
  CUdevice device = 0;
  driver.call("cuDeviceGet", &device, 0);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver.call("cuDeviceGetAttribute", &value, which, device);
    return static_cast<unsigned>(value);
  };
  std::array<char, 256> name{};
  driver.call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);

  Gpu gpu{.name = name.data(),
          .architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .driver = version.text()};
  driver.call("cuDeviceTotalMem_v2", &gpu.memory_bytes, device);
  CUuuid uuid{};
  driver.call("cuDeviceGetUuid", &uuid, device);
  for (const char byte : uuid.bytes) gpu.uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return gpu;
}

GpuSearch unusable(std::string explanation) { return {Outcome::unusable, {}, std::move(explanation)}; }

GpuSearch judge_card(const Gpu& gpu, DriverVersion version, const Toolkit& toolkit) {
  // The architecture comes first: no new driver would help such a card.
  if (gpu.architecture < toolkit.oldest_architecture) {
    return unusable(fmt::format("the {} is sm_{}, and the kit needs sm_{} or later.", gpu.name, gpu.architecture,
                                toolkit.oldest_architecture));
  }
  if (gpu.architecture > toolkit.newest_architecture) {
    return unusable(fmt::format("the {} is sm_{}, and this nvcc builds only up to sm_{}. Install a newer CUDA toolkit.",
                                gpu.name, gpu.architecture, toolkit.newest_architecture));
  }
  // Within a major version, any driver runs the machine code of any toolkit.
  if (version.major_part() < toolkit.major_version) {
    return unusable(fmt::format(
        "the driver of the {} supports CUDA {}, and nvcc is CUDA {}. Update the driver, or use an older toolkit.",
        gpu.name, gpu.driver, toolkit.major_version));
  }
  return {Outcome::usable, gpu, {}};
}

GpuSearch explain_no_device(const Machine& machine) {
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return {Outcome::absent, {}, fmt::format("CUDA_VISIBLE_DEVICES='{}' leaves no GPU.", visible)};
  }
  if (!has_nvidia_card(machine)) return {Outcome::absent, {}, "the NVIDIA driver finds no GPU."};
  return unusable(
      "there is an NVIDIA card, but its driver does not see it. Check that nvidia-smi works and that you may open "
      "/dev/nvidia0. A container needs --gpus all, and a cluster job must ask for a GPU.");
}

GpuSearch explain_failure(const DriverError& error, const Machine& machine) {
  switch (error.code) {
    case CUDA_ERROR_NO_DEVICE: return explain_no_device(machine);
    case CUDA_ERROR_STUB_LIBRARY:
      return unusable("the libcuda that was found is the toolkit's stub. Take its stubs folder off LD_LIBRARY_PATH.");
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return unusable("the driver's library and its kernel module differ, as they do after an update. Reboot.");
    default: return unusable(fmt::format("the NVIDIA driver fails with {}. See what nvidia-smi says.", error.what()));
  }
}

}  // namespace

GpuSearch find_gpu(const Toolkit& toolkit, const Machine& machine) {
  const Driver driver(machine.driver_library);
  if (!driver.is_loaded()) {
    if (!has_nvidia_card(machine)) return {Outcome::absent, {}, "this machine has no NVIDIA GPU."};
    return unusable(
        "there is an NVIDIA card, but no driver for it (libcuda.so.1). Install NVIDIA's driver; a container needs "
        "--gpus all.");
  }
  try {
    DriverVersion version;
    driver.call("cuDriverGetVersion", &version.encoded);
    driver.call("cuInit", 0U);
    return judge_card(describe_first_card(driver, version), version, toolkit);
  } catch (const DriverError& error) {
    return explain_failure(error, machine);
  }
}

}  // namespace spanlab::timing
