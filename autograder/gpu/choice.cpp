#include "gpu/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "process/child.hpp"

namespace spanlab::gpu {
namespace {

unsigned leading_number(const std::string& text) { return std::strtoul(text.c_str(), nullptr, 10); }

unsigned newest_architecture(const build::Toolchain& toolchain) {
  constexpr std::string_view prefix = "sm_";
  std::istringstream names(process::run({.program = toolchain.nvcc, .arguments = {"--list-gpu-code"}}).output);
  unsigned newest = 0;
  for (std::string name; names >> name;) {
    if (name.starts_with(prefix)) newest = std::max(newest, leading_number(name.substr(prefix.size())));
  }
  return newest;
}

}  // namespace

timing::GpuSearch search_gpu(const build::Toolchain& toolchain) {
  return timing::find_gpu({.major_version = leading_number(toolchain.nvcc_version),
                           .oldest_architecture = oldest_architecture,
                           .newest_architecture = newest_architecture(toolchain)});
}

std::optional<timing::Gpu> choose_gpu(const std::string& use, const build::Toolchain& toolchain) {
  if (use == "off") return std::nullopt;
  const timing::GpuSearch search = search_gpu(toolchain);
  if (!search.gpu && use == "on") throw std::runtime_error("--gpu on, but " + search.explanation);
  if (search.outcome == timing::GpuSearch::Outcome::unusable) {
    fmt::print(stderr, "spanlab: nothing is timed, because {}\n", search.explanation);
  }
  return search.gpu;
}

}  // namespace spanlab::gpu
