/// @file
/// The messages of the Debug Adapter Protocol: a `Content-Length` header, an empty line, and so many bytes of JSON.
#pragma once

#include <deque>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace spanlab::debug {

using Json = nlohmann::json;

class Connection {
 public:
  /// It does not close the two descriptors.
  Connection(int input, int output) : input_(input), output_(output) {}

  /// Waits for the next request. Returns nothing once the editor has gone. Throws InputError for any other protocol.
  std::optional<Json> next_request();
  /// Returns whether the editor has asked to pause or to end, or has gone. It does not wait, and takes no request.
  bool is_interrupted();

  void respond(const Json& request, Json body = Json::object());
  /// With `is_prominent`, the editor is asked to show the message in a dialog.
  void refuse(const Json& request, const std::string& message, bool is_prominent);
  void announce(const std::string& event, Json body = Json::object());

 private:
  void receive();
  bool take_message();
  void send(Json message);

  int input_;
  int output_;
  bool has_ended_ = false;
  std::string received_;
  std::deque<Json> requests_;
  std::int64_t sent_ = 0;
};

}  // namespace spanlab::debug
