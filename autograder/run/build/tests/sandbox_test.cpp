// Every target here is a file, a listener or a process of the test's own.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "run/build/sandbox_choice.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"
#include "testing/kernel.hpp"

namespace spanlab::build {
namespace {

namespace fs = std::filesystem;
using process::Descriptor;
using process::Role;
using process::Seconds;
using testing::HasSubstr;
using Cause = process::Exit::Cause;
using Words = std::vector<std::string>;

const Toolchain& toolchain() {
  static const Toolchain found = find_toolchain();
  return found;
}

template <class Address>
Descriptor listen_at(Address& address, int family, int type) {
  Descriptor listener(socket(family, type | SOCK_CLOEXEC, 0));
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  EXPECT_EQ(bind(listener.number(), any, size), 0);
  EXPECT_EQ(listen(listener.number(), 16), 0);
  getsockname(listener.number(), any, &size);
  return listener;
}

/// The parameters are the sandbox's name, and whether to give up root first.
class Confined : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  /// Runs the test on a thread of its own, because the kernel keeps a user for each thread. The programs are copied,
  /// since the build may lie in a folder of root's.
  void within(const std::function<void()>& test) {
    constexpr uid_t ordinary = 54321;
    const bool changes_user = std::get<1>(GetParam());
    const fs::path helper = find_kit().program("spanlab-confine");
    if (changes_user && geteuid() != 0) GTEST_SKIP() << "the other test is an ordinary user's already";
    if (!fs::exists(helper)) GTEST_SKIP() << "libseccomp is not installed";
    fs::create_directories(kit_.program(""));
    fs::copy_file(helper, kit_.program("spanlab-confine"));
    fs::copy_file(SPANLAB_GUEST, file("guest"));
    ASSERT_TRUE(!changes_user || chown(file("").c_str(), ordinary, ordinary) == 0);
    const Toolchain& tools = toolchain();
    std::jthread([&] {
      if (changes_user) {
        syscall(SYS_setresgid, ordinary, ordinary, ordinary);
        ASSERT_EQ(syscall(SYS_setresuid, ordinary, ordinary, ordinary), 0);
      }
      if (!kernel_offers(std::get<0>(GetParam()))) GTEST_SKIP() << "the kernel does not offer it to this user";
      ASSERT_NO_THROW(sandbox = choose_sandbox(std::get<0>(GetParam()), kit_, tools, {}));
      test();
    });
  }

  [[nodiscard]] std::string file(const std::string& name) const { return (folder_.path() / name).string(); }
  [[nodiscard]] const Kit& kit() const { return kit_; }

  [[nodiscard]] process::Command guest(const Words& words, Role role = Role::program) const {
    return {.program = file("guest"), .arguments = words, .confinement = {sandbox, role, {file("granted")}}};
  }

  process::Sandbox sandbox;

