#include "run/gpu/session.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <optional>
#include <tuple>

#include "run/gpu/baseline_timer.hpp"
#include "run/gpu/inputs.hpp"
#include "run/gpu/student_process.hpp"

namespace spanlab::gpu {
namespace {

/// The card must hold the buffers, and three times as much for a task's scratch memory or the floor's own copy.
constexpr std::uint64_t device_room_factor = 4;
/// The host must hold the input, a fresh input, the memory used to make it, and a wrong output.
constexpr std::uint64_t host_room_factor = 4;

/// Lists all the tasks that run on one input.
struct InputGroup {
  struct Job {
    StudentProcess* student;
    const course::BenchPoint* point;
  };
  std::vector<Job> jobs;

  [[nodiscard]] const course::BenchPoint& point() const { return *jobs.front().point; }
};

/// Groups the points by input. The tasks' own cases come before the benches, and small sizes come first.
std::vector<InputGroup> groups_of(const std::vector<Entry>& entries, std::deque<StudentProcess>& students) {
  std::map<std::tuple<bool, double, std::string, std::string>, InputGroup> by_input;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const course::BenchPoint& point : entries[i].points) {
      InputGroup& group = by_input[{point.bench != nullptr, course::volume_of(point.spec), point.spec.problem,
                                    course::name_of(point.spec)}];
      group.jobs.push_back({&students[i], &point});
    }
  }
  std::vector<InputGroup> groups;
  groups.reserve(by_input.size());
  for (auto& [key, group] : by_input) groups.push_back(std::move(group));
  return groups;
}

/// Loads the input into all processes at once, since loading takes longer than timing. Returns when all are done.
void preload(const InputGroup& group, const Input& input, BaselineTimer& baseline) {
  std::vector<std::future<void>> loading;
  loading.reserve(group.jobs.size());
  for (const InputGroup::Job& job : group.jobs) {
    loading.push_back(std::async(std::launch::async, [&] { job.student->preload(*job.point, input); }));
  }
  baseline.preload(group.point().spec, input);
  for (std::future<void>& each : loading) each.get();
}

std::vector<std::string> bench_input_names(const std::vector<Entry>& entries, const std::string& problem) {
  std::vector<std::string> kinds;
  for (const Entry& entry : entries) {
    for (const course::BenchPoint& point : entry.points) {
      const bool is_new = std::ranges::count(kinds, point.spec.input) == 0;
      if (point.bench && point.spec.problem == problem && is_new) kinds.push_back(point.spec.input);
    }
  }
  return kinds;
}

bool is_scored(const InputGroup& group, const Input& input) {
  return std::ranges::any_of(group.jobs, [&](const InputGroup::Job& job) {
    return job.point->scored && job.student->will_run(*job.point, input);
  });
}

void run_group(const InputGroup& group, const Input& input, FreshInputs* fresh, BaselineTimer& baseline,
               std::uint64_t free_bytes) {
  const bool is_timed = group.point().bench != nullptr;
  if (is_timed && (group.jobs.size() + device_room_factor) * input.bytes < free_bytes) preload(group, input, baseline);
  if (fresh != nullptr) fresh->wait();

  std::vector<Row*> timed;
  for (const auto& [student, point] : group.jobs) {
    std::vector<Row>& rows = student->timings().rows;
    const std::size_t before = rows.size();
    student->run(*point, input, fresh);
    if (rows.size() > before && rows.back().timing.measured_us) timed.push_back(&rows.back());
  }
  if (is_timed) baseline.add_to(timed, input);
}

void shrink_to_fit(std::vector<Entry>& entries, Footprints& footprints, std::uint64_t device_budget,
                   std::uint64_t host_budget) {
  const std::uint64_t budget = std::min(device_budget, host_budget);
  const auto fits = [&](const grading::Spec& spec) { return footprints.bytes_of(spec) <= budget; };
  const std::string why =
      budget == device_budget ? "shrunk to fit the GPU's memory" : "shrunk to fit the host's memory";
  for (Entry& entry : entries) entry.points = shrink_points(std::move(entry.points), fits, why);
}

TaskTimings in_order(TaskTimings timings, const std::vector<course::BenchPoint>& points) {
  std::ranges::sort(timings.rows, {}, [&](const Row& row) {
    return std::ranges::find_if(
        points, [&](const course::BenchPoint& point) { return point.bench && point.name == row.point.name; });
  });
  return timings;
}

}  // namespace

std::vector<TaskTimings> run_session(const grading::Grading& grading, std::vector<Entry> entries,
                                     const SessionOptions& options) {
  std::deque<StudentProcess> students;
  for (const Entry& entry : entries) {
    students.emplace_back(entry.id, entry.program, grading, options.patience, options.sandbox);
  }
  BaselineTimer baseline(options.baseline_program, options.patience);
  for (StudentProcess& student : students) student.await_start();

  const std::uint64_t free_bytes = baseline.free_bytes();  // after every process has its context
  const std::uint64_t host_budget = available_host_bytes() / host_room_factor;
  Footprints footprints(grading);
  shrink_to_fit(entries, footprints, free_bytes / device_room_factor, host_budget);

  const std::vector<InputGroup> groups = groups_of(entries, students);
  std::vector<InputQueue::Wanted> wanted;
  wanted.reserve(groups.size());
  for (const InputGroup& group : groups) {
    // A task's own cases have run on the emulator, so they are small.
    const course::BenchPoint& point = group.point();
    wanted.push_back({point.spec, point.bench ? footprints.bytes_of(point.spec) : 0});
  }
  InputQueue inputs(grading, std::move(wanted), host_budget);
  for (const InputGroup& group : groups) {
    options.progress(group.point().name);
    const grading::Spec& spec = group.point().spec;
    const Input input = inputs.next();
    std::optional<FreshInputs> fresh;
    if (is_scored(group, input)) fresh.emplace(grading, spec, input, bench_input_names(entries, spec.problem));
    run_group(group, input, fresh ? &*fresh : nullptr, baseline, free_bytes);
  }

  std::vector<TaskTimings> all_timings;
  all_timings.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    all_timings.push_back(in_order(std::move(students[i].timings()), entries[i].points));
  }
  return all_timings;
}

}  // namespace spanlab::gpu
