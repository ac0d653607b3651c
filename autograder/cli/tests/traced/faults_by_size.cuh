// Has another fault at each of several sizes, so that one build serves several tests. They name its lines by number.
#include <spanlab/assignment.cuh>

namespace scan {

template <class T, class Op>
__global__ void swaps_operands(const T* in, T* out, Op op) {
  T sum = in[0];
  for (unsigned i = 1; i <= threadIdx.x; ++i) {
    sum = op(in[i], sum);
  }
  out[threadIdx.x] = sum;
}

/// Writes all but `spared` elements.
template <class T, class Op>
__global__ void one_by_one(const T* in, T* out, std::size_t n, std::size_t spared, Op op, T sum) {
  for (std::size_t i = 0; i + spared < n; ++i) {
    sum = op(sum, in[i]);
    if (i % blockDim.x == threadIdx.x) {
      out[i] = sum;
    }
  }
}

template <class T, class Op>
__global__ void joins_one_twice(const T* in, T* out, Op op) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 6405) {
    out[i] = op(out[i], in[i]);
  }
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace&) {
  if (n == 3) swaps_operands<<<1, 3>>>(in, out, op);
  if (n == 4) one_by_one<<<1, 4>>>(in, out, n, 1, op, identity);
  if (n == 7) cudaMemcpy(out, in, n * sizeof(T), cudaMemcpyDeviceToDevice);
  if (n == 10000) one_by_one<<<1, 1>>>(in, out, n, 0, op, identity);
  if (n == 10000) joins_one_twice<<<313, 32>>>(in, out, op);
}

}  // namespace scan
