/// @file
/// Holds one student's oral check: questions about their own code, with the answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spanlab::oral {

constexpr std::size_t questions_on_a_sheet = 5;
constexpr std::size_t most_tasks_on_a_sheet = 2;

/// In its sentences, code stands between backticks.
struct Question {
  std::string text;
  std::vector<std::uint32_t> lines;  ///< that the text is about
  std::string answer;
  std::vector<std::string> details;  ///< more of the answer, to be printed as they are

  bool operator==(const Question&) const = default;
};

/// Holds the questions about one task.
struct Part {
  std::string task;
  std::string source;
  std::string call;  ///< describes the small input that the questions mean by "this call"
  std::vector<Question> questions;
};

struct Sheet {
  std::string student;  ///< "Student One (311)"
  std::uint64_t seed = 0;
  std::vector<Part> parts;

  [[nodiscard]] std::size_t size() const {
    std::size_t count = 0;
    for (const Part& part : parts) count += part.questions.size();
    return count;
  }
};

}  // namespace spanlab::oral
