// The first argument picks what it does.
#include <cstdio>
#include <cstring>

struct Point {
  int x;
  float y;
};
struct Marked : Point {
  unsigned low : 3;
  int high : 5;
  __device__ int sum() const { return x + high; }
};
enum class Colour : unsigned char { red, green };

__device__ int launches = 7;
__constant__ float weights[2] = {0.5F, 2};

__device__ __forceinline__ int twice(int number) {
  const int doubled = number * 2;
  return doubled + static_cast<int>(threadIdx.y);
}

__device__ int factorial(int k) {
  if (k <= 1) return 1;
  return k * factorial(k - 1);
}

__global__ void variables(int* out, Point origin, double scale) {
  __shared__ float square[4][8];
  extern __shared__ int dynamic[];
  const int t = static_cast<int>((threadIdx.y * blockDim.x) + threadIdx.x);
  if (threadIdx.y < 4) square[threadIdx.y][threadIdx.x] = weights[0] * static_cast<float>(t);
  dynamic[t] = -t;
  int side = t;
  if (t % 2 == 0) {
    side = t + 100;
  } else {
    out[t] = side;  // odd
  }
  int total = 0;
  for (int i = 0; i < 4; ++i) total += i * t;
  for (int i = 0; i < 9; ++i) {
    if (i == t) {
      break;
    }
  }
  const int history[3] = {1, 2, t};
  const Marked marked{{t, origin.y}, 5, -2};
  const Colour colour = t > 0 ? Colour::green : Colour::red;
  const int both = twice(t);
  const int product = factorial(3);
  const int above = __shfl_down_sync(~0U, both, 1);
  __syncthreads();  // all are set
  out[t] = side + total + history[t % 3] + marked.sum() + static_cast<int>(colour) + product + above + launches +
           static_cast<int>(scale * square[0][1]);
}

__global__ void racy(int* out) {
  __shared__ int cell[64];
  cell[threadIdx.x] = 1;
  out[threadIdx.x] = cell[63 - threadIdx.x];
}

__global__ void unset(int* out) {
  __shared__ int cell[64];
  if (threadIdx.x != 37) cell[threadIdx.x] = 1;
  out[threadIdx.x] = static_cast<int>(weights[cell[threadIdx.x] & 1]);
}

__global__ void overrun(int* out) {
  const unsigned index = threadIdx.x + 24;
  out[index] = 3;
}

__global__ void many(int* out, int round) {
  int sum = round;
  for (unsigned i = 0; i < 20; ++i) {
    sum += static_cast<int>(i * threadIdx.x);
  }
  out[blockIdx.x == 150 && round == 1 ? threadIdx.x / 2 : (blockIdx.x + 1) * 64 + threadIdx.x] = sum;
}

__global__ void endless(int* out) {
  for (int i = 0; i != 7; i += 2) {
    out[threadIdx.x] = i;
  }
}

int main(int count, char** arguments) {
  const auto is = [&](const char* name) { return count > 1 && std::strcmp(arguments[1], name) == 0; };
  int* out = nullptr;
  cudaMalloc(&out, (is("many") ? 201 : 1) * 64 * sizeof(int));
  if (is("variables")) variables<<<1, dim3(8, 8), 64 * sizeof(int)>>>(out, {3, 1.5F}, 0.25);
  if (is("faults")) {
    racy<<<1, 64>>>(out);
    cudaMemset(out, 0, 65 * sizeof(int));
    unset<<<1, 64>>>(out);
    overrun<<<1, 64>>>(out);
  }
  if (is("endless")) endless<<<1, 32>>>(out);
  for (int round = 0; round < 2 && is("many"); ++round) many<<<200, 64>>>(out, round);
  cudaDeviceSynchronize();
  std::printf("done with %s \xff\n", count > 1 ? arguments[1] : "nothing");
  return 5;
}
