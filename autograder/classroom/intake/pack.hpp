/// @file
/// Writes the zip that a student hands in.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "classroom/intake/intake.hpp"

namespace spanlab::intake {

struct PackedFile {
  std::string path;  ///< "scan/blelloch.cuh"
  bool included = false;
  std::string warning;  ///< "is missing"; empty if all is well
};

/// Zips `from`/<assignment>/<file> for each file that the request takes. Throws InputError, and writes
/// nothing, if there is none, if one would not be accepted, or if the zip cannot be written.
std::vector<PackedFile> pack(const Request& request, const std::filesystem::path& from,
                             const std::filesystem::path& zip);

}  // namespace spanlab::intake
