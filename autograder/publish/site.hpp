/// @file
/// Builds the course as one Doxygen site, which needs neither a server nor a network.
#pragma once

#include <string>
#include <vector>

#include "publish/allow_list.hpp"

namespace spanlab::publish {

struct Site {
  Bundle files;
  std::vector<std::string> warnings;  ///< Doxygen's, and links to headings that do not exist
};

/// Throws std::runtime_error, saying what to install, if Doxygen or MathJax is missing.
Site build_site(const Origin& origin, const course::Course& course);

}  // namespace spanlab::publish
