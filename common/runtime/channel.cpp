#include "runtime/channel.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace spanlab::runtime {
namespace {

/// A message starts with its size, this header included.
constexpr std::size_t header_bytes = sizeof(std::size_t);
constexpr std::size_t smallest_buffer = std::size_t{1} << 14;
/// A larger buffer is given back after use.
constexpr std::size_t largest_kept_buffer = std::size_t{1} << 24;

}  // namespace

Writer Channel::begin_message() {
  outgoing_.assign(header_bytes, std::byte{});
  sent_ = 0;
  return Writer(outgoing_);
}

void Channel::end_message() {
  const std::size_t size = outgoing_.size();
  std::memcpy(outgoing_.data(), &size, header_bytes);
}

bool Channel::send(Wait wait) {
  const int flags = MSG_NOSIGNAL | (wait == Wait::no ? MSG_DONTWAIT : 0);
  while (is_sending()) {
    const ssize_t count = ::send(socket_, outgoing_.data() + sent_, outgoing_.size() - sent_, flags);
    if (count < 0 && errno != EINTR) return errno == EAGAIN && wait == Wait::no;
    if (count > 0) sent_ += static_cast<std::size_t>(count);
  }
  if (outgoing_.size() > largest_kept_buffer) outgoing_ = std::vector<std::byte>();
  return true;
}

std::optional<std::size_t> Channel::incoming_size() const {
  if (received_ < header_bytes) return std::nullopt;
  std::size_t size = 0;
  std::memcpy(&size, incoming_.data(), header_bytes);
  if (size < received_ || size > longest_) throw WireError();
  return size;
}

bool Channel::receive_some() {
  if (received_ == 0 && incoming_.size() > largest_kept_buffer) incoming_ = std::vector<std::byte>();
  if (received_ == incoming_.size()) {
    // The buffer follows what has come, and not what the header promises.
    constexpr std::size_t growth = 16;
    incoming_.resize(std::max(smallest_buffer, std::min(incoming_size().value_or(0), growth * received_)));
  }
  const ssize_t count = recv(socket_, incoming_.data() + received_, incoming_.size() - received_, 0);
  if (count > 0) received_ += static_cast<std::size_t>(count);
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<Bytes> Channel::take() {
  if (incoming_size() != received_) return std::nullopt;
  const Bytes message = Bytes(incoming_).first(received_).subspan(header_bytes);
  received_ = 0;
  return message;
}

std::optional<Bytes> Channel::receive() {
  while (receive_some()) {
    if (const auto message = take()) return message;
  }
  return std::nullopt;
}

}  // namespace spanlab::runtime
