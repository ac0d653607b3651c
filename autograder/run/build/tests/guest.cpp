// The sandbox's tests confine this program. `guest ACTION [TARGET]` exits with 0 if the action succeeds.
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace {

bool connect_to_port(const char* port) {
  const sockaddr_in address{AF_INET, htons(std::stoi(port)), {htonl(INADDR_LOOPBACK)}, {}};
  return connect(socket(AF_INET, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool connect_to_file(std::string_view file) {
  sockaddr_un address{AF_UNIX, {}};
  file.copy(address.sun_path, sizeof address.sun_path - 1);
  return connect(socket(AF_UNIX, SOCK_SEQPACKET, 0), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool attempt(std::string_view action, const char* target) {
  rlimit limit{};
  if (action == "read") return open(target, O_RDONLY) >= 0;
  if (action == "write") return open(target, O_WRONLY | O_CREAT | O_APPEND, S_IRWXU) >= 0;
  if (action == "empty") return open(target, O_RDONLY | O_TRUNC) >= 0 || truncate(target, 0) == 0;
  if (action == "chmod") return chmod(target, S_IRWXU) == 0;
  if (action == "link")
    return link(target, "hard") == 0 || (symlink(target, "soft") == 0 && open("soft", O_RDONLY) >= 0);
  if (action == "remove") return unlink(target) == 0;
  if (action == "connect") return connect_to_port(target);
  if (action == "connect_to_file") return connect_to_file(target);
  if (action == "signal") return kill(std::stoi(target), SIGCONT) == 0;
  if (action == "limit") return prlimit(std::stoi(target), RLIMIT_CORE, &limit, nullptr) == 0;
  if (action == "fork") return fork() >= 0;
  if (action == "be_root") return geteuid() == 0;
  return false;
}

/// Starts a child that tries to leave the process group, and keeps the inherited descriptors open.
void start_lingering_child() {
  if (fork() != 0) return;
  setsid();
  setpgid(0, 0);
  sleep(600);
}

void fill(std::size_t file_bytes) {
  const std::string block(file_bytes, 'x');
  for (int i = 0; i < 64; ++i) {
    const int file = open(std::to_string(i).c_str(), O_WRONLY | O_CREAT, S_IRWXU);
    while (write(file, block.data(), block.size()) > 0 && file_bytes > (1 << 20)) {
    }
  }
}

/// Goes past one limit, and keeps running until the sandbox has had time to stop it.
void exceed_limit(std::string_view action) {
  constexpr std::size_t chunk = 1 << 20;
  constexpr int rounds = 256;
  if (action == "crash") std::raise(SIGSEGV);
  if (action == "many_files") fill(chunk / 2);
  if (action == "large_file") fill(chunk + 1);
  if (action == "spin_in_a_child" && fork() == 0) action = "spin";
  for (volatile bool spins = action == "spin"; spins;) {
  }
  for (int i = 0; i < rounds; ++i) {
    void* volatile kept = action == "memory" ? std::memset(std::malloc(chunk), 1, chunk) : nullptr;
    static_cast<void>(kept);
    if (action == "threads") std::thread(sleep, 600).detach();
    if (action == "output") std::printf("%4096s", "");
  }
  sleep(600);
}

}  // namespace

int main(int count, char** words) {
  if (count == 3) return attempt(words[1], words[2]) ? 0 : 1;
  const std::string_view action = count == 2 ? words[1] : "";
  if (action == "exit_139") return 139;
  if (action == "linger") {
    start_lingering_child();
    return 0;
  }
  try {
    exceed_limit(action);
  } catch (const std::exception&) {  // the kernel has refused a thread
    sleep(600);
  }
}
