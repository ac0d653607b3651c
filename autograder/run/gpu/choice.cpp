#include "run/gpu/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "support/errors.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::gpu {
namespace {

unsigned newest_architecture(const build::Toolchain& toolchain) {
  std::istringstream names(process::run({.program = toolchain.nvcc, .arguments = {"--list-gpu-code"}}).output);
  unsigned newest = 0;
  for (std::string name; names >> name;) {
    if (name.starts_with("sm_")) newest = std::max(newest, leading_number(after(name, "sm_")));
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
  if (!search.gpu && use == "on")
    throw MachineFault("--gpu on, but no GPU can be used", "--gpu auto does without one", search.explanation);
  if (search.outcome == timing::GpuSearch::Outcome::unusable) {
    fmt::print(stderr, "spanlab: nothing is timed, because {}\n", search.explanation);
  }
  return search.gpu;
}

}  // namespace spanlab::gpu
