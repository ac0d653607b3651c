/// @file
/// CUB's DeviceSelect and DeviceRadixSort, and cuSPARSE's product where that library is installed.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#ifdef SPANLAB_HAS_cusparse
#include <cusparse.h>
#endif

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

template <class Keep>
void select_if(const std::uint32_t* in, std::size_t n, Keep keep, std::uint32_t* out, std::uint32_t* count,
               spanlab::Workspace& workspace) {
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceSelect::If(scratch, bytes, in, out, count, static_cast<int>(n), keep);
  });
}

void sort_pairs(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n, std::uint32_t* sorted_keys,
                std::uint32_t* sorted_values, spanlab::Workspace& workspace) {
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values, sorted_values, static_cast<int>(n));
  });
}

#ifdef SPANLAB_HAS_cusparse
/// The handle is made in the warm-up call, and the descriptors cost no time on the device. Like the task, the library
/// meets the matrix anew in each call. If a call fails, the kit finds y wrong and leaves the peer out.
void multiply_csr(const float* values, const std::uint32_t* columns, std::size_t n, const std::uint32_t* offsets,
                  std::size_t m, const float* x, std::size_t k, float* y, spanlab::Workspace& workspace) {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) cusparseCreate(&handle);
  cusparseConstSpMatDescr_t matrix = nullptr;
  cusparseConstDnVecDescr_t in = nullptr;
  cusparseDnVecDescr_t out = nullptr;
  cusparseCreateConstCsr(&matrix, m, k, n, offsets, columns, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateConstDnVec(&in, k, x, CUDA_R_32F);
  cusparseCreateDnVec(&out, m, y, CUDA_R_32F);

  const float one = 1;
  const float zero = 0;
  const auto call = [&](auto routine, auto* last_argument) {
    routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F,
            CUSPARSE_SPMV_ALG_DEFAULT, last_argument);
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  call(cusparseSpMV, workspace.alloc<char>(bytes));

  cusparseDestroyDnVec(out);
  cusparseDestroyDnVec(in);
  cusparseDestroySpMat(matrix);
}
#endif

}  // namespace

SPANLAB_DEFINE_PEER(cub, select_if, compacted, NoOperator)
SPANLAB_DEFINE_PEER(cub, sort_pairs, sorted, NoOperator)
#ifdef SPANLAB_HAS_cusparse
SPANLAB_DEFINE_PEER(cusparse, multiply_csr, product, NoOperator)
#endif
