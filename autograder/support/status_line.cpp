#include "support/status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include "support/encoding.hpp"

namespace spanlab {

StatusLine::StatusLine(std::FILE* stream, std::size_t jobs) : stream_(stream), jobs_(jobs) {
  constexpr std::size_t usual_columns = 80;
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0) columns_ = size.ws_col > 0 ? size.ws_col : usual_columns;
}

StatusLine::~StatusLine() { show(""); }

void StatusLine::update(const std::string& job, const std::string& state) {
  const std::scoped_lock lock(guard_);
  states_[job] = state;
  draw();
}

void StatusLine::finish(const std::string& job) {
  const std::scoped_lock lock(guard_);
  states_.erase(job);
  ++finished_;
  draw();
}

void StatusLine::draw() {
  std::string line = fmt::format("[{}/{}]", finished_, jobs_);
  for (const auto& [job, state] : states_) line += fmt::format("  {} {}", job, state);
  show(printable(line.substr(0, columns_ - 1)));  // a line that wraps could not be written over
}

void StatusLine::show(const std::string& line) {
  if (columns_ == 0 || line == shown_) return;
  std::fputs(fmt::format("\r{:{}}\r{}", "", shown_.size(), line).c_str(), stream_);
  std::fflush(stream_);
  shown_ = line;
}

}  // namespace spanlab