 private:
  TempFolder folder_;
  Kit kit_{folder_.path()};
};

TEST_P(Confined, ReachesNothingThatAnUnconfinedProgramDoes) {
  within([&] {
    write_file(file("secret"), "secret");
    fs::create_directory(file("others"));
    write_file(file("granted/header"), "header");
    sockaddr_in port{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    sockaddr_un local{AF_UNIX, {}};
    file("granted/socket").copy(local.sun_path, sizeof local.sun_path - 1);
    const std::array listeners{listen_at(port, AF_INET, SOCK_STREAM), listen_at(local, AF_UNIX, SOCK_SEQPACKET)};
    process::Child other({.program = "sh", .arguments = {"-c", "echo $$; exec sleep 600"}});
    while (other.output().empty()) other.wait_for({}, Seconds{0.01});
    const std::string id = std::to_string(std::stoi(other.output()));

    const std::vector<Words> actions{{"read", file("secret")},
                                     {"read", file("granted/../secret")},
                                     {"read", file("others")},
                                     {"read", "/proc/" + id + "/cmdline"},
                                     {"read", "/proc/" + id + "/root" + file("secret")},
                                     {"link", file("secret")},
                                     {"write", file("new")},
                                     {"write", file("granted/new")},
                                     {"write", file("granted/header")},
                                     {"chmod", file("granted/header")},
                                     {"empty", file("granted/header")},
                                     {"remove", file("granted/header")},
                                     {"connect", std::to_string(ntohs(port.sin_port))},
                                     {"connect_to_file", file("granted/socket")},
                                     {"signal", id},
                                     {"limit", id}};
    for (const Words& action : actions) {
      for (const Role role : {Role::compiler, Role::program, Role::gpu_program}) {
        EXPECT_EQ(describe(process::run(guest(action, role))), "exited with status 1") << action[0] << " " << action[1];
      }
      EXPECT_TRUE(process::run({.program = file("guest"), .arguments = action, .folder = file("")}).succeeded())
          << "unconfined: " << action[0] << " " << action[1];
    }
    EXPECT_FALSE(process::run(guest({"be_root", ""})).succeeded());
    EXPECT_FALSE(process::run(guest({"fork", ""})).succeeded());
    EXPECT_TRUE(process::run(guest({"fork", ""}, Role::compiler)).succeeded());
    EXPECT_TRUE(process::run(guest({"read", file("granted/new")})).succeeded());
    EXPECT_TRUE(process::run(guest({"write", "scratch"})).succeeded());
  });
}

TEST_P(Confined, IsStoppedAtEachLimitAndLeavesNothingRunning) {
  within([&] {
    using process::limits::mebibyte;
    const std::vector<std::tuple<const char*, process::Limits, Cause>> excesses{
        {"spin", {.cpu_time = Seconds{0.05}}, Cause::cpu_time},
        {"spin_in_a_child", {.cpu_time = Seconds{0.05}}, Cause::cpu_time},
        {"sleep", {.idle_time = Seconds{0.1}}, Cause::wall_time},
        {"memory", {.memory_bytes = 32 * mebibyte}, Cause::memory},
        {"output", {.output_bytes = 1000}, Cause::output},
        {"threads", {.threads = 16}, Cause::threads},
        {"many_files", {.file_bytes = mebibyte}, Cause::files},
        {"large_file", {.file_bytes = mebibyte}, Cause::files},
        {"crash", {}, Cause::signalled},
        {"exit_139", {}, Cause::exited}};
    for (const auto& [action, limits, cause] : excesses) {
      process::Command command = guest({action}, Role::compiler);
      command.limits = limits;
      command.limits.wall_time = Seconds{60};
      EXPECT_EQ(process::run(command).cause, cause) << action;
    }

    process::SocketPair sockets = process::socket_pair();
    process::Command command = guest({"linger"}, Role::compiler);
    command.descriptors = {{sockets.theirs.number(), 3}};
    EXPECT_TRUE(process::run(command).succeeded());
    sockets.theirs.close();
    char none = 0;
    EXPECT_EQ(recv(sockets.ours.number(), &none, 1, MSG_DONTWAIT), 0) << "something still holds the other end";
  });
}

TEST_P(Confined, HidesACourseThatLiesAmongTheCompilersFiles) {
  within([&] {
    for (const char* name : {"tools/lib/library", "tools/lib/term/course/answer", "tools/share/answer"}) {
      write_file(file(name), "");
    }
    fs::create_symlink("term/course", file("tools/lib/shortcut"));
    Toolchain tools = toolchain();
    tools.prefixes.emplace_back(file("tools"));
    sandbox = choose_sandbox(sandbox.name(), kit(), tools, {file("tools/lib/term/course/")});
    EXPECT_TRUE(process::run(guest({"read", file("tools/lib/library")})).succeeded());
    for (const char* name : {"tools/lib/term/course/answer", "tools/lib/shortcut/answer", "tools/share/answer"}) {
      EXPECT_FALSE(process::run(guest({"read", file(name)})).succeeded()) << name;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, Confined, testing::Combine(testing::Values("bubblewrap", "landlock"), testing::Bool()),
                         [](const auto& test) {
                           return std::get<0>(test.param) + std::string(std::get<1>(test.param) ? "_as_a_user" : "");
                         });

TEST(SandboxChoice, RefusesIfNoneWorksAndIsNotFooledByOneThatConfinesNothing) {
  const TempFolder folder;
  const Kit kit{folder.path()};
  EXPECT_THAT(
      [&] { choose_sandbox("auto", kit, toolchain(), {}); },
      testing::ThrowsMessage<std::runtime_error>(testing::AllOf(HasSubstr("libseccomp"), HasSubstr("--sandbox none"))));
  EXPECT_FALSE(choose_sandbox("none", kit, toolchain(), {}).confines());

  fs::create_directories(kit.program(""));
  fs::copy_file(*find_program("true"), kit.program("spanlab-confine"));
  EXPECT_THROW(choose_sandbox("auto", kit, toolchain(), {}), std::runtime_error);
}

}  // namespace
}  // namespace spanlab::build
