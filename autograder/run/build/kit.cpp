#include "run/build/kit.hpp"

#include <stdexcept>

namespace spanlab::build {
namespace fs = std::filesystem;

const char* kit_version() { return SPANLAB_VERSION; }

Kit find_kit() {
  const fs::path executable = this_program();
  for (fs::path folder = executable; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (Kit kit{folder}; fs::is_directory(kit.share())) return kit;
  }
  throw std::runtime_error("the kit's files are missing: no folder above " + executable.string() +
                           " holds share/spanlab. Build or install the kit again");
}

}  // namespace spanlab::build
