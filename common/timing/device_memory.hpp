/// @file
/// Memory on a real GPU, and the one way in which the runtime's errors are reported.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>

namespace spanlab::timing {

struct CudaError : std::runtime_error {
  explicit CudaError(cudaError_t error) : std::runtime_error(cudaGetErrorString(error)), code(error) {}
  cudaError_t code;
};

/// Throws CudaError.
inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw CudaError(error);
}

/// An attribute of the current device.
std::size_t device_attribute(cudaDeviceAttr which);
std::size_t free_device_bytes();

/// One allocation of exactly the size asked for, so that compute-sanitizer knows its bounds.
class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t bytes);

  [[nodiscard]] void* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Enqueues filling it with garbage.
  void poison() const;
  /// What timing::digest() gives for the same bytes. Waits for the device.
  [[nodiscard]] std::uint64_t digest() const;
  /// The host's side of these two must be as long as the buffer.
  void upload(std::span<const std::byte> from) const;
  void download(std::span<std::byte> to) const;

 private:
  struct Free {
    void operator()(void* memory) const { cudaFree(memory); }
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t size_;
};

}  // namespace spanlab::timing
