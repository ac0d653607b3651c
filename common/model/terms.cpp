#include "model/terms.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "emulator/machine_cost.hpp"
#include "model/advice.hpp"

namespace spanlab::model {
namespace {

using observers::Counts;

constexpr double ns_per_us = 1000;
constexpr double warp_size = 32;
constexpr double sector_bytes = 32;

double real(std::uint64_t count) { return static_cast<double>(count); }
double us_of(double count, double ns_each) { return count * ns_each / ns_per_us; }
double us_to_move(double bytes, double gb_per_s) { return bytes / gb_per_s / ns_per_us; }
Bound largest(std::initializer_list<Bound> bounds) { return std::ranges::max(bounds, {}, &Bound::us); }

/// How a launch's blocks are spread over the GPU.
struct Spread {
  double blocks;
  double running;  ///< blocks at once
  double running_threads;
  double share;  ///< the busiest multiprocessor's part of the blocks

  [[nodiscard]] double waves() const { return blocks / running; }
};

/// What gets past L2.
struct MemoryUse {
  double us = 0;
  double scattered_us = 0;  ///< the part of it that scattered requests take
  double miss_rate = 0;     ///< of reads that are new to the step
};

MemoryUse memory_use(const Counts& counts, const Profile& profile, Cache& cache) {
  const double read = real(counts.footprint_read);
  const double written = real(counts.footprint_written);
  const double scattered = 2 * real(counts.scattered_bytes);  // memory moves two sectors at a time
  const double range = std::min(real(counts.scattered_range), scattered);
  const double touched = read + written + range;
  const double missed = 1 - cache.found_of(read + range, touched);
  cache.remember(touched);

  // Scattered requests fetch their range once, and then miss on whatever part of it L2 cannot hold.
  const double beyond_l2 = range > profile.l2_usable_bytes ? 1 - profile.l2_usable_bytes / range : 0;
  const double scattered_misses = range * missed + (scattered - range) * beyond_l2;
  const double written_back = written * (1 - cache.kept_of(touched));
  MemoryUse use{.scattered_us = us_to_move(scattered_misses, profile.scattered_gb_per_s)};
  use.us = use.scattered_us + std::max(us_to_move(read * missed, profile.read_gb_per_s),
                                       us_to_move(read * missed + written_back, profile.copy_gb_per_s));
  use.miss_rate = read + scattered > 0 ? (read * missed + scattered_misses) / (read + scattered) : 0;
  return use;
}

/// Local arrays stay in L1 until those of all running threads outgrow it, and then in L2 until they outgrow that.
double local_arrays_us(const Counts& counts, double running_threads, const Profile& profile) {
  const double in_use = std::max(1.0, real(counts.local_bytes) * running_threads);
  const auto bytes_past = [&](double held) {
    return real(counts.local_sectors) * sector_bytes * std::max(0.0, 1 - held / in_use);
  };
  const double l1_bytes = profile.multiprocessors * profile.shared_bytes_per_multiprocessor;
  return std::max(us_to_move(bytes_past(l1_bytes), profile.l2_write_gb_per_s),
                  us_to_move(2 * bytes_past(profile.l2_usable_bytes), profile.scattered_gb_per_s));
}

/// L2's slices each serve their own addresses. With few long queues the busiest slice gets more than its share, and
/// this adds two standard deviations for that.
double atomics_in_l2_us(const Counts& counts, const Profile& profile) {
  // A swap carries two values, so it counts twice.
  const double turns = real(counts.atomic_turns + std::min(counts.atomic_turns, counts.compare_and_swaps));
  const double evenly = us_of(turns, profile.atomic_ns);
  return evenly + 2 * std::sqrt(evenly * us_of(real(counts.hot_atomic_turns), profile.hot_atomic_ns));
}

/// Through memory, through L2 and through the multiprocessors' L1.
Bound traffic(const Counts& counts, const MemoryUse& memory, const Spread& spread, const Profile& profile) {
  // L2 moves two sectors at a time too, so a lone one counts twice.
  const double scattered = real(counts.scattered_bytes);
  const double loaded = std::min(real(counts.traffic_read), real(counts.load_sectors) * sector_bytes);
  const double sectors = real(counts.load_sectors + counts.store_sectors + counts.atomic_sectors);
  const double loneness = std::clamp(2 * real(counts.cache_passes) / std::max(1.0, sectors), 1.0, 2.0);
  const double stored = real(counts.store_sectors) * sector_bytes * loneness;
  const double atomics_us = atomics_in_l2_us(counts, profile);
  const double l2_us = us_to_move(loaded + std::min(loaded, scattered), profile.l2_read_gb_per_s) +
                       us_to_move(stored, profile.l2_write_gb_per_s) + atomics_us;
  return largest({{memory.us, memory.scattered_us > memory.us / 2 ? advice::scattered : advice::bandwidth},
                  {l2_us, atomics_us > l2_us / 2 ? advice::many_atomics : advice::l2_bandwidth},
                  {us_of(real(counts.cache_passes) * spread.share, profile.shared_pass_ns), advice::uncoalesced},
                  {local_arrays_us(counts, spread.running_threads, profile), advice::local_arrays}});
}

Bound issue(const Counts& counts, double share, const Profile& profile) {
  const bool diverges = real(counts.instructions) < real(counts.warp_instructions) * warp_size / 2;
  const double steps = real(counts.machine_steps);
  const bool divides = 2 * real(counts.divisions * emulator::steps_of_a_division) > steps;
  const std::string_view otherwise = diverges ? advice::divergence : advice::instructions;
  return {share * std::max(us_of(steps, profile.issue_ns), us_of(real(counts.logic_steps), profile.logic_ns)),
          divides ? advice::divisions : otherwise};
}

Bound shared_memory(const Counts& counts, double block_warps, double share, const Profile& profile) {
  const double passes_us = us_of(real(counts.shared_passes) * share, profile.shared_pass_ns);
  const double shuffles_us = us_of(real(counts.shuffles) * share, profile.shuffle_ns);
  const double barriers_us = us_of(real(counts.barriers) * block_warps * share, profile.barrier_ns);
  const bool conflicts = 2 * counts.bank_conflicts > counts.shared_passes;
  const Bound most = largest(
      {{passes_us, conflicts ? advice::bank_conflicts : advice::shared_passes}, {shuffles_us, advice::shuffles}});
  // Passes and shuffles take turns in one unit, and barriers have their own.
  return largest({{passes_us + shuffles_us, most.advice}, {barriers_us, advice::barriers}});
}

/// One swap succeeds in each round, and every warp that is still waiting tries again in it.
double swaps_us(const Counts& counts, const Spread& spread, const Profile& profile) {
  const double swaps = real(counts.hot_swaps);
  const double lanes = std::clamp(warp_size * swaps / std::max(1.0, real(counts.swaps)), 1.0, warp_size);
  const double waiting_warps = std::min(swaps / 2 / lanes, spread.running_threads / warp_size);
  const double try_ns =
      std::lerp(profile.hot_atomic_ns, warp_size * profile.hot_swap_ns, (lanes - 1) / (warp_size - 1));
  return us_of(swaps, profile.hand_over_ns + waiting_warps * try_ns);
}

Bound hottest(const Counts& counts, const Spread& spread, const Profile& profile) {
  const double stores = real(counts.hot_store_turns);
  const double stores_us =
      std::max(us_of(stores, profile.hot_store_ns), us_of(std::min(stores, spread.blocks), profile.hot_block_store_ns));
  // If neighbouring blocks share a queue and later ones have another, the queues follow each other, wave by wave.
  const double longest = real(counts.hot_atomic_turns);
  const double turns = std::max(longest, std::min(real(counts.hot_run_turns), longest * spread.waves()));
  return largest({{us_of(turns, profile.hot_atomic_ns), advice::hot_atomics},
                  {stores_us, advice::hot_stores},
                  {swaps_us(counts, spread, profile), advice::hot_swaps}});
}

/// Returns 0 unless most of a launch's instructions are multiply-adds, and 1 from three in four. Only a patch of
/// results in registers gives so many, and those do not depend on each other.
double density_of(const Counts& counts) {
  const double multiply_adds = real(counts.flops) / 2 / std::max(1.0, real(counts.instructions));
  return std::clamp(4 * (multiply_adds - 0.5), 0.0, 1.0);
}

/// The life of a block with nothing in its way.
struct Path {
  double steps;
  double shared_trips;
  double l2_trips;
  double memory_trips;
  double fences;

