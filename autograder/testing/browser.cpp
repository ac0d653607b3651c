// Speaks the DevTools protocol: Chromium reads descriptor 3 and writes 4, in JSON messages that end with a zero byte.
#include "testing/browser.hpp"

#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "support/files.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

using Json = nlohmann::json;
namespace fs = std::filesystem;

constexpr process::Seconds timeout{300};
constexpr int window_height = 900;

std::optional<fs::path> find_chromium() {
  for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
    if (auto program = find_program(name)) return program;
  }
  return std::nullopt;
}

process::Command chromium_command(const fs::path& home, const process::Descriptor& socket) {
  process::Command command{
      .program = find_chromium().value_or("chromium"),
      .arguments = {"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
                    "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
                    "--remote-debugging-pipe", "--user-data-dir=" + (home / "profile").string()},
      .environment = {"HOME=" + home.string()},
      .descriptors = {{socket.number(), 3}, {socket.number(), 4}},
      .limits = process::limits::none};
  if (geteuid() == 0) command.arguments.emplace_back("--no-sandbox");  // it does not start as root otherwise
  return command;
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = (bits << 6) | digits.find(digit);
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

std::string address_of(const fs::path& file) {
  return "file://" + with_replaced(fs::absolute(file).string(), {{"%", "%25"}, {"#", "%23"}, {"?", "%3F"}});
}

}  // namespace

class Browser::Session {
 public:
  Session() {
    sockets_.theirs.close();
    const Json target = call("Target.createTarget", {{"url", "about:blank"}});
    tab_ = call("Target.attachToTarget", {{"targetId", target["targetId"]}, {"flatten", true}})["sessionId"];
    for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
  }

  Json call(const std::string& method, const Json& parameters = Json::object()) {
    const int id = send(method, parameters);
    Json message = receive();
    while (message.value("id", 0) != id) message = receive();
    if (message.contains("error")) throw std::runtime_error(method + ": " + message["error"].dump());
    return message["result"];
  }

  void load(const std::string& address) {
    errors.clear();
    requests.clear();
    has_loaded_ = false;
    awaits_page_ = true;
    const Json answer = call("Page.navigate", {{"url", address}});
    if (answer.contains("errorText")) throw std::runtime_error(address + ": " + answer["errorText"].dump());
    while (!has_loaded_) receive();
  }

  std::vector<std::string> errors;
  std::vector<std::string> requests;

 private:
  int send(const std::string& method, const Json& parameters) {
    Json message{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!tab_.empty()) message["sessionId"] = tab_;
    const std::string text = message.dump() + '\0';
    process::send_all(sockets_.ours, std::as_bytes(std::span(text)));
    return last_id_;
  }

  Json receive() {
    while (unread_.find('\0') == std::string::npos) {
      std::array<char, 1 << 16> chunk;
      const bool has_data = chromium_.wait_for(sockets_.ours, timeout) == process::Child::Event::readable;
      const ssize_t size = has_data ? read(sockets_.ours.number(), chunk.data(), chunk.size()) : 0;
      if (size <= 0) {
        chromium_.kill();
        throw std::runtime_error("Chromium does not answer: " + chromium_.wait().errors);
      }
      unread_.append(chunk.data(), size);
    }
    const std::size_t end = unread_.find('\0');
    Json message = Json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    if (message.contains("method")) handle_event(message["method"], message["params"]);
    return message;
  }

  void handle_event(const std::string& event, Json& details) {
    if (event == "Page.loadEventFired") has_loaded_ = !awaits_page_;
    if (event == "Network.requestWillBeSent") {
      const std::string address = details["request"]["url"];
      if (!std::exchange(awaits_page_, false) && !address.starts_with("data:")) requests.push_back(address);
    }
    if (event == "Page.javascriptDialogOpening") send("Page.handleJavaScriptDialog", {{"accept", false}});
    if (event == "Runtime.exceptionThrown" || event == "Page.javascriptDialogOpening" ||
        (event == "Runtime.consoleAPICalled" && details["type"] == "error") ||
        (event == "Log.entryAdded" && details["entry"]["level"] == "error")) {
      errors.push_back(event + " " + details.dump());
    }
  }

  TempFolder home_;
  process::SocketPair sockets_ = process::socket_pair();
  process::Child chromium_{chromium_command(home_.path(), sockets_.theirs)};
  std::string tab_;
  std::string unread_;
  int last_id_ = 0;
  bool awaits_page_ = false;
  bool has_loaded_ = false;
};

bool Browser::is_installed() { return find_chromium().has_value(); }

Browser::Browser() : session_(std::make_unique<Session>()) {}
Browser::~Browser() = default;

void Browser::open(const fs::path& file, int width, const std::string& ending) {
  resize(width);
  session_->load(address_of(file) + ending);
}

void Browser::resize(int width) {
  session_->call("Emulation.setDeviceMetricsOverride",
                 {{"width", width}, {"height", window_height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

std::string Browser::evaluate(const std::string& expression) {
  Json answer =
      session_->call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
  if (answer.contains("exceptionDetails")) throw std::runtime_error(expression + ": " + answer["result"].dump());
  const Json& value = answer["result"]["value"];
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void Browser::press(const std::string& key) {
  for (const char* type : {"keyDown", "keyUp"})
    session_->call("Input.dispatchKeyEvent", {{"type", type}, {"key", key}});
}

void Browser::type(const std::string& text) { session_->call("Input.insertText", {{"text", text}}); }

const std::vector<std::string>& Browser::errors() const { return session_->errors; }
const std::vector<std::string>& Browser::requests() const { return session_->requests; }

void Browser::print(const fs::path& pdf) {
  const Json printed = session_->call("Page.printToPDF", {{"preferCSSPageSize", true}});
  write_file(pdf, from_base64(printed["data"].get<std::string>()));
}

}  // namespace spanlab::report
