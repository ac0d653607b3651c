// The program behind `spanlab calibrate`. It prints a line `name value` for each constant of model::Profile.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <functional>
#include <vector>

#include "timing/floor.hpp"
#include "timing/microbenchmarks.cuh"
#include "timing/timer.hpp"

namespace spanlab::timing {
namespace {

using namespace micro;

constexpr double ns_per_us = 1000;
constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr unsigned block_threads = 256;
/// What one block of read_round or write_round moves.
constexpr std::size_t round_block_bytes = std::size_t{4} * block_threads * sizeof(uint4);

void say(const char* name, double value) { std::printf("%s %.17g\n", name, value); }

/// A byte a nanosecond is a gigabyte a second.
double gb_per_s(double bytes, double ns) { return bytes / ns; }

class Calibration {
 public:
  Calibration() { check(cudaMemset(buffer_.data(), 0, buffer_.size())); }

  void sizes() const {
    say("multiprocessors", multiprocessors_);
    say("threads_per_multiprocessor", device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor));
    say("blocks_per_multiprocessor", device_attribute(cudaDevAttrMaxBlocksPerMultiprocessor));
    say("registers_per_multiprocessor", device_attribute(cudaDevAttrMaxRegistersPerMultiprocessor));
    say("shared_bytes_per_multiprocessor", device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor));
    say("l2_bytes", l2_bytes_);
  }

  void bandwidths() const {
    const std::size_t bytes = buffer_.size();
    const auto floor_ns = [&](std::size_t read, std::size_t written) {
      return ns_per_us * measure_floor(timer_, read, written, Hold::if_possible).summary.median_us;
    };
    say("read_gb_per_s", gb_per_s(0.5 * bytes, floor_ns(bytes, 0) - floor_ns(bytes / 2, 0)));
    say("copy_gb_per_s", gb_per_s(0.5 * bytes, floor_ns(bytes / 2, bytes / 2) - floor_ns(bytes / 4, bytes / 4)));

    constexpr double piece_bytes = 64;
    const auto scattered = [&](unsigned blocks) { gather<<<blocks, block_threads>>>(zeros(), words_in(bytes)); };
    say("scattered_gb_per_s", gb_per_s(block_threads * piece_bytes, ns_each(1 << 14, scattered)));

    const std::size_t cached = l2_bytes_ / 8;
    const auto write = [&](unsigned blocks) { write_round<<<blocks, block_threads>>>(vectors(), vectors_in(cached)); };
    say("l2_read_gb_per_s", gb_per_s(round_block_bytes, reread_ns(cached)));
    say("l2_write_gb_per_s", gb_per_s(round_block_bytes, ns_each(1 << 14, write)));
    say("l2_usable_bytes", usable_l2_bytes());
  }

  void latencies() const {
    constexpr unsigned stride_words = 33 * warp_size;  // an odd number of lines, so that a chase meets every line
    const auto chase_in = [&](std::size_t bytes) {
      return ns_each(1024,
                     [&](unsigned rounds) { chase<<<1, warp_size>>>(zeros(), words_in(bytes), stride_words, rounds); });
    };
    constexpr std::size_t few_lines = 64 * 1024;
    say("memory_latency_ns", chase_in(buffer_.size()));
    say("l2_latency_ns", chase_in(few_lines));
    say("shared_latency_ns",
        ns_each(256, [&](unsigned rounds) { chase_shared<<<1, warp_size>>>(zeros(), rounds); }) / unrolled);
    say("instruction_latency_ns",
        ns_each(1024, [&](unsigned rounds) { arithmetic<<<1, warp_size>>>(zeros(), rounds); }) / unrolled);
    say("fence_ns", ns_each(256, [&](unsigned rounds) { store_and_fence<<<1, warp_size>>>(zeros(), rounds); }));
    const auto pass_along = [&](unsigned blocks) {
      hand_over<<<blocks, 1>>>(zeros());
      check(cudaMemsetAsync(zeros(), 0, blocks * sizeof(unsigned)));
    };
    say("hand_over_ns", ns_each(2048, pass_along));
  }

