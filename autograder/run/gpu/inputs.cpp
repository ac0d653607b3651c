#include "run/gpu/inputs.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include "course/plan.hpp"
#include "run/emulated/bulk.hpp"
#include "timing/digest.hpp"

namespace spanlab::gpu {
namespace {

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
  const auto [entry, is_new] = known_.try_emplace(spec.problem + "/" + course::name_of(spec));
  if (is_new) entry->second = emulated::bulk_of(grading_, spec).bytes;
  return entry->second;
}

std::uint64_t available_host_bytes() {
  constexpr std::uint64_t kibibyte = 1024;
  const std::uint64_t kibibytes = std::min(number_in("/proc/meminfo", "MemAvailable:"), UINT64_MAX / kibibyte);
  return std::min(kibibytes * kibibyte, control_group_limit());
}

InputQueue::InputQueue(const grading::Grading& grading, std::vector<Wanted> wanted, std::uint64_t budget_bytes)
    : grading_(grading), wanted_(std::move(wanted)), budget_bytes_(budget_bytes) {}

void InputQueue::start_more() {
  // Half of the cores stay free for the process that is being timed, and for loading.
  const std::size_t most_pending = std::max(2U, std::thread::hardware_concurrency() / 2);
  std::uint64_t held = 0;
  for (const Pending& pending : pending_) held += pending.bytes;
  for (; started_ < wanted_.size() && pending_.size() < most_pending; ++started_) {
    const auto& [spec, bytes] = wanted_[started_];
    held += bytes;
    if (held > budget_bytes_ && !pending_.empty()) return;
    pending_.push_back({std::async(std::launch::async, make_input, std::cref(grading_), spec), bytes});
  }
}

Input InputQueue::next() {
  start_more();
  Input input = pending_.front().input.get();
  pending_.pop_front();
  return input;
}

}  // namespace spanlab::gpu
