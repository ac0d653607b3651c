/// @file
/// cuBLAS, which every transpose and product is timed beside. It stores matrices by columns, so it sees each of ours
/// as its transpose.
#ifdef SPANLAB_HAS_cublas
#include <cublas_v2.h>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

constexpr float one = 1;
constexpr float zero = 0;

/// The first call is the warm-up, so making the handle is not timed. Its default mode is plain FP32, with no TF32.
cublasHandle_t handle() {
  static cublasHandle_t made = nullptr;
  if (made == nullptr) cublasCreate(&made);
  return made;
}

void geam(const float* in, float* out, std::size_t rows, std::size_t columns, spanlab::Workspace& /*workspace*/) {
  const auto m = static_cast<int>(rows);
  const auto n = static_cast<int>(columns);
  cublasSgeam(handle(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, &one, in, n, &zero, out, m, out, m);
}

/// The transpose of a b is the transpose of b times that of a.
void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t columns, std::size_t terms,
          spanlab::Workspace& /*workspace*/) {
  const auto m = static_cast<int>(rows);
  const auto n = static_cast<int>(columns);
  const auto k = static_cast<int>(terms);
  cublasSgemm(handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n);
}

}  // namespace

SPANLAB_DEFINE_PEER(cublas, geam, transposed, NoOperator)
SPANLAB_DEFINE_PEER(cublas, gemm, product, NoOperator)
#endif
