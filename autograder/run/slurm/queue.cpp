#include "run/slurm/queue.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/files.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::slurm {
namespace {

using Words = std::vector<std::string>;

constexpr auto endings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"COMPLETED", "ended without leaving its result"},
    {"FAILED", "failed"},
    {"TIMEOUT", "ran out of time"},
    {"CANCELLED", "was cancelled"},
    {"OUT_OF_MEMORY", "ran out of memory"},
    {"NODE_FAIL", "lost its node"},
    {"BOOT_FAIL", "was given a node that did not boot"},
    {"DEADLINE", "missed its deadline"},
    {"PREEMPTED", "was preempted"},
});

auto ending_of(std::string_view state) {
  return std::ranges::find(endings, state, &decltype(endings)::value_type::first);
}

std::string call(const std::string& program, Words arguments) {
  if (!find_program(program)) {
    throw Refused(
        fmt::format("{} is not on PATH. --slurm works on a machine from which jobs can be submitted", program));
  }
  const process::Exit exit =
      process::run({.program = program, .arguments = std::move(arguments), .inherit_environment = true});
  if (exit.succeeded()) return exit.output;
  const std::string message = exit.errors.substr(0, exit.errors.find_last_not_of('\n') + 1);
  throw Refused(message.empty() ? program + " " + process::describe(exit) : "Slurm says: " + message,
                says_too_many(message));
}

/// Puts `essential` last, because sbatch takes the later of two options that clash.
Words sbatch_options(const Resources& resources, const Words& essential) {
  Words words{"--export=ALL", "--nodes=1", "--ntasks=1"};
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) words.push_back(fmt::format("--{}={}", option, value));
  };
  add("partition", resources.partition);
  add("account", resources.account);
  add("gres", resources.gres);
  add("time", resources.time);
  words.insert(words.end(), resources.options.begin(), resources.options.end());
  words.insert(words.end(), essential.begin(), essential.end());
  return words;
}

/// A job that was sent to another cluster must be looked for there.
Words on_cluster(const Resources& resources, Words words) {
  if (const std::string clusters = clusters_named(resources.options); !clusters.empty())
    words.insert(words.begin(), "--clusters=" + clusters);
  return words;
}

std::string own_jobs() { return fmt::format("--user={}", getuid()); }

}  // namespace

bool Entry::has_ended() const { return ending_of(state) != endings.end(); }

bool says_too_many(std::string_view refusal) {
  return mentions(refusal, "MaxSubmit") || mentions(refusal, "GrpSubmit") ||
         mentions(refusal, "job array specification");
}

std::string clusters_named(std::span<const std::string> options) {
  std::string clusters;
  for (std::size_t at = 0; at < options.size(); ++at) {
    const std::string& option = options[at];
    const std::string_view name = before(option, "=");
    if (option == "-M" || option == "--cluster" || option == "--clusters") {
      if (++at < options.size()) clusters = options[at];
    } else if (option.starts_with("-M")) {
      clusters = option.substr(2);
    } else if (name == "--cluster" || name == "--clusters") {
      clusters = after(option, "=");
    }
  }
  return clusters;
}

std::string array_ranges(std::span<const std::size_t> indices) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", indices[first]);
    if (last > first) text += fmt::format("-{}", indices[last]);
  }
  return text;
}

std::vector<Entry> parse_queue(std::string_view text) {
  std::vector<Entry> entries;
  for (std::string_view line : lines_of(text)) {
    const auto next = [&] { return std::string(before(std::exchange(line, after(line, "|")), "|")); };
    const std::string array = next();
    const std::string index = next();
    Entry entry{.id = fmt::format("{}_{}", array, index), .state = next(), .reason = next()};
    if (index.empty() || index.find_first_not_of("0123456789") != std::string::npos) continue;
    entry.version = before(line, "+");
    entry.task = std::size_t{leading_number(after(line, "+"))} + leading_number(index);
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return leading_number(entry.id); });
  return entries;
}

std::size_t largest_array(const Resources& resources) {
  constexpr std::size_t slurms_default = 1001;
  const Words show{"show", "config"};
  const std::string clusters = clusters_named(resources.options);
  const bool names_several = clusters == "all" || mentions(clusters, ",");  // scontrol takes only one
  const std::string setting(
      between(call("scontrol", names_several ? show : on_cluster(resources, show)), "\nMaxArraySize", "\n"));
  if (setting.empty()) return slurms_default;
  const std::size_t size = leading_number(after(setting, "= "));
  if (size == 0) throw Refused("this cluster has job arrays turned off (MaxArraySize = 0)");
  return size;
}

void validate(const Resources& resources) {
  call("sbatch", sbatch_options(resources, {"--test-only", "--output=/dev/null", "--wrap=true"}));
}

void Queue::submit(const std::filesystem::path& script, std::size_t first, std::span<const std::size_t> indices) const {
  // The script keeps its own log, since --output would read a % or a backslash in the folder's name.
  call("sbatch", sbatch_options(resources, {"--job-name=" + name, fmt::format("--comment={}+{}", version, first),
                                            "--array=" + array_ranges(indices), "--output=/dev/null", script.string(),
                                            std::to_string(first)}));
}

std::vector<Entry> Queue::list() const {
  return parse_queue(call("squeue", on_cluster(resources, {"--noheader", "--array", "--all", "--states=all", own_jobs(),
                                                           "--name=" + name, "--format=%F|%K|%T|%r|%k"})));
}

void Queue::cancel() const { call("scancel", on_cluster(resources, {"--quiet", own_jobs(), "--name=" + name})); }

std::string Queue::explain(const Entry& ended) const {
  std::string words(ending_of(ended.state)->second);
  if (ended.state != "FAILED") return words;
  std::string record;
  try {
    record = call("scontrol", on_cluster(resources, {"show", "job", ended.id}));
  } catch (const Refused&) {
    return words;  // Slurm has forgotten it
  }
  const std::string_view code = after(record, " ExitCode=");  // "status:signal"
  const unsigned signal = leading_number(after(code, ":"));
  return process::describe({.cause = signal != 0 ? process::Exit::Cause::signalled : process::Exit::Cause::exited,
                            .code = static_cast<int>(signal != 0 ? signal : leading_number(code))});
}

}  // namespace spanlab::slurm
