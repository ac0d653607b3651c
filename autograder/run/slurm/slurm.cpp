#include "run/slurm/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <optional>
#include <thread>

#include "run/slurm/queue.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace spanlab::slurm {
namespace fs = std::filesystem;
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds first_poll_interval{200};
/// A network file system may show a result late, so a completed task gets this many of the longest poll intervals.
constexpr int grace_intervals = 12;
/// squeue may fail this many times in a row, since the controller may be restarting.
constexpr int most_failed_polls = 10;
constexpr std::size_t tag_digits = 12;

std::atomic<bool> interrupted{false};

/// While it lives, SIGINT and SIGTERM only set the flag. SIGHUP still kills, and leaves the tasks to be found again.
class InterruptWatch {
 public:
  InterruptWatch() {
    interrupted = false;
    struct sigaction action = {};
    action.sa_handler = [](int) { interrupted = true; };
    sigaction(SIGINT, &action, &on_interrupt_);
    sigaction(SIGTERM, &action, &on_termination_);
  }
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch() {
    sigaction(SIGINT, &on_interrupt_, nullptr);
    sigaction(SIGTERM, &on_termination_, nullptr);
  }

 private:
  struct sigaction on_interrupt_ = {};
  struct sigaction on_termination_ = {};
};

void sleep_unless_interrupted(milliseconds time) {
  constexpr milliseconds slice{20};
  for (const auto end = Clock::now() + time; !interrupted && Clock::now() < end;) std::this_thread::sleep_for(slice);
}

std::string command_line(const Job& job) {
  std::string line;
  for (const std::string& word : job.command) line += shell_word(word) + " ";
  return line;
}

std::string tail_of(const fs::path& log) {
  constexpr std::size_t shown_lines = 8;
  if (!fs::exists(log)) return fmt::format(". It left no log: can the nodes write to {}?", log.parent_path().string());
  const std::string text = read_file(log);
  const std::vector<std::string_view> lines = lines_of(text);
  std::string tail = fmt::format("; its log is {}", log.string());
  for (std::size_t i = lines.size() - std::min(lines.size(), shown_lines); i < lines.size(); ++i) {
    tail += fmt::format("\n  {}", lines[i]);
  }
  return tail;
}

class Run {
 public:
  explicit Run(const Job& job) : job_(job), tasks_(job.tasks) {
    fs::create_directories(job.folder);
    folder_ = fs::canonical(job.folder);
    queue_ = {fmt::format("spanlab-{}-{}", job.name, hash_of(folder_.string()).substr(0, tag_digits)),
              hash_of(fmt::format("{}{}", command_line(job), job.tasks)).substr(0, tag_digits), job.resources};
  }

  std::vector<Failure> run_to_end() && {
    const InterruptWatch watch;
    milliseconds interval = first_poll_interval;
    for (start(); advance(); interval += interval / 4) {
      interval = std::min(interval, job_.longest_poll_interval);
      sleep_unless_interrupted(interval);
      if (interrupted) {
        queue_.cancel();
        throw Interrupted("interrupted, so the Slurm tasks were cancelled");
      }
    }
    std::ranges::sort(failures_, {}, &Failure::task);
    return std::move(failures_);
  }

 private:
  struct Task {
    enum class State : std::uint8_t { unsent, sent, done, given_up };

    State state = State::unsent;
    std::size_t attempts = 0;
    std::optional<Clock::time_point> completed_at;
  };
  using State = Task::State;

  void notify(const std::string& text) const {
    if (job_.on_notice) job_.on_notice(text);
  }

  [[nodiscard]] fs::path script() const { return folder_ / (job_.name + ".sh"); }

  /// Writes the script, and takes over the tasks that an earlier submitter left in the queue.
  void start() {
    write_file(script(), fmt::format("#!/bin/sh\ntask=$(($1 + SLURM_ARRAY_TASK_ID))\n"
                                     "exec >>{}\"-$task.log\" 2>&1\ncd {} && exec {}\"$task\"\n",
                                     shell_word((folder_ / job_.name).string()),
                                     shell_word(fs::current_path().string()), command_line(job_)));
    array_limit_ = most_at_once_ = largest_array(job_.resources);
    std::vector<Entry> left = queue_.list();
    std::erase_if(left, [](const Entry& entry) { return entry.has_ended() || entry.state == "COMPLETING"; });
    if (left.empty()) return;
    if (std::ranges::any_of(left, [&](const Entry& entry) { return entry.version != queue_.version; })) {
      notify("cancelling the Slurm tasks of an earlier run, whose work was different");
      queue_.cancel();
      return;
    }
    notify(fmt::format("waiting for the Slurm tasks of an earlier run ({} in the queue)", left.size()));
    for (const Entry& entry : left) {
      if (entry.task < tasks_.size()) tasks_[entry.task] = {State::sent, 1};
    }
  }

