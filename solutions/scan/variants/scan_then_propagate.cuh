// task: scan/hillis_steele
// expect: passed
// Doubling within each warp, by shuffles; then the same on the warps' totals, which a last pass joins in.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned warp = 32;

template <class T, class Op>
__global__ void scan_warps(const T* in, T* out, T* totals, std::size_t n, Op op) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned lanes = __ballot_sync(~0U, i < n);
  if (i >= n) return;
  T x = in[i];
  for (unsigned reach = 1; reach < warp; reach *= 2) {
    const T earlier = __shfl_up_sync(lanes, x, reach);
    if (i % warp >= reach) x = op(earlier, x);
  }
  out[i] = x;
  if (i % warp == warp - 1) totals[i / warp] = x;
}

template <class T, class Op>
__global__ void propagate(const T* prefixes, T* out, std::size_t n, Op op) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= warp && i < n) out[i] = op(prefixes[i / warp - 1], out[i]);
}

template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  T* totals = workspace.alloc<T>(n / warp);
  scan_warps<<<n / 128 + 1, 128>>>(in, out, totals, n, op);
  hillis_steele(totals, totals, n / warp, op, identity, workspace);
  propagate<<<n / 128 + 1, 128>>>(totals, out, n, op);
}

}  // namespace scan
