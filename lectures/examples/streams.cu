// Lecture 7: reverses each row of a matrix through scratch memory. The rows take turns to use two streams.
// The argument `one-scratch` makes a mistake.
#include "example.cuh"

constexpr unsigned rows = 4;
constexpr unsigned width = 8;

__global__ void copy_reversed(const int* from, int* to) {
  const unsigned i = threadIdx.x;
  to[i] = from[width - 1 - i];
}

__global__ void copy(const int* from, int* to) {
  const unsigned i = threadIdx.x;
  to[i] = from[i];
}

// Stream s uses the scratch memory scratch[s].
void reverse_rows(int* matrix, int* const scratch[2]) {
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) check(cudaStreamCreate(&stream));
  for (unsigned r = 0; r < rows; ++r) {
    const unsigned s = r % 2;
    int* const row = matrix + r * width;
    copy_reversed<<<1, width, 0, streams[s]>>>(row, scratch[s]);
    copy<<<1, width, 0, streams[s]>>>(scratch[s], row);
  }
  for (cudaStream_t stream : streams) {
    check(cudaStreamSynchronize(stream));
    check(cudaStreamDestroy(stream));
  }
}

int main(int argc, char** argv) {
  const Managed<int> matrix(rows * width);
  const Managed<int> first(width);
  const Managed<int> second(width);
  for (unsigned i = 0; i < rows * width; ++i) matrix[i] = static_cast<int>(i);
  int* const scratch[] = {first.data(), asked_for("one-scratch", argc, argv) ? first.data() : second.data()};
  reverse_rows(matrix.data(), scratch);
  finish();
  if (argc > 1) return 0;
  for (unsigned r = 0; r < rows; ++r) print_row(r % 2 == 0 ? "stream 0" : "stream 1", matrix.data() + r * width, width);
}
