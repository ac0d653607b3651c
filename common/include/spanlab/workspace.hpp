/// @file
/// Scratch memory for a task.
#pragma once

#include <cstddef>

namespace spanlab {

/// Device memory that the kit lends to one call of a task. It is uninitialised, aligned to 256 bytes and valid until
/// the launched work ends. The emulator checks its bounds to the byte, and on a GPU it costs none of cudaMalloc's time.
class Workspace {
 public:
  /// Gives `count` elements of device memory. It never returns if there is no room.
  using Source = void* (*)(void* context, std::size_t count, std::size_t element_bytes);

  Workspace(Source source, void* context) : source_(source), context_(context) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  template <class T>
  T* alloc(std::size_t count) {
    return static_cast<T*>(source_(context_, count, sizeof(T)));
  }

  /// These three make it an allocator for Thrust's temporary storage: `thrust::cuda::par_nosync(workspace)`.
  using value_type = char;
  char* allocate(std::ptrdiff_t bytes) { return alloc<char>(static_cast<std::size_t>(bytes)); }
  void deallocate(char*, std::size_t) {}

 private:
  Source source_;
  void* context_;
};

}  // namespace spanlab
