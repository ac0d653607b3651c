// A first try at scan/reduce_then_scan: one block scans one tile. Its loop stops a level early.
#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned width = 32;

template <class T, class Op>
__global__ void scan_one_tile(const T* in, T* out, std::size_t n, Op op, T identity) {
  __shared__ T tile[width];
  const unsigned t = threadIdx.x;
  tile[t] = t < n ? in[t] : identity;
  for (unsigned d = 1; d < width / 2; d *= 2) {
    __syncthreads();
    const T left = t >= d ? tile[t - d] : identity;
    __syncthreads();
    tile[t] = op(left, tile[t]);
  }
  if (t < n) out[t] = tile[t];
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace&) {
  scan_one_tile<<<1, width>>>(in, out, n, op, identity);
}

}  // namespace scan
