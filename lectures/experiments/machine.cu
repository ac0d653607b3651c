// Measures what the lectures say of the machine itself. None of these kernels solves a task.
// Run it with lectures/experiments/run, which takes the names in main().
#include <chrono>

#include "experiment.cuh"
#include "tiles.cuh"

namespace spanlab::experiments {
namespace {

using Word = std::uint32_t;

// ---- Lecture 1: launches, memory and the stopwatch ----

__global__ void do_nothing() {}

template <class T>
__global__ void copy(const T* in, T* out, std::size_t n) {
  for (std::size_t i = thread_number(); i < n; i += std::size_t{gridDim.x} * blockDim.x) out[i] = in[i];
}

/// Reads four words a thread. The store never happens, but the compiler cannot know that, so the loads stay.
__global__ void read_strided(const Word* in, std::size_t stride, Word* sink) {
  constexpr unsigned loads = 4;
  const std::size_t first = std::size_t{blockIdx.x} * block_size * loads + threadIdx.x;
  Word sum = 0;
  for (unsigned load = 0; load < loads; ++load) sum += in[(first + load * block_size) * stride];
  if (sum == 1) *sink = sum;
}

void launches(const Table& table) {
  for (const std::size_t count : {1, 4, 16, 64}) {
    const double us = microseconds({[=] {
      for (std::size_t launch = 0; launch < count; ++launch) do_nothing<<<1, block_size>>>();
    }});
    table.put(count, "µs", us);
    table.put(count, "µs a launch", us / static_cast<double>(count));
  }
}

void blocks(const Table& table) {
  for (const std::size_t count : {1U << 8, 1U << 12, 1U << 16, 1U << 20}) {
    const double us = microseconds({[=] { do_nothing<<<count, block_size>>>(); }});
    table.put(count, "µs", us);
    table.put(count, "ns a block", nanoseconds_each(us, count));
  }
}

void bandwidth(const Table& table) {
  const double read = floor_microseconds(gibibyte, 0);
  const double copied = floor_microseconds(gibibyte, gibibyte);
  table.put("read 1 GiB", "µs", read);
  table.put("read 1 GiB", "GB/s", gigabytes_a_second(gibibyte, read));
  table.put("copy 1 GiB", "µs", copied);
  table.put("copy 1 GiB", "GB/s", gigabytes_a_second(2 * gibibyte, copied));
}

void strides(const Table& table) {
  constexpr std::size_t words = 1U << 24;
  const Array<Word> in(32 * words);
  const Array<Word> sink(1);
  for (const std::size_t stride : {1, 2, 4, 8, 16, 32}) {
    const double us =
        microseconds({[&] { read_strided<<<blocks_for(words / 4), block_size>>>(in.data(), stride, sink.data()); }});
    table.put(stride, "µs", us);
    table.put(stride, "useful GB/s", gigabytes_a_second(words * sizeof(Word), us));
  }
}

template <class T>
void copy_with_few_warps(const Table& table) {
  constexpr std::size_t bytes = 256 * mebibyte;
  constexpr std::size_t n = bytes / sizeof(T);
  const Array<T> in(n);
  const Array<T> out(n);
  const std::size_t multiprocessors = timing::device_attribute(cudaDevAttrMultiProcessorCount);
  for (const std::size_t warps : {2, 4, 8, 16, 32, 64}) {
    const std::size_t grid = multiprocessors * warps / 2;
    const double us = microseconds({[&] { copy<<<grid, 2 * warp_threads>>>(in.data(), out.data(), n); }});
    table.put(warps, std::to_string(sizeof(T)) + "-byte loads", gigabytes_a_second(2 * bytes, us));
  }
}

void in_flight(const Table& table) {
  copy_with_few_warps<std::uint8_t>(table);
  copy_with_few_warps<Word>(table);
  copy_with_few_warps<uint4>(table);
}

double on_the_host_clock(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double median_on_the_host_clock(const std::function<void()>& call) {
  std::vector<double> samples(31);
  for (double& sample : samples) {
    timing::check(cudaDeviceSynchronize());
    sample = on_the_host_clock(call);
  }
  return timing::summarise(samples).median_us;
}

void time_a_copy_five_ways(const Table& table, std::size_t mebibytes, void (*kernel)(const int4*, int4*, std::size_t)) {
  const std::size_t n = mebibytes * mebibyte / sizeof(int4);
  const Array<int4> in(n);
  const Array<int4> out(n);
  const auto launch = [&] { kernel<<<blocks_for(n), block_size>>>(in.data(), out.data(), n); };
  const auto launch_and_wait = [&] {
    launch();
    timing::check(cudaDeviceSynchronize());
  };
  constexpr int in_a_row = 100;
  const auto many_and_wait = [&] {
    for (int i = 1; i < in_a_row; ++i) launch();
    launch_and_wait();
  };
  const std::string column = std::to_string(mebibytes) + " MiB";
  timing::check(cudaDeviceSynchronize());
  table.put("host clock, the first call", column, on_the_host_clock(launch_and_wait));
  table.put("host clock, no wait", column, median_on_the_host_clock(launch));
  table.put("host clock, with a wait", column, median_on_the_host_clock(launch_and_wait));
  table.put("100 in a row, divided by 100", column, median_on_the_host_clock(many_and_wait) / in_a_row);
  table.put("the kit's timer", column, microseconds({launch}));
}

/// A kernel of its own for each size, so that each has a first call.
template <int Mebibytes>
__global__ void copy_once(const int4* in, int4* out, std::size_t n) {
  if (const std::size_t i = thread_number(); i < n) out[i] = in[i];
}

void stopwatch(const Table& table) {
  time_a_copy_five_ways(table, 8, copy_once<8>);
  time_a_copy_five_ways(table, 1024, copy_once<1024>);
}

// ---- Lecture 2: indexing ----

constexpr unsigned thread_gathers = 16;
constexpr unsigned line_words = 32;

__global__ void gather_at_random(const Word* array, Word mask, Word* out) {
  const auto thread = static_cast<Word>(thread_number());
  Word sum = 0;
  for (unsigned item = 0; item < thread_gathers; ++item) sum += array[scramble(thread * thread_gathers + item) & mask];
  out[thread] = sum;
}

/// Links the cache lines into one cycle, with a congruential generator of full period.
__global__ void link_lines(Word* array, Word lines) {
  const auto line = static_cast<Word>(thread_number());
  if (line < lines) array[std::size_t{line} * line_words] = ((line * 1664525U + 1013904223U) % lines) * line_words;
}

__global__ void follow_links(const Word* array, unsigned steps, Word* end) {
  Word at = 0;
  for (unsigned step = 0; step < steps; ++step) at = array[at];
  *end = at;
}

void gather(const Table& table) {
  constexpr std::size_t reads = 1U << 26;
  constexpr unsigned links = 1U << 15;
  const Array<Word> out(reads / thread_gathers);
  for (std::size_t bytes = 1U << 12; bytes <= gibibyte; bytes *= 4) {
    const auto words = static_cast<Word>(bytes / sizeof(Word));
    const Array<Word> array(words);
    link_lines<<<blocks_for(words / line_words), block_size>>>(array.data(), words / line_words);
    table.put(bytes, "2^26 independent reads, µs", microseconds({[&] {
                gather_at_random<<<blocks_for(reads / thread_gathers), block_size>>>(array.data(), words - 1,
                                                                                     out.data());
              }}));
    const auto warm_then_follow = [&](unsigned steps) {
      return microseconds({[&] {
        timing::enqueue_read(array.buffer());
        follow_links<<<1, 1>>>(array.data(), steps, out.data());
      }});
    };
    table.put(bytes, "one dependent read, ns", nanoseconds_each(warm_then_follow(links) - warm_then_follow(0), links));
  }
}

// ---- Lecture 4: shuffles ----

__global__ void keep_shuffling(unsigned rounds, Word* sink) {
  Word x = threadIdx.x;
#pragma unroll 16
  for (unsigned round = 0; round < rounds; ++round) x += __shfl_xor_sync(all_lanes, x, 1);
  if (x == 1) *sink = x;
}

void shuffles(const Table& table) {
  constexpr unsigned rounds = 1U << 14;
  const Array<Word> sink(1);
  const std::size_t multiprocessors = timing::device_attribute(cudaDevAttrMultiProcessorCount);
  const double clocks_a_microsecond = static_cast<double>(timing::device_attribute(cudaDevAttrClockRate)) / 1e3;
  for (const std::size_t warps : {1, 4, 16, 32}) {
    const double us =
        microseconds({[&] { keep_shuffling<<<multiprocessors, warps * warp_threads>>>(rounds, sink.data()); }});
    const double clocks = us * clocks_a_microsecond / rounds;
    table.put(warps, "clocks a round", clocks);
    table.put(warps, "shuffles a clock", static_cast<double>(warps) / clocks);
  }
}

// ---- Lectures 6 and 8: queues ----

/// With `in`, each store waits for a load of its own, as in a kernel that stores what it finds.
__global__ void store_to_one_cell(volatile Word* cell, unsigned lanes, unsigned repeats, const std::uint8_t* in) {
  if (threadIdx.x % warp_threads >= lanes) return;
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
    if (!in || in[(std::size_t{blockIdx.x} * repeats + repeat) * block_size + threadIdx.x] != 0) *cell = 1;
  }
}

void stores(const Table& table) {
  constexpr std::size_t warp_stores = 1U << 22;
  const Array<Word> cell(1);
  const Array<std::uint8_t> bytes(warp_stores * warp_threads);
  const auto put = [&](const std::string& column, unsigned repeats, const std::uint8_t* in) {
    const unsigned grid = blocks_for(warp_stores / repeats * warp_threads);
    for (const unsigned lanes : {1, 8, 32}) {
      const double us =
          microseconds({[&] { store_to_one_cell<<<grid, block_size>>>(cell.data(), lanes, repeats, in); }});
      table.put(lanes, column, nanoseconds_each(us, warp_stores));
    }
  };
  put("a load, a store", 1, bytes.data());
  put("the same, 16 times", 16, bytes.data());
  put("16 stores back to back", 16, nullptr);
}

__global__ void bump_the_counter(Word* counter) { atomicAdd(counter, 1U); }

template <bool UseResult>
__global__ void bump_a_counter(Word* counters, Word mask, unsigned spacing, Word* sink) {
  const Word before = atomicAdd(&counters[(scramble(thread_number()) & mask) * spacing], 1U);
  if (UseResult && before == ~0U) *sink = before;
}

void atomics(const Table& table) {
  constexpr std::size_t n = 1U << 24;
  const Array<Word> counters(1U << 20);
  const Array<Word> sink(1);
  const auto put = [&](const std::string& row, const std::function<void()>& run) {
    const double us = microseconds({.run = run, .reset = [&] { counters.clear(); }});
    table.put(row, "µs", us);
    table.put(row, "ns each", nanoseconds_each(us, n));
  };
  const auto spread = [&](const std::string& row, Word count, unsigned spacing, auto kernel) {
    put(row, [&] { kernel<<<blocks_for(n), block_size>>>(counters.data(), count - 1, spacing, sink.data()); });
  };
  spread("one counter", 1, 1, bump_a_counter<false>);
  put("one counter, and the compiler can see it",
      [&] { bump_the_counter<<<blocks_for(n), block_size>>>(counters.data()); });
  spread("256 adjacent counters", 256, 1, bump_a_counter<false>);
  spread("256 counters, 32 bytes apart", 256, 8, bump_a_counter<false>);
  spread("256 counters, 128 bytes apart", 256, line_words, bump_a_counter<false>);
  spread("2^20 adjacent counters", 1U << 20, 1, bump_a_counter<false>);
  spread("2^20 adjacent counters, old value used", 1U << 20, 1, bump_a_counter<true>);
}

}  // namespace
}  // namespace spanlab::experiments

int main(int argc, char** argv) {
  using namespace spanlab::experiments;
  return run_named(argc, argv,
                   {{"launches", launches},
                    {"blocks", blocks},
                    {"bandwidth", bandwidth},
                    {"strides", strides},
                    {"in_flight", in_flight},
                    {"stopwatch", stopwatch},
                    {"gather", gather},
                    {"shuffles", shuffles},
                    {"stores", stores},
                    {"atomics", atomics},
                    {"roofline", roofline},
                    {"filters", filters},
                    {"waves", waves},
                    {"piles", piles}});
}
