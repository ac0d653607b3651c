#include "testing/cluster.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::slurm {
namespace fs = std::filesystem;
namespace {

/// The ports are free, since the test has its own network namespace. The scheduler starts jobs without delay.
constexpr const char* configuration = R"(ClusterName=kit
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={0}/munge.sock
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool-%n
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
MaxArraySize={1}
GresTypes=gpu
NodeName=DEFAULT CPUs=2 RealMemory=64000 Gres=gpu:1
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16821
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16822
PartitionName=main Nodes=n1,n2 Default=YES State=UP
PartitionName=gpu Nodes=n1,n2 State=UP
)";

std::optional<fs::path> find_tool(const std::string& name) {
  for (const std::string folder : {"", "/usr/sbin/", "/sbin/"}) {
    if (auto found = find_program(folder + name)) return found;
  }
  return std::nullopt;
}

process::Exit run_tool(const std::string& name, std::vector<std::string> arguments) {
  return process::run({.program = *find_tool(name), .arguments = std::move(arguments), .inherit_environment = true});
}

bool wait_until(const std::function<bool()>& condition, std::chrono::seconds timeout) {
  const auto end = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }
  return true;
}

/// Takes the calling thread into a network and a host name of its own, for as long as it lives.
class Namespaces {
 public:
  Namespaces() : entered_(unshare(CLONE_NEWNET | CLONE_NEWUTS) == 0) {}
  Namespaces(const Namespaces&) = delete;
  Namespaces& operator=(const Namespaces&) = delete;
  ~Namespaces() {
    if (!entered_) return;
    setns(network_.number(), CLONE_NEWNET);
    setns(host_name_.number(), CLONE_NEWUTS);
  }

  [[nodiscard]] bool entered() const { return entered_; }

 private:
  process::Descriptor network_{open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
  process::Descriptor host_name_{open("/proc/thread-self/ns/uts", O_RDONLY | O_CLOEXEC)};
  bool entered_;
};

}  // namespace

struct TestCluster::State {
  [[nodiscard]] std::string file(const std::string& name) const { return (folder.path() / name).string(); }

  /// Starts a daemon. Its output goes to a file, since nobody would empty a pipe.
  void start(const std::string& name, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"-c", R"(exec "$@" >>"$0" 2>&1)", file("log"), find_tool(name)->string()});
    daemons.emplace_back(process::Command{
        .program = "sh", .arguments = arguments, .inherit_environment = true, .limits = process::limits::none});
  }

  bool has_lost_a_daemon() {
    return std::ranges::any_of(daemons, [](process::Child& daemon) {
      return daemon.wait_for({}, process::Seconds{0}) == process::Child::Event::ended;
    });
  }

  void await(const std::function<bool()>& condition) {
    const auto is_settled = [&] { return has_lost_a_daemon() || condition(); };
    if (wait_until(is_settled, std::chrono::seconds{90}) && !has_lost_a_daemon()) return;
    throw std::runtime_error("the test's Slurm did not start:\n" + read_file(file("log")));
  }

  Namespaces namespaces;
  TempFolder folder;
  std::vector<process::Child> daemons;
};

std::optional<std::string> TestCluster::obstacle() {
  for (const char* tool : {"slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip"}) {
    if (!find_tool(tool)) return fmt::format("{} is not installed", tool);
  }
  if (geteuid() != 0 || !Namespaces().entered()) return "a cluster needs root, and a network namespace";
  return std::nullopt;
}

TestCluster::TestCluster(int max_array_size) : state_(std::make_unique<State>()) {
  State& state = *state_;
  constexpr std::string_view host = "localhost";
  if (!state.namespaces.entered() || sethostname(host.data(), host.size()) != 0) {
    throw std::runtime_error("cannot make a network namespace");
  }
  run_tool("ip", {"link", "set", "lo", "up"});
  run_tool("ip", {"address", "add", "127.0.0.2/8", "dev", "lo"});  // with only 127.0.0.1, no name resolves

  write_file(state.file("log"), "");
  write_file(state.file("slurm.conf"), fmt::format(configuration, state.folder.path().string(), max_array_size));
  write_file(state.file("gres.conf"), "Name=gpu File=/dev/full\n");
  fs::create_directory(state.file("state"));
  setenv("SLURM_CONF", state.file("slurm.conf").c_str(), 1);

  run_tool("mungekey", {"--create", "--keyfile=" + state.file("munge.key")});
  state.start("munged", {"--foreground", "--force", "--key-file=" + state.file("munge.key"),
                         "--socket=" + state.file("munge.sock"), "--pid-file=" + state.file("munge.pid"),
                         "--seed-file=" + state.file("munge.seed")});
  state.await([&] { return fs::exists(state.file("munge.sock")); });
  state.start("slurmctld", {"-D", "-c"});
  for (const char* node : {"n1", "n2"}) state.start("slurmd", {"-D", "-N", node});
  state.await([] { return run_tool("sinfo", {"-h", "-p", "main", "-o", "%D %T"}).output == "2 idle\n"; });
}

TestCluster::~TestCluster() {
  // A job's processes leave their daemon's group, so only Slurm can end them.
  run_tool("scancel", {"--user=root"});
  wait_until([] { return run_tool("squeue", {"-h"}).output.empty(); }, std::chrono::seconds{20});
  unsetenv("SLURM_CONF");
}

}  // namespace spanlab::slurm
