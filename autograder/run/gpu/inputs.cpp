#include "run/gpu/inputs.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include "course/plan.hpp"
#include "timing/digest.hpp"

namespace spanlab::gpu {
namespace {

/// Footprints are extrapolated from this size and its double. Smaller inputs are too small to matter.
constexpr std::uint64_t sample_size = 1 << 17;

std::uint64_t bytes_in(const grading::Instance& instance) {
  std::uint64_t bytes = 0;
  for (const grading::Buffer& buffer : instance.buffers) bytes += buffer.bytes.size();
  return bytes;
}

/// Returns the first number in the file, or the one after `label`. Returns UINT64_MAX if there is none, as for "max".
std::uint64_t number_in(const std::string& file, std::string_view label = {}) {
  std::ifstream words(file);
  std::string word;
  while (word != label && words >> word) {
  }
  std::uint64_t number = 0;
  return words >> number ? number : UINT64_MAX;
}

/// Returns the lowest memory limit of this process's control group and its parents. Slurm and Docker set these.
std::uint64_t control_group_limit() {
  std::string line;
  std::getline(std::ifstream("/proc/self/cgroup"), line);
  constexpr std::string_view unified = "0::";
  std::string group = line.starts_with(unified) ? line.substr(unified.size()) : "";
  std::uint64_t limit = number_in("/sys/fs/cgroup/memory.max");
  for (; group.starts_with('/'); group.resize(group.rfind('/'))) {
    limit = std::min(limit, number_in("/sys/fs/cgroup" + group + "/memory.max"));
  }
  return limit;
}

}  // namespace

Input make_input(const grading::Grading& grading, const grading::Spec& spec) {
  Input input{.spec = spec, .instance = grading.make(spec)};
  input.bytes = bytes_in(input.instance);
  const std::vector<grading::Buffer>& buffers = input.instance.buffers;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].role != grading::Role::output) continue;
    input.output_digest = timing::add_digest(input.output_digest, timing::digest(buffers[i].bytes), i);
  }
  return input;
}

std::uint64_t Footprints::bytes_of(const grading::Spec& spec) {
  if (spec.n <= sample_size) return 0;
  const auto [entry, is_new] = lines_.try_emplace(spec.problem + "/" + course::series_of(spec));
  Line& line = entry->second;
  if (is_new) {
    grading::Spec sample = spec;
    sample.n = sample_size;
    line.fixed = static_cast<double>(bytes_in(grading_.make(sample)));
    sample.n = 2 * sample_size;
    line.per_element = std::max(0.0, static_cast<double>(bytes_in(grading_.make(sample))) - line.fixed) / sample_size;
  }
  return static_cast<std::uint64_t>(line.fixed + line.per_element * static_cast<double>(spec.n - sample_size));
}

std::uint64_t available_host_bytes() {
  constexpr std::uint64_t kibibyte = 1024;
  const std::uint64_t kibibytes = std::min(number_in("/proc/meminfo", "MemAvailable:"), UINT64_MAX / kibibyte);
  return std::min(kibibytes * kibibyte, control_group_limit());
}

InputQueue::InputQueue(const grading::Grading& grading, std::vector<grading::Spec> specs, std::uint64_t budget_bytes)
    : grading_(grading), footprints_(grading), specs_(std::move(specs)), budget_bytes_(budget_bytes) {}

void InputQueue::start_more() {
  // Half of the cores stay free for the process that is being timed, and for loading.
  const std::size_t most_pending = std::max(2U, std::thread::hardware_concurrency() / 2);
  std::uint64_t held = 0;
  for (const Pending& pending : pending_) held += pending.bytes;
  for (; started_ < specs_.size() && pending_.size() < most_pending; ++started_) {
    const std::uint64_t bytes = footprints_.bytes_of(specs_[started_]);
    held += bytes;
    if (held > budget_bytes_ && !pending_.empty()) return;
    pending_.push_back({std::async(std::launch::async, make_input, std::cref(grading_), specs_[started_]), bytes});
  }
}

Input InputQueue::next() {
  start_more();
  Input input = pending_.front().input.get();
  pending_.pop_front();
  return input;
}

}  // namespace spanlab::gpu