  [[nodiscard]] double on_chip_us(const Profile& profile) const {
    return us_of(steps, profile.instruction_latency_ns) + us_of(shared_trips, profile.shared_latency_ns);
  }
  [[nodiscard]] double off_chip_us(const Profile& profile, double miss_rate) const {
    return us_of(l2_trips, profile.l2_latency_ns) + us_of(fences, profile.fence_ns) +
           us_of(memory_trips, std::lerp(profile.l2_latency_ns, profile.memory_latency_ns, miss_rate));
  }
  /// In dense arithmetic a lone warp keeps its scheduler busy, and goes on computing while it waits.
  [[nodiscard]] double us(const Profile& profile, double miss_rate, double density) const {
    constexpr double schedulers = 4;
    const double off_chip = off_chip_us(profile, miss_rate);
    const double overlapped = std::max(us_of(steps, schedulers * profile.issue_ns),
                                       us_of(shared_trips, profile.shared_latency_ns) + off_chip);
    return std::lerp(on_chip_us(profile) + off_chip, overlapped, density);
  }
};

/// A block that writes keeps its place until its last write has reached L2.
double last_trips(const Counts& counts) { return counts.store_sectors + counts.atomic_sectors > 0 ? 1 : 0; }

/// Returns the time of a launch that would take `us` without its look-backs.
///
/// A tile must walk past the tiles that ended too recently for their prefixes to have arrived. In a time T there are
/// tiles x delay / T of them. The walks add to the blocks' lives, so T = us + walks / T, which is solved for T.
double with_look_backs(double us, const Counts& counts, const Spread& spread, const Profile& profile) {
  const double step = us_of(1 + real(counts.look_back_trips), profile.hand_over_ns) +
                      us_of(real(counts.look_back_fences), profile.fence_ns);
  const double delay = step + us_of(1, profile.fence_ns + profile.hand_over_ns);
  const double tiles = real(counts.look_backs);
  const double tiles_in_a_step = std::clamp(real(counts.look_back_flags), 1.0, warp_size);
  const double walks = tiles * (tiles * delay / tiles_in_a_step) * step / spread.running;
  return us / 2 + std::sqrt(us * us / 4 + walks);
}

/// Little's law: the blocks' lives added up, over the number that live at once.
Bound latency(const Counts& counts, const Spread& spread, double miss_rate, const Profile& profile) {
  const Path all{real(counts.path_steps), real(counts.path_shared_trips),
                 real(counts.path_l2_trips) + spread.blocks * last_trips(counts), real(counts.path_memory_trips),
                 real(counts.path_fences)};
  const double on_chip = all.on_chip_us(profile);
  const double off_chip = all.off_chip_us(profile, miss_rate);
  const double alone =
      (all.us(profile, miss_rate, density_of(counts)) + us_of(spread.blocks - spread.running, profile.block_life_ns)) /
      spread.running;
  const double us = with_look_backs(alone, counts, spread, profile);
  if (us > 2 * alone) return {us, advice::look_back};
  return {us, on_chip > off_chip ? advice::on_chip_latency : advice::latency};
}

Bound critical_path(const Counts& counts, const Spread& spread, double miss_rate, const Profile& profile) {
  const Path longest{real(counts.longest_steps), real(counts.longest_shared_trips),
                     real(counts.longest_l2_trips) + last_trips(counts), real(counts.longest_memory_trips),
                     real(counts.longest_fences)};
  const double hand_overs = real(counts.longest_hand_overs);
  const double us = longest.us(profile, miss_rate, density_of(counts)) + us_of(hand_overs, profile.hand_over_ns);
  if (hand_overs > 1) return {us, advice::chain};
  return {us, spread.blocks > 1 ? advice::imbalance : advice::one_block};
}

StepTerms launch_terms(const Step& launch, const Profile& profile, Cache& cache) {
  const Counts& counts = launch.counts;
  const double blocks = std::max(1.0, real(launch.blocks));
  const double running = std::min(blocks, resident_blocks(launch, profile) * profile.multiprocessors);
  const Spread spread{blocks, running, running * launch.block_threads,
                      std::ceil(blocks / profile.multiprocessors) / blocks};
  const MemoryUse memory = memory_use(counts, profile, cache);

  StepTerms terms;
  terms[Limit::traffic] = traffic(counts, memory, spread, profile);
  terms[Limit::latency] = latency(counts, spread, memory.miss_rate, profile);
  terms[Limit::issue] = issue(counts, spread.share, profile);
  terms[Limit::shared] = shared_memory(counts, std::ceil(launch.block_threads / warp_size), spread.share, profile);
  terms[Limit::starting] = {us_of(blocks, profile.block_start_ns), advice::starting};
  terms[Limit::hottest] = hottest(counts, spread, profile);
  terms[Limit::path] = critical_path(counts, spread, memory.miss_rate, profile);
  terms.shared_out_us = std::max(memory.us, terms[Limit::starting].us);
  terms.density = density_of(counts);
  terms.block_life_us = terms[Limit::latency].us / spread.waves();
  return terms;
}

/// A fill or a copy is a kernel that only moves bytes.
StepTerms transfer_terms(const Step& step, const Profile& profile, Cache& cache) {
  const Counts counts{.footprint_read = step.kind == Step::Kind::copy ? step.bytes : 0,
                      .footprint_written = step.bytes};
  StepTerms terms;
  terms.shared_out_us =
      std::max(memory_use(counts, profile, cache).us, us_to_move(real(step.bytes), profile.l2_write_gb_per_s));
  terms[Limit::traffic] = {terms.shared_out_us, advice::transfers};
  return terms;
}

}  // namespace

Limit StepTerms::binding() const {
  const auto limit = static_cast<Limit>(std::ranges::max_element(bounds, {}, &Bound::us) - bounds.begin());
  // Where all blocks are alike and run at once, the longest path is every block's, and the cure is that for latency.
  constexpr double stands_out = 1.5;
  const Bound& path = (*this)[Limit::path];
  const bool is_typical = path.advice != advice::one_block && path.us < stands_out * (*this)[Limit::latency].us;
  return limit == Limit::path && is_typical ? Limit::latency : limit;
}

double StepTerms::us() const {
  const auto of = [this](Limit limit) { return (*this)[limit].us; };
  // Latency and the critical path count the same waits, so only the longer of the two takes part.
  const double waiting = std::max(of(Limit::latency), of(Limit::path));
  double cubes = 0;
  double sixth_powers = 0;
  for (const double term : {of(Limit::traffic), waiting, of(Limit::issue), of(Limit::shared), of(Limit::hottest)}) {
    cubes += term * term * term;
    sixth_powers += std::pow(term, 6);
  }
  // Dense arithmetic always has an instruction ready, so its terms overlap better.
  const double together = std::lerp(std::cbrt(cubes), std::cbrt(std::sqrt(sixth_powers)), density);
  // Memory stands idle for about half a block's life, while the first blocks start and the last ones end.
  const double idle = std::min(block_life_us, std::max(of(Limit::traffic), of(Limit::hottest))) / 2;
  // Blocks start while others run, without taking anything from them.
  return std::max(together + idle, of(Limit::starting));
}

double Cache::kept_of(double bytes) const {
  if (bytes <= usable_) return 1;
  return bytes >= size_ ? 0 : (size_ - bytes) / (size_ - usable_);
}

/// A step is taken to read what the steps before it touched.
double Cache::found_of(double read, double touched) const {
  if (read <= 0) return 0;
  return std::min(1.0, most_ / read) * kept_of(std::max(last_, touched));
}

void Cache::remember(double touched) {
  last_ = touched;
  most_ = std::max(most_, touched);
}

double resident_blocks(const Step& launch, const Profile& profile) {
  constexpr double register_unit = 8;
  constexpr double reserved_shared_bytes = 1024;
  const double threads = std::max(1.0, std::ceil(launch.block_threads / warp_size)) * warp_size;
  const double registers = std::max(1.0, std::ceil(launch.registers / register_unit)) * register_unit * threads;
  const double fitting =
      std::min({profile.blocks_per_multiprocessor, profile.threads_per_multiprocessor / threads,
                profile.registers_per_multiprocessor / registers,
                profile.shared_bytes_per_multiprocessor / (real(launch.shared_bytes) + reserved_shared_bytes)});
  return std::max(1.0, std::floor(fitting));
}

StepTerms terms_of(const Step& step, const Profile& profile, Cache& cache) {
  StepTerms terms;
  switch (step.kind) {
    case Step::Kind::launch: return launch_terms(step, profile, cache);
    case Step::Kind::fill:
    case Step::Kind::copy: return transfer_terms(step, profile, cache);
    case Step::Kind::host_copy:
      terms.shared_out_us = us_to_move(real(step.bytes), profile.host_gb_per_s);
      terms[Limit::traffic] = {terms.shared_out_us, advice::host_copies};
      break;
    case Step::Kind::synchronise:
    case Step::Kind::allocate:
    case Step::Kind::new_stream: break;
  }
  return terms;
}

}  // namespace spanlab::model
