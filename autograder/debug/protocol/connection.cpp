#include "debug/protocol/connection.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::debug {
namespace {

constexpr std::string_view end_of_header = "\r\n\r\n";
constexpr std::size_t longest_header = 1024;
constexpr std::size_t longest_message = std::size_t{1} << 20;

[[noreturn]] void reject_input(const std::string& problem) {
  throw InputError(problem + ". `debug --dap` talks to an editor: see docs/debugger.md");
}

std::size_t content_length(std::string_view header) {
  for (const std::string_view line : lines_of(header)) {
    if (in_small_letters(trimmed(before(line, ":"))) != "content-length") continue;
    const std::optional<std::uint64_t> length = decimal_number(trimmed(after(line, ":")));
    if (length && *length <= longest_message) return *length;
  }
  reject_input(fmt::format("a message needs a Content-Length of at most {}", longest_message));
}

Json response_to(const Json& request, bool succeeded, Json body) {
  return {{"type", "response"},
          {"request_seq", request["seq"]},
          {"command", request["command"]},
          {"success", succeeded},
          {"body", std::move(body)}};
}

}  // namespace

void Connection::receive() {
  std::array<char, 1 << 16> buffer{};
  const ssize_t count = read(input_, buffer.data(), buffer.size());
  if (count > 0) received_.append(buffer.data(), static_cast<std::size_t>(count));
  has_ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  while (take_message()) {
  }
}

bool Connection::take_message() {
  const std::size_t header = received_.find(end_of_header);
  if (std::min(header, received_.size()) > longest_header ||
      (header == std::string::npos && has_ended_ && !trimmed(received_).empty()))
    reject_input("the input has no header");
  if (header == std::string::npos) return false;
  const std::size_t first = header + end_of_header.size();
  const std::size_t length = content_length(std::string_view(received_).substr(0, header));
  if (received_.size() - first < length) return false;
  Json message = Json::parse(received_.substr(first, length), nullptr, false);
  received_.erase(0, first + length);
  if (message.is_object() && message["type"] == "response") return true;
  if (!message.is_object() || !message["command"].is_string() || !message["seq"].is_number_integer())
    reject_input("a message is not a request in JSON");
  requests_.push_back(std::move(message));
  return true;
}

std::optional<Json> Connection::next_request() {
  pollfd waiting{input_, POLLIN, 0};
  while (requests_.empty() && !has_ended_) {
    if (poll(&waiting, 1, -1) > 0) receive();
  }
  if (requests_.empty()) return std::nullopt;
  Json request = std::move(requests_.front());
  requests_.pop_front();
  return request;
}

bool Connection::is_interrupted() {
  pollfd waiting{input_, POLLIN, 0};
  while (!has_ended_ && poll(&waiting, 1, 0) > 0) receive();
  return has_ended_ || std::ranges::any_of(requests_, [](const Json& request) {
           return request["command"] == "pause" || request["command"] == "disconnect";
         });
}

void Connection::send(Json message) {
  message["seq"] = ++sent_;
  // A program may print bytes that are not UTF-8.
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string whole = fmt::format("Content-Length: {}{}{}", body.size(), end_of_header, body);
  pollfd waiting{output_, POLLOUT, 0};
  for (std::string_view rest = whole; !rest.empty();) {
    poll(&waiting, 1, -1);
    const ssize_t count = write(output_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return;  // the editor has gone, and its input ends too
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
}

void Connection::respond(const Json& request, Json body) { send(response_to(request, true, std::move(body))); }

void Connection::refuse(const Json& request, const std::string& message, bool is_prominent) {
  // The editor fills in the names that stand in braces in `format`, and the message may have braces of its own.
  const Json error{{"id", 1}, {"format", "{_text}"}, {"variables", {{"_text", message}}}, {"showUser", is_prominent}};
  Json response = response_to(request, false, {{"error", error}});
  response["message"] = message;
  send(std::move(response));
}

void Connection::announce(const std::string& event, Json body) {
  send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
}

}  // namespace spanlab::debug
