/// @file
/// Prepares the pages of the site for Doxygen.
#pragma once

#include <string>
#include <vector>

#include "publish/allow_list.hpp"

namespace spanlab::publish {

struct SitePages {
  Bundle input;   ///< for Doxygen: pages/, in the order of the side panel, and common/
  Bundle extras;  ///< for the site as they are: pictures, and the text to search
  std::vector<std::string> warnings;
};

/// Gathers the lectures, the handouts, the manual, and a listing of each source file that they link to. A skeleton that
/// has been filled in is left out. Throws InputError if a page quotes a reference.
SitePages gather_pages(const Origin& origin, const course::Course& course);

}  // namespace spanlab::publish
