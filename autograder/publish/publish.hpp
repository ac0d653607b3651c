/// @file
/// Runs `spanlab handout` and `spanlab lectures`. Each function writes to `out`, and returns what to tell the user.
#pragma once

#include "course/course.hpp"

namespace spanlab::publish {

struct HandoutRequest {
  std::string out;
  bool starter_code = false;
  bool withhold_verdicts = false;
  bool prebuilt = false;
  std::string url;  ///< where the handout will be published, for its notebooks
  bool gradescope = false;
  std::uint64_t minutes = 10;  ///< Gradescope's own default
  std::string sandbox = "auto";
};

std::string write_handout(const course::Course& course, const std::vector<std::string>& ids,
                          const HandoutRequest& request);

std::string write_site(const course::Course& course, const std::string& out);

}  // namespace spanlab::publish