  void multiprocessor() const {
    say("clock_ns", ns_each(1 << 20, [](unsigned clocks) { spin<<<1, 1>>>(clocks); }));

    constexpr unsigned blocks_each = 16;
    constexpr unsigned warps_each = blocks_each * block_threads / warp_size;
    const auto on_all = [&](void (*kernel)(unsigned*, unsigned)) {
      const auto run = [&](unsigned rounds) {
        kernel<<<blocks_each * multiprocessors_, block_threads>>>(zeros(), rounds);
      };
      return ns_each(128, run) / warps_each;
    };
    say("issue_ns", on_all(arithmetic) / unrolled);
    say("logic_ns", on_all(logic) / unrolled);
    say("shared_pass_ns", on_all(conflict) / warp_size);
    say("shuffle_ns", on_all(shuffle) / unrolled);
    say("barrier_ns", on_all(meet) / unrolled);

    say("block_start_ns", ns_each(1 << 17, [](unsigned blocks) { nothing<<<blocks, block_threads / 2>>>(); }));
    // With all the shared memory that it may have, a block has a multiprocessor to itself.
    const std::size_t shared = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared)));
    say("block_life_ns",
        ns_each(256, [&](unsigned waves) { nothing<<<waves * multiprocessors_, block_threads, shared>>>(); }));
  }

  void queues() const {
    const auto atomics_on = [&](unsigned words, unsigned blocks) {
      const auto run = [&](unsigned count) { add_anywhere<<<count, block_threads>>>(zeros(), words, 0); };
      return ns_each(blocks, run) / block_threads;
    };
    say("atomic_ns", atomics_on(words_in(l2_bytes_ / 8), 1 << 15));
    say("hot_atomic_ns", atomics_on(1, 1 << 11));
    // One swap succeeds in each round, in which half the threads try on average. So twice the threads make a round
    // longer by the tries of half of them.
    const auto round_ns = [&](unsigned threads) {
      const auto run = [&] {
        swap_together<<<threads / block_threads, block_threads>>>(zeros());
        check(cudaMemsetAsync(zeros(), 0, sizeof(unsigned)));
      };
      return ns_per_us * time_us(run, Hold::if_possible) / threads;
    };
    constexpr unsigned swapping = 4096;
    say("hot_swap_ns", (round_ns(2 * swapping) - round_ns(swapping)) / (0.5 * swapping));
    const auto stores_by = [&](unsigned writers) {
      const auto* bytes = static_cast<const unsigned char*>(buffer_.data()) + mebibyte;
      const auto run = [&](unsigned blocks) { store_together<<<blocks, block_threads>>>(bytes, zeros(), writers); };
      return ns_each(1 << 16, run);
    };
    say("hot_store_ns", stores_by(block_threads) * warp_size / block_threads);
    say("hot_block_store_ns", stores_by(1));
  }

  void host() const {
    const auto launch = [&] { store_words<<<multiprocessors_, block_threads>>>(zeros()); };
    const auto fill_and_launch = [&] {
      check(cudaMemsetAsync(zeros(), 0, sizeof(unsigned)));
      launch();
    };
    const double first_launch_us = time_us(launch, Hold::if_possible);
    say("first_launch_us", first_launch_us);
    // It may hide behind the launch, and then the difference is noise around zero.
    constexpr double resolution_us = 0.03;
    say("fill_us", std::max(resolution_us, time_us(fill_and_launch, Hold::if_possible) - first_launch_us));
    say("launch_us", us_each(launch, Hold::if_possible));
    say("host_launch_us", us_each(launch, Hold::never));
    const auto launch_and_wait = [&] {
      launch();
      check(cudaDeviceSynchronize());
    };
    say("synchronise_us", us_each(launch_and_wait, Hold::never));

    std::vector<std::byte> pageable(std::min(8 * mebibyte, buffer_.size()));
    const auto copy_us = [&](std::size_t bytes) {
      return us_each([&] { check(cudaMemcpy(pageable.data(), zeros(), bytes, cudaMemcpyDeviceToHost)); }, Hold::never);
    };
    say("host_copy_us", copy_us(sizeof(unsigned)));
    say("host_gb_per_s", gb_per_s(pageable.size(), ns_per_us * copy_us(pageable.size())));
    say("allocate_us", us_each([] { const DeviceBuffer allocated(4 * mebibyte); }, Hold::never) / 2);
    const auto use_a_stream = [&] {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreate(&stream));
      check(cudaStreamDestroy(stream));
    };
    say("stream_us", us_each(use_a_stream, Hold::never));
  }

 private:
  [[nodiscard]] unsigned* zeros() const { return static_cast<unsigned*>(buffer_.data()); }
  [[nodiscard]] uint4* vectors() const { return static_cast<uint4*>(buffer_.data()); }
  static unsigned words_in(std::size_t bytes) { return static_cast<unsigned>(bytes / sizeof(unsigned)); }
  static unsigned vectors_in(std::size_t bytes) { return static_cast<unsigned>(bytes / sizeof(uint4)); }

  [[nodiscard]] double time_us(const std::function<void()>& run, Hold hold) const {
    return timer_.measure({.run = run}, hold).summary.median_us;
  }

  /// The time that one more of something adds. Twice as many less `count` leaves out whatever happens only once.
  [[nodiscard]] double ns_each(unsigned count, const std::function<void(unsigned)>& run,
                               Hold hold = Hold::if_possible) const {
    return ns_per_us * (time_us([&] { run(2 * count); }, hold) - time_us([&] { run(count); }, hold)) / count;
  }

  [[nodiscard]] double us_each(const std::function<void()>& call, Hold hold) const {
    const auto repeat = [&](unsigned count) {
      for (unsigned i = 0; i < count; ++i) call();
    };
    return ns_each(16, repeat, hold) / ns_per_us;
  }

  /// For each block of a grid that reads so many bytes again and again.
  [[nodiscard]] double reread_ns(std::size_t bytes) const {
    return ns_each(1 << 14,
                   [&](unsigned blocks) { read_round<<<blocks, block_threads>>>(vectors(), vectors_in(bytes)); });
  }

  /// The most that can be read again at nearer the cache's speed than memory's. A cache in two halves, each of which
  /// copies what the other holds, keeps less than its size.
  [[nodiscard]] std::size_t usable_l2_bytes() const {
    const std::size_t step = l2_bytes_ / 16;
    const double halfway = (reread_ns(2 * step) + reread_ns(buffer_.size())) / 2;
    std::size_t usable = 2 * step;
    while (usable + step <= l2_bytes_ && reread_ns(usable + step) < halfway) usable += step;
    return usable;
  }

  unsigned multiprocessors_ = static_cast<unsigned>(device_attribute(cudaDevAttrMultiProcessorCount));
  std::size_t l2_bytes_ = device_attribute(cudaDevAttrL2CacheSize);
  Timer timer_;
  DeviceBuffer buffer_{std::min(1024 * mebibyte, std::bit_floor(free_device_bytes() / 3))};
};

}  // namespace
}  // namespace spanlab::timing

int main() {
  try {
    const spanlab::timing::Calibration calibration;
    calibration.sizes();
    calibration.bandwidths();  // first, since it also brings an idle card's clocks up
    calibration.latencies();
    calibration.multiprocessor();
    calibration.queues();
    calibration.host();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
