#include "support/process/sandboxed_child.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <set>
#include <system_error>

#include "support/process/confine/protocol.hpp"

namespace spanlab::process {
namespace fs = std::filesystem;
namespace {

using confine::Report;
using Words = std::vector<std::string>;

/// The launcher gets this long to start or to clean up, which is enough on a very busy machine.
constexpr timeval launcher_timeout{.tv_sec = 60};

/// The NVIDIA driver reads these files about the machine. None of them describes another process.
constexpr std::array driver_files{"/proc/driver",  "/proc/devices", "/proc/modules", "/proc/filesystems",
                                  "/proc/cpuinfo", "/proc/meminfo", "/proc/sys/vm",  "/proc/sys/kernel",
                                  "/sys/devices",  "/sys/bus/pci",  "/sys/module"};

/// All that one child may open, by real paths.
struct VisibleFiles {
  std::set<fs::path> links;
  std::set<fs::path> readable;
  std::vector<fs::path> devices{"/dev/null", "/dev/urandom"};

  void add(const std::vector<fs::path>& paths) {
    std::error_code ignored;
    for (const fs::path& path : paths) (fs::is_symlink(path, ignored) ? links : readable).insert(path);
  }

  [[nodiscard]] bool has_folder_above(const fs::path& path) const {
    for (fs::path folder = path; folder.has_relative_path();) {
      folder = folder.parent_path();
      if (readable.contains(folder)) return true;
    }
    return false;
  }
};

VisibleFiles files_visible_to(const Confinement& confinement, const fs::path& program) {
  VisibleFiles view;
  view.add(confinement.sandbox.system);
  view.add(route_to(program));
  view.readable.emplace("/sys/kernel/mm");  // malloc reads there whether it may use huge pages
  for (const fs::path& path : confinement.readable) view.add(route_to(path));
  if (confinement.role != Role::gpu_program) return view;
  view.add({driver_files.begin(), driver_files.end()});
  for (const fs::path& device : fs::directory_iterator("/dev")) {
    const std::string name = device.filename().string();
    if (name.starts_with("nvidia") || name == "dxg") view.devices.push_back(device);  // dxg is WSL's
  }
  return view;
}

void append(Words& words, std::initializer_list<std::string_view> more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words bubblewrap_arguments(VisibleFiles view, const Confinement& confinement, const fs::path& scratch) {
  view.add(route_to(confinement.sandbox.helper));
  Words words{"--unshare-pid", "--unshare-net", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--proc", "/proc"};
  for (const fs::path& path : view.readable) {
    if (!view.has_folder_above(path)) append(words, {"--ro-bind-try", path.native(), path.native()});
  }
  for (const fs::path& link : view.links) {
    if (!view.has_folder_above(link)) append(words, {"--symlink", fs::read_symlink(link).native(), link.native()});
  }
  for (const fs::path& device : view.devices) append(words, {"--dev-bind-try", device.native(), device.native()});
  append(words, {"--bind", scratch.native(), scratch.native(), "--chdir", scratch.native(), "--remount-ro", "/"});
  // The driver names its threads, by writing to /proc/self/task.
  if (confinement.role != Role::gpu_program) append(words, {"--remount-ro", "/proc"});
  append(words, {"--", confinement.sandbox.helper.native()});
  return words;
}

Words landlock_arguments(const VisibleFiles& view, Role role, const fs::path& scratch) {
  Words words;
  for (const fs::path& path : view.readable) append(words, {confine::read_option, path.native()});
  for (const fs::path& device : view.devices) append(words, {confine::device_option, device.native()});
  if (role != Role::compiler) append(words, {confine::read_option, "/proc/self"});
  if (role == Role::gpu_program) append(words, {confine::device_option, "/proc/self/task"});
  append(words, {confine::scratch_option, scratch.native()});
  return words;
}

fs::path required_program(const fs::path& name) {
  if (const auto found = find_program(name.string())) return *found;
  throw std::system_error(ENOENT, std::generic_category(), "cannot start " + name.string());
}

SocketPair open_report_socket() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  const int yes = 1;
  setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &launcher_timeout, sizeof launcher_timeout);
  return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

struct Received {
  Report report;
  ucred sender{};
};

std::optional<Received> receive_report(const Descriptor& socket) {
  Received received;
  iovec data{&received.report, sizeof received.report};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  ssize_t count = 0;
  do {
    count = recvmsg(socket.number(), &message, 0);
  } while (count < 0 && errno == EINTR);
  if (count != sizeof received.report || CMSG_FIRSTHDR(&message) == nullptr) return std::nullopt;
  std::memcpy(&received.sender, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof received.sender);
  return received;
}

}  // namespace

std::vector<fs::path> route_to(const fs::path& path) {
  std::error_code missing;
  if (!fs::exists(path, missing)) return {};
  std::vector<fs::path> route;
  fs::path real;
  for (const fs::path& part : fs::absolute(path)) {
    if (part.empty() || part == ".") continue;
    real = part == ".." ? real.parent_path() : real / part;
    if (!fs::is_symlink(real)) continue;
    route.push_back(real);
    const std::vector<fs::path> onwards = route_to(real.parent_path() / fs::read_symlink(real));
    if (onwards.empty()) return {};
    route.insert(route.end(), onwards.begin(), onwards.end() - 1);
    real = onwards.back();
  }
  route.push_back(real);
  return route;
}

SandboxedChild::SandboxedChild(const Command& command)
    : program_(required_program(command.program)), reports_(open_report_socket()), launcher_(command) {
  const Confinement& confinement = command.confinement;
  launcher_.folder = fs::canonical(command.folder.empty() ? temporary_.emplace().path() : command.folder);
  launcher_.environment.emplace_back("TMPDIR=.");
  launcher_.descriptors.push_back({reports_.theirs.number(), confine::report_descriptor});
  launcher_.limits = limits::none;
  launcher_.confinement = {};

  const VisibleFiles view = files_visible_to(confinement, program_);
  const bool uses_bubblewrap = confinement.sandbox.kind == Sandbox::Kind::bubblewrap;
  launcher_.program = required_program(uses_bubblewrap ? "bwrap" : confinement.sandbox.helper);
  Words& words = launcher_.arguments;
  words = uses_bubblewrap ? bubblewrap_arguments(view, confinement, scratch())
                          : landlock_arguments(view, confinement.role, scratch());
  append(words, {confine::role_option, std::to_string(static_cast<int>(confinement.role)), confine::threads_option,
                 std::to_string(command.limits.threads), confine::file_bytes_option,
                 std::to_string(command.limits.file_bytes), "--", program_.native()});
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
}

std::optional<pid_t> SandboxedChild::await_start() {
  reports_.theirs.close();
  pid_t id = 0;
  while (const std::optional<Received> received = receive_report(reports_.ours)) {
    const Report& report = received->report;
    if (report.event == Report::Event::born) id = received->sender.pid;
    if (report.event == Report::Event::running && id > 0) return id;
    if (report.event == Report::Event::failed) {
      throw std::system_error(report.value, std::generic_category(),
                              fmt::format("cannot start {} in the sandbox: {}", program_.string(), report.step.data()));
    }
  }
  return std::nullopt;
}

std::optional<int> SandboxedChild::finish() const {
  shutdown(reports_.ours.number(), SHUT_WR);
  while (const std::optional<Received> received = receive_report(reports_.ours)) {
    if (received->report.event == Report::Event::ended) return received->report.value;
  }
  return std::nullopt;
}

}  // namespace spanlab::process
