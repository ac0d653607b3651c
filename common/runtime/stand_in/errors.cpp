// The last error, and the names of errors.
#include <array>
#include <utility>

#include "runtime/stand_in/connection.hpp"

namespace spanlab::runtime {
namespace {

thread_local cudaError_t last_error = cudaSuccess;
thread_local bool launch_failed = false;

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* description;
};

#define SPANLAB_ERROR(error, description) \
  ErrorText { error, #error, description }
/// Programs print and compare these, so they are the real runtime's, to the letter.
constexpr std::array error_texts{
    SPANLAB_ERROR(cudaSuccess, "no error"),
    SPANLAB_ERROR(cudaErrorInvalidValue, "invalid argument"),
    SPANLAB_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    SPANLAB_ERROR(cudaErrorInitializationError, "initialization error"),
    SPANLAB_ERROR(cudaErrorCudartUnloading, "driver shutting down"),
    SPANLAB_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    SPANLAB_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    SPANLAB_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    SPANLAB_ERROR(cudaErrorInvalidDevicePointer, "invalid device pointer"),
    SPANLAB_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    SPANLAB_ERROR(cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"),
    SPANLAB_ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    SPANLAB_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    SPANLAB_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    SPANLAB_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    SPANLAB_ERROR(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
    SPANLAB_ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    SPANLAB_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    SPANLAB_ERROR(cudaErrorNotReady, "device not ready"),
    SPANLAB_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    SPANLAB_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    SPANLAB_ERROR(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
    SPANLAB_ERROR(cudaErrorAssert, "device-side assert triggered"),
    SPANLAB_ERROR(cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    SPANLAB_ERROR(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    SPANLAB_ERROR(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
    SPANLAB_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    SPANLAB_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    SPANLAB_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    SPANLAB_ERROR(cudaErrorNotSupported, "operation not supported"),
    SPANLAB_ERROR(cudaErrorUnknown, "unknown error"),
};
#undef SPANLAB_ERROR

ErrorText text_of(cudaError_t error) {
  for (const ErrorText& text : error_texts) {
    if (text.error == error) return text;
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

cudaError_t remember(cudaError_t error) {
  if (error != cudaSuccess) last_error = error;
  return error;
}

cudaError_t remember_launch(cudaError_t error) {
  launch_failed |= error != cudaSuccess;
  return remember(error);
}

}  // namespace spanlab::runtime

using namespace spanlab::runtime;

cudaError_t cudaPeekAtLastError() {
  if (std::exchange(launch_failed, false)) ask(call::NoticeLaunchError{});
  return last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
