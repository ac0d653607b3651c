__global__ void add(int* sum) { *sum += threadIdx.x; }

int main() {
  int* sum = nullptr;
  cudaMalloc(&sum, sizeof(int));
  cudaMemset(sum, 0, sizeof(int));
  add<<<1, 64>>>(sum);
  cudaDeviceSynchronize();
}
