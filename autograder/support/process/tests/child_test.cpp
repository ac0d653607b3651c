#include "support/process/child.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <future>

#include "support/files.hpp"

namespace spanlab::process {
namespace {

Command shell(const std::string& script, Limits chosen = limits::query) {
  return {.program = "sh", .arguments = {"-c", script}, .limits = chosen};
}

bool receive_all(const Descriptor& socket, std::span<std::byte> bytes) {
  return std::cmp_equal(recv(socket.number(), bytes.data(), bytes.size(), MSG_WAITALL), bytes.size());
}

TEST(Child, KeepsOutputErrorsAndStatusApart) {
  const Exit exit = run(shell("echo out; echo err >&2; exit 3"));
  EXPECT_EQ(exit.output, "out\n");
  EXPECT_EQ(exit.errors, "err\n");
  EXPECT_EQ(describe(exit), "exited with status 3");
}

TEST(Child, SaysWhichSignalKilledIt) {
  const Exit exit = run(shell("kill -SEGV $$"));
  EXPECT_EQ(exit.cause, Exit::Cause::signalled);
  EXPECT_EQ(exit.code, SIGSEGV);
}

TEST(Child, ThrowsIfItCannotStart) {
  EXPECT_THROW(run({.program = "no-such-program"}), std::system_error);
  EXPECT_THROW(run({.program = "true", .folder = "/no/such/folder"}), std::system_error);
}

TEST(Child, IsEndedAtEachLimit) {
  EXPECT_EQ(run(shell("while :; do :; done", {.cpu_time = Seconds{0.1}})).cause, Exit::Cause::cpu_time);
  EXPECT_EQ(run(shell("sleep 60", {.wall_time = Seconds{0.1}})).cause, Exit::Cause::wall_time);
  const Limits little_memory{.cpu_time = Seconds{10}, .memory_bytes = 16 * limits::mebibyte};
  EXPECT_EQ(run(shell("x=$(head -c 100000000 /dev/zero | tr '\\0' x); sleep 5", little_memory)).cause,
            Exit::Cause::memory);
  const Exit flood = run(shell("yes", {.output_bytes = 1000}));
  EXPECT_EQ(flood.cause, Exit::Cause::output);
  EXPECT_EQ(flood.output.size(), 1000);
}

TEST(Child, WaitingIsNotProcessorTime) { EXPECT_TRUE(run(shell("sleep 0.4", {.cpu_time = Seconds{0.2}})).succeeded()); }

TEST(Child, GetsOnlyTheEnvironmentThatItIsGiven) {
  const Exit exit = run({.program = "env", .environment = {"GIVEN=1"}});
  EXPECT_THAT(exit.output, testing::HasSubstr("GIVEN=1\n"));
  EXPECT_THAT(exit.output, testing::Not(testing::HasSubstr("HOME=")));
}

TEST(Child, GetsOnlyTheDescriptorsThatItIsGiven) {
  const SocketPair sockets = socket_pair();
  const Descriptor inheritable{fcntl(sockets.ours.number(), F_DUPFD, 9)};
  Command command = shell("printf hi >&7; test ! -e /proc/self/fd/" + std::to_string(inheritable.number()));
  command.descriptors = {{sockets.theirs.number(), 7}};
  Child child(command);
  std::array<char, 2> said{};
  ASSERT_TRUE(child.receive(sockets.ours, std::as_writable_bytes(std::span(said))));
  EXPECT_THAT(said, testing::ElementsAre('h', 'i'));
  EXPECT_TRUE(child.wait().succeeded());
}

TEST(Child, TakesItsOwnChildrenWithIt) {
  SocketPair sockets = socket_pair();
  Command command = shell("sleep 600 &");
  command.descriptors = {{sockets.theirs.number(), 3}};
  EXPECT_TRUE(run(command).succeeded());
  sockets.theirs.close();
  // This would wait for as long as anything held the other end.
  std::array<std::byte, 1> nothing{};
  EXPECT_FALSE(receive_all(sockets.ours, nothing));
}

TEST(Child, ManyThreadsMayStartThem) {
  std::vector<std::future<Exit>> exits(16);
  for (std::size_t i = 0; i < exits.size(); ++i) {
    exits[i] = std::async(std::launch::async, run, shell("printf " + std::to_string(i)));
  }
  for (std::size_t i = 0; i < exits.size(); ++i) EXPECT_EQ(exits[i].get().output, std::to_string(i));
}

TEST(TempFolder, GoesWithAllThatItHolds) {
  std::filesystem::path path;
  {
    const TempFolder folder;
    path = folder.path();
    write_file(path / "a/b", "text");
    EXPECT_EQ(read_file(path / "a/b"), "text");
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace spanlab::process
