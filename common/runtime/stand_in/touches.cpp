#include "runtime/stand_in/touches.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/stand_in/connection.hpp"

namespace spanlab::runtime {
namespace {

constinit thread_local volatile bool prepares_system_call = false;

/// A system call on a closed page fails instead of faulting. So each page of its buffer is touched first, which has
/// the access judged and leaves the page open.
void touch_pages(const void* buffer, std::size_t bytes, bool is_write) {
  constexpr Address page_bytes = 4096;
  const Address first = number_of(buffer);
  if (!is_device_address(first)) return;
  prepares_system_call = true;
  for (Address address = first; address - first < bytes; address = ((address / page_bytes) + 1) * page_bytes) {
    auto* const byte = reinterpret_cast<volatile char*>(address);
    const char value = *byte;
    if (is_write) *byte = value;
  }
  prepares_system_call = false;
}

}  // namespace

AfterFault report_touch(std::uint64_t address, bool is_write) {
  const call::TouchSharedMemory touch{address, is_write, can_step && !prepares_system_call};
  bool must_end = false;
  if (!is_device_address(address) || ask(touch, must_end) != cudaSuccess) return AfterFault::crash;
  return must_end ? AfterFault::step : AfterFault::go_on;
}

void report_end_of_touch() { ask(call::EndTouch{}); }

}  // namespace spanlab::runtime

// These take the place of the C library's functions, also for C++ streams. They have names of their own in C++, since
// the library's headers may define the usual ones inline.
extern "C" {

[[gnu::weak]] ssize_t spanlab_read(int file, void* to, size_t bytes) __asm__("read");
[[gnu::weak]] ssize_t spanlab_write(int file, const void* from, size_t bytes) __asm__("write");
[[gnu::weak]] ssize_t spanlab_pread(int file, void* to, size_t bytes, off_t offset) __asm__("pread");
[[gnu::weak]] ssize_t spanlab_pwrite(int file, const void* from, size_t bytes, off_t offset) __asm__("pwrite");
[[gnu::weak]] ssize_t spanlab_writev(int file, const iovec* parts, int count) __asm__("writev");
[[gnu::weak]] size_t spanlab_fread(void* to, size_t size, size_t count, FILE* file) __asm__("fread");
[[gnu::weak]] size_t spanlab_fwrite(const void* from, size_t size, size_t count, FILE* file) __asm__("fwrite");

using spanlab::runtime::touch_pages;

ssize_t spanlab_read(int file, void* to, size_t bytes) {
  touch_pages(to, bytes, true);
  return syscall(SYS_read, file, to, bytes);
}

ssize_t spanlab_write(int file, const void* from, size_t bytes) {
  touch_pages(from, bytes, false);
  return syscall(SYS_write, file, from, bytes);
}

ssize_t spanlab_pread(int file, void* to, size_t bytes, off_t offset) {
  touch_pages(to, bytes, true);
  return syscall(SYS_pread64, file, to, bytes, offset);
}

ssize_t spanlab_pwrite(int file, const void* from, size_t bytes, off_t offset) {
  touch_pages(from, bytes, false);
  return syscall(SYS_pwrite64, file, from, bytes, offset);
}

ssize_t spanlab_writev(int file, const iovec* parts, int count) {
  for (int part = 0; part < count; ++part) touch_pages(parts[part].iov_base, parts[part].iov_len, false);
  return syscall(SYS_writev, file, parts, count);
}

size_t spanlab_fread(void* to, size_t size, size_t count, FILE* file) {
  touch_pages(to, size * count, true);
  flockfile(file);
  const size_t done = fread_unlocked(to, size, count, file);
  funlockfile(file);
  return done;
}

size_t spanlab_fwrite(const void* from, size_t size, size_t count, FILE* file) {
  touch_pages(from, size * count, false);
  flockfile(file);
  const size_t done = fwrite_unlocked(from, size, count, file);
  funlockfile(file);
  return done;
}

}  // extern "C"
