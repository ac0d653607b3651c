#include "observers/tests/lab.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace spanlab::observers {
namespace {

std::string contents(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

}  // namespace

Lab::Lab(const std::string& file, const Watch& watch)
    : file_(file),
      device_({SPANLAB_KERNELS "/library.cuh", SPANLAB_TOOLKIT}),
      module_(
          device_.load({contents(SPANLAB_PTX "/" + file + ".ptx"), contents(SPANLAB_PTX "/" + file + ".debug.ptx")})),
      watcher_(device_, watch) {
  data = device_.allocate(length * sizeof(int), {.element_bytes = sizeof(int)}).value_or(0);
  scratch = device_.allocate(length * sizeof(int), {.element_bytes = sizeof(int)}).value_or(0);
  device_.fill(data, std::byte{0}, length * sizeof(int), {});
  device_.host_waits_for_all();
  watcher_.start_counting();
}

std::vector<std::byte> Lab::arguments() const {
  const std::array pointers{data, scratch};
  const auto bytes = std::as_bytes(std::span(pointers));
  return {bytes.begin(), bytes.end()};
}

emulator::Outcome Lab::launch(const std::string& kernel, unsigned blocks, unsigned threads, emulator::StreamId stream,
                              std::size_t shared_bytes) {
  return device_.launch({module_, kernel, {blocks}, {threads}, shared_bytes, arguments(), {stream}});
}

void Lab::launch_early(const std::string& kernel, unsigned threads) {
  device_.launch(
      {.module = module_, .kernel = kernel, .block = {threads}, .arguments = arguments(), .may_start_early = true});
}

std::vector<int> Lab::read(emulator::Address array, std::size_t count) {
  std::vector<int> values(count);
  std::memcpy(values.data(), device_.peek(array, count * sizeof(int)).data(), count * sizeof(int));
  return values;
}

Observation Lab::finish() {
  watcher_.expect_initialised({data, length * sizeof(int)});
  return watcher_.observation();
}

std::uint32_t Lab::line_of(const std::string& mark) const {
  const std::string source = contents(SPANLAB_KERNELS "/" + file_ + ".cu");
  const std::string before = source.substr(0, source.find("// @" + mark + "\n"));
  if (before == source) throw std::runtime_error("no line is marked " + mark);
  return 1 + static_cast<std::uint32_t>(std::ranges::count(before, '\n'));
}

std::string summary(const Observation& observation) {
  std::ostringstream text;
  for (const Finding& finding : observation.findings) {
    text << name_of(finding.kind) << ' ' << name_of(finding.severity) << ": " << finding.message << ". "
         << finding.advice << '\n';
  }
  return text.str();
}

std::vector<std::uint32_t> lines_of(const Finding& finding) {
  std::vector<std::uint32_t> lines(finding.locations.size());
  std::ranges::transform(finding.locations, lines.begin(), &Location::line);
  return lines;
}

}  // namespace spanlab::observers
