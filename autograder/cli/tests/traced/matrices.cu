// Transposes a matrix through a tile with bank conflicts. With the argument `race`, one block of many lacks the
// barrier. The text </script><b class="injected"> must stay text.
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int side = 32;
constexpr int block_rows = 8;

__global__ void transpose(const float* from, float* to, int width, int racing_block) {
  __shared__ float tile[side][side];
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < side; y += block_rows) {
    tile[y][x] = from[(blockIdx.y * side + y) * width + blockIdx.x * side + x];
  }
  if (blockIdx.y * gridDim.x + blockIdx.x != racing_block) __syncthreads();
  for (int y = threadIdx.y; y < side; y += block_rows) {
    to[(blockIdx.x * side + y) * width + blockIdx.y * side + x] = tile[x][y];
  }
}

int main(int count, char** words) {
  const bool races = count > 1 && std::strcmp(words[1], "race") == 0;
  const int width = races ? 256 : 32;
  std::vector<float> matrix(width * width);
  for (int i = 0; i < width * width; ++i) matrix[i] = i % 1000;
  const size_t bytes = matrix.size() * sizeof(float);
  float* from = nullptr;
  float* to = nullptr;
  cudaMalloc(&from, bytes);
  cudaMalloc(&to, bytes);
  cudaMemcpy(from, matrix.data(), bytes, cudaMemcpyHostToDevice);
  transpose<<<dim3(width / side, width / side), dim3(side, block_rows)>>>(from, to, width, races ? 43 : -1);
  cudaMemcpy(matrix.data(), to, bytes, cudaMemcpyDeviceToHost);
  std::printf("to[1] is %g\n", matrix[1]);
}
