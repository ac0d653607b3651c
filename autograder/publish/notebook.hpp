/// @file
/// Makes the Jupyter notebooks of a handout, which also run on Colab.
#pragma once

#include <string>
#include <vector>

#include "publish/handout.hpp"

namespace spanlab::publish {

/// Adds `assignments/NAME/NAME.ipynb` for each part. It is made of what the handout already holds, so it gives away no
/// more than that. A notebook that is opened alone fetches the handout from `url`, if that is not empty.
void add_notebooks(Bundle& handout, const std::vector<Part>& parts, const std::string& url);

}  // namespace spanlab::publish
