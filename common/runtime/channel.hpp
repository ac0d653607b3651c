/// @file
/// Messages on a stream socket. The two ends take turns: one message, one reply.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/wire.hpp"

namespace spanlab::runtime {

class Channel {
 public:
  /// Does not own the socket. A message over `longest` bytes is a WireError.
  explicit Channel(int socket, std::size_t longest = SIZE_MAX) : socket_(socket), longest_(longest) {}

  [[nodiscard]] int socket() const { return socket_; }

  /// Makes these values the next message to send.
  template <class... Values>
  void compose(const Values&... values) {
    Writer writer = begin_message();
    (writer.write(values), ...);
    end_message();
  }

  enum class Wait : std::uint8_t { yes, no };
  /// Sends the message, or as much as the socket takes without waiting. False if the other end has closed.
  bool send(Wait wait = Wait::yes);
  [[nodiscard]] bool is_sending() const { return sent_ < outgoing_.size(); }

  /// Reads once, and so waits only if the socket has nothing. False if the other end has closed.
  bool receive_some();
  /// The message, if all of it has come. It is valid until the next read.
  std::optional<Bytes> take();
  /// Waits for a whole message. Nothing if the other end closes.
  std::optional<Bytes> receive();

 private:
  Writer begin_message();
  void end_message();
  /// With its header; nothing until the header has come.
  [[nodiscard]] std::optional<std::size_t> incoming_size() const;

  int socket_;
  std::size_t longest_;
  std::vector<std::byte> outgoing_;
  std::size_t sent_ = 0;
  std::vector<std::byte> incoming_;
  std::size_t received_ = 0;
};

}  // namespace spanlab::runtime
