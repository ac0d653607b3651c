// Lecture 6: makes the negative of a grey image, first with a load for each byte and then with one for each 16 bytes.
// The argument `misaligned` makes a mistake.
#include "example.cuh"

using Byte = unsigned char;

constexpr unsigned block_size = 256;
constexpr unsigned pixel_count = 4096 + 5;

__global__ void invert_narrow(Byte* pixels, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) pixels[i] = ~pixels[i];
}

// The address `pixels` must be a multiple of 16.
__global__ void invert_wide(Byte* pixels, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned whole = n / 16;  // rounded down
  auto* const groups = reinterpret_cast<uint4*>(pixels);
  if (i < whole) {
    const uint4 old = groups[i];  // one 16-byte load
    groups[i] = {~old.x, ~old.y, ~old.z, ~old.w};
  }
  const unsigned rest = 16 * whole + i;  // at most 15 bytes are left over
  if (rest < n) pixels[rest] = ~pixels[rest];
}

// Whether the kernel inverts every pixel from `first` on, when each thread takes `width` of them.
bool inverts(void (*kernel)(Byte*, unsigned), unsigned width, unsigned first) {
  const Managed<Byte> pixels(pixel_count);
  for (unsigned i = 0; i < pixel_count; ++i) pixels[i] = static_cast<Byte>(i);
  const unsigned n = pixel_count - first;
  const unsigned block_pixels = block_size * width;
  kernel<<<(n + block_pixels - 1) / block_pixels, block_size>>>(pixels.data() + first, n);
  finish();
  bool right = true;
  for (unsigned i = first; i < pixel_count; ++i) right &= pixels[i] == static_cast<Byte>(~i);
  return right;
}

int main(int argc, char** argv) {
  if (asked_for("misaligned", argc, argv)) return inverts(invert_wide, sizeof(uint4), 4) ? 0 : 1;
  return inverts(invert_narrow, 1, 0) && inverts(invert_wide, sizeof(uint4), 0) ? 0 : 1;
}
