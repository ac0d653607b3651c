/// @file
/// File descriptors that close themselves.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace spanlab::process {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  /// Returns -1 if it is closed.
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

/// Two connected stream sockets. No child inherits either, unless its Command passes it.
struct SocketPair {
  Descriptor ours;
  Descriptor theirs;
};
SocketPair socket_pair();

/// Blocks until all is sent. Returns false if the other end has closed. It never raises SIGPIPE.
bool send_all(const Descriptor& socket, std::span<const std::byte> bytes);

}  // namespace spanlab::process
