#include "run/gpu/gpu_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

namespace spanlab::gpu {

process::Descriptor lock_gpu(const std::string& uuid, const std::function<void()>& on_wait) {
  // The file is not under TMPDIR, which differs between users and jobs.
  const std::string file = "/tmp/spanlab-gpu-" + uuid + ".lock";
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr mode_t readable_by_all = 0444;
  // In /tmp, plain O_CREAT is refused for a file that another user has made.
  process::Descriptor lock(open(file.c_str(), flags | O_CREAT | O_EXCL, readable_by_all));
  if (lock.is_open()) {
    fchmod(lock.number(), readable_by_all);  // the umask may have removed some bits
  } else {
    lock = process::Descriptor(open(file.c_str(), flags));
  }
  if (!lock.is_open()) throw std::system_error(errno, std::generic_category(), file);

  if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  on_wait();
  while (flock(lock.number(), LOCK_EX) != 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), file);
  }
  return lock;
}

}  // namespace spanlab::gpu
