#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <random>

#include "runtime/channel.hpp"
#include "runtime/control.hpp"

namespace spanlab::runtime {
namespace {

template <class T>
std::vector<std::byte> encoded(const T& value) {
  std::vector<std::byte> bytes;
  Writer(bytes).write(value);
  return bytes;
}

TEST(Wire, AnObservationComesBackAsItWent) {
  observers::Observation sent;
  sent.findings.push_back({observers::Kind::race, observers::Severity::note, "what", {{"a.cu", 3, "wrote", 9}}, "why"});
  sent.total.hottest_line = 12;
  const std::vector<std::byte> bytes = encoded(sent);
  const auto received = Reader(bytes).next<observers::Observation>();
  EXPECT_EQ(received.findings.at(0).locations.at(0).host_call, 9);
  EXPECT_EQ(received.findings.at(0).advice, "why");
  EXPECT_EQ(received.total.hottest_line, 12);
  EXPECT_EQ(encoded(received), bytes);
}

TEST(Wire, ACallThatIsCutShortIsAnError) {
  const std::vector<std::byte> bytes = encoded(Call{call::FindKernel{1, "kernel"}});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(Reader(Bytes(bytes).first(size)).next<Call>(), WireError) << size;
  }
}

TEST(Wire, ADamagedCallIsAnErrorOrAnotherCall) {
  const std::array<std::byte, 24> arguments{};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  int errors = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::byte> bytes = encoded(Call{call::Launch{.arguments = arguments}});
    bytes[random() % bytes.size()] = static_cast<std::byte>(random());
    try {
      EXPECT_LE(encoded(Reader(bytes).next<Call>()).size(), bytes.size());
    } catch (const WireError&) {
      ++errors;
    }
  }
  EXPECT_GT(errors, 0);
}

TEST(Channel, CarriesAMessageLargerThanTheSocketHoldsAndRejectsOneOverItsLimit) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const std::string text(3'000'000, 'x');
  Channel sender(ends[0]);
  Channel receiver(ends[1], text.size() + 100);
  const auto carry = [&](const std::string& message) {
    sender.compose(message);
    std::optional<Bytes> received;
    while (!received && sender.send(Channel::Wait::no) && receiver.receive_some()) received = receiver.take();
    return Reader(received.value()).next<std::string>();
  };
  EXPECT_EQ(carry(text), text);
  EXPECT_EQ(carry("short"), "short");
  EXPECT_THROW(carry(text + text), WireError);
  for (const int end : ends) close(end);
}

}  // namespace
}  // namespace spanlab::runtime
