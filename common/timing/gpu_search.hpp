/// @file
/// Finds the GPU, or the reason why there is none to use. It links nothing of CUDA, so it runs anywhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace spanlab::timing {

struct Gpu {
  std::string name;
  unsigned architecture = 0;  ///< 90 for sm_90
  unsigned multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t l2_bytes = 0;
  std::string driver;  ///< the newest CUDA that the driver supports: "13.0"
  std::string uuid;    ///< in hexadecimal
};

struct GpuSearch {
  enum class Outcome : std::uint8_t {
    usable,
    absent,    ///< nothing to mend
    unusable,  ///< there is a card, so its owner must be told
  };

  Outcome outcome = Outcome::absent;
  std::optional<Gpu> gpu;   ///< only if usable
  std::string explanation;  ///< otherwise: what is wrong, and how to mend it
};

/// What a card has to work with.
struct Toolkit {
  unsigned major_version = 0;
  unsigned oldest_architecture = 0;
  unsigned newest_architecture = 0;
};

/// Where to look. Tests give their own.
struct Machine {
  std::string driver_library = "libcuda.so.1";
  std::filesystem::path pci_devices = "/sys/bus/pci/devices";
};

/// The first card that CUDA_VISIBLE_DEVICES leaves. The driver is asked directly, because the CUDA runtime gives one
/// answer for no driver and for an old one.
GpuSearch find_gpu(const Toolkit& toolkit, const Machine& machine = {});

}  // namespace spanlab::timing
