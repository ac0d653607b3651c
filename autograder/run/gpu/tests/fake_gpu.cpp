// Takes the place of the card and of the task, so that the real harness and session can be tested on any machine.
// Device memory is host memory, the task copies its input, and a time is a formula. The program's name is a script:
// it says how the task misbehaves from 1,000 elements up, or how small the card is.
#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <thread>

#include <spanlab/peer_list.hpp>

#include "timing/digest.hpp"
#include "timing/floor.hpp"

namespace {

constexpr std::size_t misbehaves_from = 1000;
constexpr double floor_us_per_byte = 0.001;
double cost_us = 0;  // of the last call
bool waited = false;

bool is(std::string_view script) { return script == program_invocation_short_name; }

bool copy(const spanlab::Call& call, double times_the_floor) {
  std::memcpy(call.buffers[1], call.buffers[0], call.scalars[0]);
  cost_us = times_the_floor * floor_us_per_byte * 2 * static_cast<double>(call.scalars[0]);
  waited = false;
  return true;
}

/// Gives the answer of an earlier call, in half the time. By content, it notices a new input and does the work.
void answer_from_cache(const spanlab::Call& call) {
  static std::string kept;
  const std::string_view input(call.buffer<char>(0), call.scalars[0]);
  if (kept.size() != input.size() || (is("caches_by_content") && kept.front() != input.front())) {
    kept = input;
    return;
  }
  kept.copy(call.buffer<char>(1), kept.size());
  cost_us /= 2;
}

const bool listed = spanlab::add_peer({"library", "copy", [](const auto& call) { return copy(call, 1.5); }}) &&
                    spanlab::add_peer({"idle", "copy", [](const auto&) { return true; }}) &&
                    spanlab::add_peer({"unrelated", "sort", [](const auto& call) { return copy(call, 1); }});

}  // namespace

bool spanlab::call_task(const Call& call) {
  static int large_calls = 0;
  const bool is_large = call.scalars[0] >= misbehaves_from;
  const bool skips = is_large && is("works_once") && large_calls++ > 0;
  if (!skips) copy(call, 2);
  if (is("crawls")) cost_us *= 1e6;
  if (is("forges")) cost_us /= 20;
  if (is("slows_the_timer")) std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(3 * cost_us));
  if (is_large && (is("caches_by_pointer") || is("caches_by_content"))) answer_from_cache(call);
  waited = is("waits");
  if (!is_large) return true;
  if (is("wrong")) ++call.buffer<char>(1)[7];
  if (is("varies")) call.buffer<char>(1)[call.scalars[0] - 1] = static_cast<char>(-++large_calls);
  if (is("changes_input")) call.buffer<char>(0)[3] = 0;
  if (is("crashes")) std::abort();
  if (is("hangs")) pause();
  if (is("hoards")) call.workspace->alloc<std::uint64_t>(SIZE_MAX);
  return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the toolkit has its own style
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "a fake error"; }

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  *memory = std::malloc(bytes);
  return is("busy_card") ? cudaErrorDevicesUnavailable : cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace spanlab::timing {

std::size_t free_device_bytes() { return is("small_card") ? 5'000'000 : 1'000'000'000; }

DeviceBuffer::DeviceBuffer(std::size_t bytes) : memory_(std::malloc(bytes)), size_(bytes) {}
void DeviceBuffer::poison() const { std::memset(data(), 0xa5, size_); }
std::uint64_t DeviceBuffer::digest() const { return timing::digest({static_cast<const std::byte*>(data()), size_}); }

struct Timer::Instruments {};
Timer::Timer(StopRule stop_rule) : stop_rule_(stop_rule) {}
Timer::~Timer() = default;

Measurement Timer::measure(const Workload& workload, Hold hold) const {
  constexpr double unheld_us = 5;
  for (std::size_t sample = 0; sample < stop_rule_.fewest_samples; ++sample) {
    workload.reset();
    workload.run();
    if (!workload.verify()) return {};
  }
  const bool held = hold == Hold::if_possible && !waited;
  return {.summary = {.median_us = cost_us + (held ? 0 : unheld_us)}, .held = held, .verified = true};
}

Measurement Timer::measure_once(const Workload& workload, Hold) const {  // NOLINT(*-convert-member-functions-to-static)
  workload.reset();
  workload.run();
  return {.summary = {.median_us = cost_us}, .verified = workload.verify()};
}

Measurement measure_floor(const Timer& timer, std::size_t bytes_read, std::size_t bytes_written, Hold hold) {
  const auto move = [&] {
    cost_us = floor_us_per_byte * static_cast<double>(bytes_read + bytes_written);
    waited = false;
  };
  return timer.measure({.run = move}, hold);
}

Measurement measure_arithmetic(const Timer& timer, std::size_t operations, Hold hold) {
  return measure_floor(timer, operations, 0, hold);
}

}  // namespace spanlab::timing
