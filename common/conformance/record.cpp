// Records what a GPU computes for every form.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "conformance/gpu_runner.hpp"
#include "conformance/recording.hpp"

namespace spanlab::conformance {
namespace {

constexpr unsigned greatest_depth = 1000;
constexpr const char* usage =
    R"(usage: record_conformance FOLDER [DEPTH [FAMILY]]   record, with DEPTH times the usual cases
       record_conformance --ptx FAMILY             print the kernels)";

std::span<const Family> family_named(std::string_view name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  if (found != families().end()) return {found, 1};
  std::string known;
  for (const Family& family : families()) known.append(" ").append(family.name);
  throw std::runtime_error(fmt::format("there is no family `{}`; there are:{}", name, known));
}

unsigned parse_depth(std::string_view text) {
  unsigned depth = 0;
  if (std::from_chars(text.begin(), text.end(), depth).ptr != text.end() || depth == 0 || depth > greatest_depth) {
    throw std::runtime_error(fmt::format("the depth must be a number from 1 to {}", greatest_depth));
  }
  return depth;
}

void record(const std::filesystem::path& folder, unsigned depth, std::span<const Family> chosen) {
  const GpuRunner gpu;
  for (const Family& family : chosen) {
    const std::vector<Form> forms = forms_of(family, depth);
    const std::vector<std::vector<Results>> results = gpu.run(forms);
    Recording recording(gpu.description(), depth);
    for (std::size_t i = 0; i < forms.size(); ++i) recording.add(forms[i], results[i]);
    recording.write(folder, family);
    fmt::print("{}: {} forms on {}\n", family.name, forms.size(), recording.gpu());
  }
}

void run(const std::vector<std::string_view>& arguments) {
  if (arguments.size() == 2 && arguments[0] == "--ptx") {
    fmt::print("{}", module_text(forms_of(family_named(arguments[1]).front(), 1)));
    return;
  }
  if (arguments.empty() || arguments.size() > 3 || arguments[0].starts_with('-')) throw std::runtime_error(usage);
  record(arguments[0], arguments.size() > 1 ? parse_depth(arguments[1]) : 1,
         arguments.size() > 2 ? family_named(arguments[2]) : families());
}

}  // namespace
}  // namespace spanlab::conformance

int main(int argc, char** argv) {
  try {
    spanlab::conformance::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
