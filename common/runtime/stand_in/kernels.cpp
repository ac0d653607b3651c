#include "runtime/stand_in/kernels.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "runtime/stand_in/registry.hpp"
#include "runtime/toolkit/toolkit.hpp"

namespace spanlab::runtime {
namespace {

/// What stands between <<< and >>>. It is a stack, because an argument of one launch may make another.
struct Configuration {
  cudaLaunchConfig_t shape;
  Configuration* outer;
};
thread_local Configuration* configurations = nullptr;
/// The next launch is a <<<>>>, whose error the program has no way to receive.
thread_local bool is_chevron_launch = false;

void check_supported(const cudaLaunchAttribute& attribute) {
  switch (attribute.id) {
    // The emulator either follows these, or may run the launches one after another and with any cache policy.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributeCooperative: return;
    case cudaLaunchAttributeClusterDimension:
      if (attribute.val.clusterDim.x * attribute.val.clusterDim.y * attribute.val.clusterDim.z > 1) {
        spanlab_refuse("cudaLaunchAttributeClusterDimension");
      }
      return;
    default: spanlab_refuse(("launch attribute " + std::to_string(attribute.id)).c_str());
  }
}

bool allows_early_start(const cudaLaunchAttribute& attribute) {
  return attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization &&
         attribute.val.programmaticStreamSerializationAllowed != 0;
}

/// A program that exits without waiting should still show what its kernels printed.
void wait_at_exit() {
  static std::atomic_flag is_arranged;
  if (!is_arranged.test_and_set()) std::atexit([] { ask(call::WaitForDevice{}); });
}

template <class Request>
cudaError_t ask_about(const void* host_function, Request request, typename Request::Answer& answer) {
  const call::FindKernel::Answer* kernel = nullptr;
  if (const cudaError_t error = find_kernel(host_function, kernel)) return error;
  request.kernel = kernel->id;
  return ask(request, answer);
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& config, const void* host_function, void** arguments) {
  const bool returns_error = !std::exchange(is_chevron_launch, false);
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) check_supported(attribute);
  const call::FindKernel::Answer* kernel = nullptr;
  if (const cudaError_t error = find_kernel(host_function, kernel)) return error;
  if (arguments == nullptr && !kernel->parameters.empty()) return remember(cudaErrorInvalidValue);

  std::vector<std::byte> packed;
  for (const auto& [offset, bytes] : kernel->parameters) {
    packed.resize(std::size_t{offset} + bytes);
    std::memcpy(packed.data() + offset, *arguments++, bytes);
  }
  wait_at_exit();
  const bool is_cooperative = std::ranges::any_of(std::span(config.attrs, config.numAttrs), [](const auto& attribute) {
    return attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
  });
  const auto converted = [](dim3 size) { return emulator::Dim3{size.x, size.y, size.z}; };
  const bool may_start_early = std::ranges::any_of(std::span(config.attrs, config.numAttrs), allows_early_start);
  const cudaError_t error =
      ask(call::Launch{kernel->id, converted(config.gridDim), converted(config.blockDim), config.dynamicSmemBytes,
                       handle_of(config.stream), packed, returns_error, may_start_early, is_cooperative});
  // CUDA 13 has no error of its own for a bad grid or block.
  const bool is_renamed = error == cudaErrorInvalidConfiguration && toolkit_version() >= 13000;
  return remember_launch(is_renamed ? cudaErrorInvalidValue : error);
}

}  // namespace spanlab::runtime

using namespace spanlab::runtime;

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  configurations = new Configuration{{grid, block, shared_bytes, stream}, configurations};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  if (configurations == nullptr) return remember(cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t shape = configurations->shape;
  delete std::exchange(configurations, configurations->outer);
  *grid = shape.gridDim;
  *block = shape.blockDim;
  *shared_bytes = shape.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = shape.stream;
  is_chevron_launch = true;
  return cudaSuccess;
}

/// A kernel's handle is its host function, so that either serves wherever the real runtime takes both.
cudaError_t __cudaGetKernel(void** kernel, const void* host_function) {
  return give(kernel, const_cast<void*>(host_function));
}

cudaError_t cudaGetKernel(struct CUkern_st** kernel, const void* host_function) {
  return __cudaGetKernel(reinterpret_cast<void**>(kernel), host_function);
}

}  // extern "C"

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  constexpr int architecture = 90;
  call::KernelAttributes kernel;
  if (const cudaError_t error = ask_about(function, call::DescribeKernel{}, kernel)) return error;
  cudaFuncAttributes found{};
  found.sharedSizeBytes = kernel.static_shared_bytes;
  found.localSizeBytes = kernel.local_bytes;
  found.maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
  found.numRegs = static_cast<int>(kernel.registers);
  found.ptxVersion = architecture;
  found.binaryVersion = architecture;
  found.maxDynamicSharedSizeBytes = static_cast<int>(kernel.dynamic_shared_limit);
  found.preferredShmemCarveout = kernel.carveout;
  return give(attributes, found);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  Nothing nothing;
  return ask_about(function, call::SetKernelAttribute{.attribute = attribute, .value = value}, nothing);
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache) {
  const call::FindKernel::Answer* kernel = nullptr;
  return find_kernel(function, kernel);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  std::uint32_t resident = 0;
  const call::CountResidentBlocks request{.threads = threads, .dynamic_shared_bytes = shared_bytes};
  if (const cudaError_t error = ask_about(function, request, resident)) return error;
  return give(blocks, static_cast<int>(resident));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared_bytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}