  /// Returns the newest entry of each task, or nothing if the controller did not answer this time.
  std::optional<std::map<std::size_t, Entry>> poll_queue() {
    std::map<std::size_t, Entry> newest;
    try {
      for (const Entry& entry : queue_.list()) {
        if (entry.version == queue_.version) newest[entry.task] = entry;
      }
    } catch (const Refused&) {
      if (++failed_polls_ == most_failed_polls) throw;
      return std::nullopt;
    }
    failed_polls_ = 0;
    return newest;
  }

  /// Returns false when nothing is left to wait for. It reads the queue before the results, so it misses no result.
  bool advance() {
    const auto entries = poll_queue();
    if (!entries) return true;
    Progress progress;
    for (std::size_t number = 0; number < tasks_.size(); ++number) {
      const auto found = entries->find(number);
      const Entry* entry = found == entries->end() ? nullptr : &found->second;
      update(number, entry);
      count(tasks_[number], entry, progress);
    }
    submit_unsent();
    if (job_.on_progress) job_.on_progress(progress);
    return progress.running + progress.waiting > 0;
  }

  static void count(const Task& task, const Entry* entry, Progress& progress) {
    const bool is_queued = task.state == State::sent && entry != nullptr;
    if (task.state == State::done) {
      ++progress.done;
    } else if (task.state == State::given_up) {
      ++progress.given_up;
    } else if (is_queued && entry->state != "PENDING") {
      ++progress.running;
    } else {
      ++progress.waiting;
      if (is_queued && progress.reason.empty() && entry->reason != "None") progress.reason = entry->reason;
    }
  }

  void update(std::size_t number, const Entry* entry) {
    Task& task = tasks_[number];
    if (task.state == State::done || task.state == State::given_up) return;
    if (job_.is_done(number)) task.state = State::done;
    if (task.state != State::sent || (entry && !entry->has_ended())) return;
    if (entry && entry->state == "COMPLETED") {
      if (!task.completed_at) task.completed_at = Clock::now();
      if (Clock::now() - *task.completed_at < grace_intervals * job_.longest_poll_interval) return;
    }
    task.completed_at.reset();
    const std::string how =
        entry ? fmt::format("{} (job {})", queue_.explain(*entry), entry->id) : "left the queue without a result";
    if (task.attempts < job_.most_attempts) {
      task.state = State::unsent;
      notify(fmt::format("Slurm task {} of `{}` {}; submitting it again", number, job_.name, how));
    } else {
      task.state = State::given_up;
      failures_.push_back({number, how + tail_of(folder_ / fmt::format("{}-{}.log", job_.name, number))});
    }
  }

  /// An index must stay below MaxArraySize, so each array counts from its own first task.
  void submit_unsent() {
    for (std::size_t first = 0; first < tasks_.size() && !interrupted;) {
      if (tasks_[first].state != State::unsent) {
        ++first;
        continue;
      }
      std::vector<std::size_t> indices;
      for (std::size_t i = 0; i < std::min(array_limit_, tasks_.size() - first) && indices.size() < most_at_once_;
           ++i) {
        if (tasks_[first + i].state == State::unsent) indices.push_back(i);
      }
      if (!submit(first, indices)) return;
    }
  }

  /// Returns false if the rest must wait until some tasks have left the queue.
  bool submit(std::size_t first, const std::vector<std::size_t>& indices) {
    try {
      queue_.submit(script(), first, indices);
    } catch (const Refused& refusal) {
      const bool any_sent = std::ranges::count(tasks_, State::sent, &Task::state) > 0;
      if (!refusal.is_too_many || (indices.size() == 1 && !any_sent)) throw;
      most_at_once_ = (indices.size() + 1) / 2;
      return indices.size() > 1;
    }
    for (const std::size_t index : indices) {
      tasks_[first + index].state = State::sent;
      ++tasks_[first + index].attempts;
    }
    return true;
  }

  const Job& job_;
  fs::path folder_;
  Queue queue_;
  std::vector<Task> tasks_;
  std::vector<Failure> failures_;
  std::size_t array_limit_ = 0;
  std::size_t most_at_once_ = 0;
  int failed_polls_ = 0;
};

}  // namespace

void Request::require_consistent() const {
  const bool has_options =
      !(resources.partition + resources.account + resources.time).empty() || !resources.options.empty();
  if (!wanted && (has_options || names_gpu())) throw InputError("Slurm's options need --slurm");
}

Resources Request::without_gpu() const {
  Resources asked = resources;
  asked.gres.clear();
  return asked;
}

Resources Request::with_gpu() const {
  Resources asked = resources;
  if (asked.gres.empty()) asked.gres = "gpu:1";
  if (!gpu_partition.empty()) asked.partition = gpu_partition;
  return asked;
}

std::vector<Failure> run(const Job& job) {
  if (job.tasks == 0) return {};
  return Run(job).run_to_end();
}

}  // namespace spanlab::slurm
