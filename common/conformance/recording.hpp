/// @file
/// What a GPU computed for one family of forms.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "conformance/form.hpp"
#include "conformance/kernel.hpp"

namespace spanlab::conformance {

/// The file has three lines of text: the format's version, the GPU and the depth. Each form then has a line with its
/// fingerprint, a size and its name, followed by that many bytes: the results of each case, lowest byte first.
class Recording {
 public:
  Recording(std::string gpu, unsigned depth) : gpu_(std::move(gpu)), depth_(depth) {}
  /// Throws std::runtime_error for a file that is missing, damaged or of another version.
  static Recording read(const std::filesystem::path& folder, const Family& family);
  void write(const std::filesystem::path& folder, const Family& family) const;

  [[nodiscard]] const std::string& gpu() const { return gpu_; }
  /// For forms_of().
  [[nodiscard]] unsigned depth() const { return depth_; }

  void add(const Form& form, std::span<const Results> results);
  /// Empty if the form was not recorded as it is now.
  [[nodiscard]] std::vector<Results> results_of(const Form& form) const;

 private:
  struct Entry {
    std::uint64_t fingerprint = 0;
    std::string bytes;
  };

  std::string gpu_;
  unsigned depth_;
  std::map<std::string, Entry> entries_;
};

}  // namespace spanlab::conformance
