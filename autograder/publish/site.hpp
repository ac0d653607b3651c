/// @file
/// Builds the course as one site, which needs neither a server nor a network. Sphinx makes its pages, pandoc its
/// slides, and Doxygen its C++ reference. Their settings are in lectures/site/.
#pragma once

#include <string>
#include <vector>

#include "publish/allow_list.hpp"

namespace spanlab::publish {

struct Site {
  Bundle files;
  std::vector<std::string> warnings;  ///< what the tools printed, such as links to headings that do not exist
};

/// Throws InputError if a page or a deck quotes a reference, and std::runtime_error if a tool is missing or fails.
Site build_site(const Origin& origin, const course::Course& course);

}  // namespace spanlab::publish
