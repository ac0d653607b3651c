/// @file
/// Progress, on one line of a terminal.
#pragma once

#include <cstddef>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>

namespace spanlab {

/// Shows what each of several jobs is doing, and leaves no trace. It is silent unless the stream is a terminal.
/// Any thread may call it.
class StatusLine {
 public:
  StatusLine(std::FILE* stream, std::size_t jobs);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  void update(const std::string& job, const std::string& state);
  void finish(const std::string& job);

 private:
  void draw();
  void show(const std::string& line);

  std::FILE* stream_;
  std::size_t columns_ = 0;  ///< 0 if the stream is no terminal
  std::size_t jobs_;
  std::size_t finished_ = 0;
  std::map<std::string, std::string> states_;
  std::string shown_;
  std::mutex guard_;
};

}  // namespace spanlab
