#include "runtime/server/shared_pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/descriptors.hpp"

namespace spanlab::runtime {
namespace {

std::size_t whole_pages(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return (bytes + page - 1) / page * page;
}

std::size_t claim(std::size_t bytes) {
  static std::size_t used = whole_pages(sizeof(CrashRecord));
  if (bytes > shared_file_bytes - used) throw std::system_error(ENOMEM, std::generic_category(), "cannot share memory");
  used += bytes;
  return used - bytes;
}

}  // namespace

SharedPages::SharedPages(std::size_t bytes) : bytes_(whole_pages(bytes)), offset_(claim(bytes_)) {
  void* const mapped =
      mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, shared_descriptor, static_cast<off_t>(offset_));
  if (mapped == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot share memory");
  data_ = static_cast<std::byte*>(mapped);
}

SharedPages::~SharedPages() {
  munmap(data_, bytes_);
  fallocate(shared_descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset_),
            static_cast<off_t>(bytes_));
}

}  // namespace spanlab::runtime
