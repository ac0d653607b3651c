#include "emulator/zeroed_bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace spanlab::emulator {
namespace {

constexpr std::size_t least_mapped_bytes = std::size_t{1} << 20;

}  // namespace

ZeroedBytes::ZeroedBytes(std::size_t bytes) : bytes_(nullptr, Release{bytes}) {
  if (bytes < least_mapped_bytes) {
    if (bytes != 0) bytes_.reset(new std::byte[bytes]());
    return;
  }
  void* const mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  // Large pages are quicker to get, but a huge array that is touched here and there would take far more memory.
  constexpr std::size_t most_bytes_in_large_pages = std::size_t{128} << 20;
  if (bytes <= most_bytes_in_large_pages) madvise(mapped, bytes, MADV_HUGEPAGE);
  bytes_.reset(static_cast<std::byte*>(mapped));
}

void ZeroedBytes::clear(std::size_t bytes) {
  if (bytes == size() && bytes < least_mapped_bytes) {
    std::fill_n(data(), bytes, std::byte{0});
  } else {
    *this = ZeroedBytes(bytes);
  }
}

void ZeroedBytes::Release::operator()(std::byte* first) const {
  if (bytes < least_mapped_bytes) {
    delete[] first;
  } else {
    munmap(first, bytes);
  }
}

}  // namespace spanlab::emulator
