#include "model/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <fstream>
#include <iterator>

namespace spanlab::model {
namespace fs = std::filesystem;
namespace {

constexpr auto all_constants = std::to_array<Constant>({
    {"size", "multiprocessors", &Profile::multiprocessors, ""},
    {"size", "threads_per_multiprocessor", &Profile::threads_per_multiprocessor, ""},
    {"size", "blocks_per_multiprocessor", &Profile::blocks_per_multiprocessor, ""},
    {"size", "registers_per_multiprocessor", &Profile::registers_per_multiprocessor, ""},
    {"size", "shared_bytes_per_multiprocessor", &Profile::shared_bytes_per_multiprocessor, ""},
    {"size", "l2_bytes", &Profile::l2_bytes, ""},
    {"size", "l2_usable_bytes", &Profile::l2_usable_bytes, "the most that a second pass finds there"},
    {"bandwidth", "read_gb_per_s", &Profile::read_gb_per_s, "from memory, in order"},
    {"bandwidth", "copy_gb_per_s", &Profile::copy_gb_per_s, "bytes read plus bytes written"},
    {"bandwidth", "scattered_gb_per_s", &Profile::scattered_gb_per_s, "random loads, as 64 bytes each"},
    {"bandwidth", "l2_read_gb_per_s", &Profile::l2_read_gb_per_s, ""},
    {"bandwidth", "l2_write_gb_per_s", &Profile::l2_write_gb_per_s, ""},
    {"bandwidth", "host_gb_per_s", &Profile::host_gb_per_s, "to the host's pageable memory"},
    {"latency", "memory_latency_ns", &Profile::memory_latency_ns, "a load that misses L2"},
    {"latency", "l2_latency_ns", &Profile::l2_latency_ns, "a load that hits L2"},
    {"latency", "shared_latency_ns", &Profile::shared_latency_ns, "a load from shared memory"},
    {"latency", "instruction_latency_ns", &Profile::instruction_latency_ns, "an instruction of a warp that runs alone"},
    {"latency", "fence_ns", &Profile::fence_ns, "a store and __threadfence()"},
    {"latency", "hand_over_ns", &Profile::hand_over_ns, "from setting a flag until a waiting block sees it"},
    {"multiprocessor", "clock_ns", &Profile::clock_ns, ""},
    {"multiprocessor", "issue_ns", &Profile::issue_ns, "a warp's instruction, among many warps"},
    {"multiprocessor", "logic_ns", &Profile::logic_ns, "the same if all compare, select, mask or shift"},
    {"multiprocessor", "shared_pass_ns", &Profile::shared_pass_ns, "a pass over the banks"},
    {"multiprocessor", "shuffle_ns", &Profile::shuffle_ns, ""},
    {"multiprocessor", "barrier_ns", &Profile::barrier_ns, "for each warp that takes part"},
    {"multiprocessor", "block_life_ns", &Profile::block_life_ns, "an empty block, until the next takes its place"},
    {"queue", "block_start_ns", &Profile::block_start_ns, "starting a block, anywhere on the GPU"},
    {"queue", "atomic_ns", &Profile::atomic_ns, "an atomic, among many on random addresses"},
    {"queue", "hot_atomic_ns", &Profile::hot_atomic_ns, "an atomic, among many on one address"},
    {"queue", "hot_swap_ns", &Profile::hot_swap_ns, "a thread's failed try, when whole warps swap one word"},
    {"queue", "hot_store_ns", &Profile::hot_store_ns, "a warp's store, when all warps store to one address"},
    {"queue", "hot_block_store_ns", &Profile::hot_block_store_ns, "the same when one thread of each block does"},
    {"call", "first_launch_us", &Profile::first_launch_us, "a block on each multiprocessor, between two events"},
    {"call", "launch_us", &Profile::launch_us, "each further one that is already queued"},
    {"call", "fill_us", &Profile::fill_us, "the same for cudaMemsetAsync of one word"},
    {"call", "host_launch_us", &Profile::host_launch_us, "each one, at the pace of the host"},
    {"call", "synchronise_us", &Profile::synchronise_us, "a launch and waiting for it"},
    {"call", "host_copy_us", &Profile::host_copy_us, "cudaMemcpy of one word to the host"},
    {"call", "allocate_us", &Profile::allocate_us, "cudaMalloc or cudaFree"},
    {"call", "stream_us", &Profile::stream_us, "creating a stream and destroying it"},
});

/// A constant that format 1 lacks is estimated from a related one, by their ratio on an H100.
struct Estimate {
  double Profile::* field;
  double Profile::* from;
  double ratio;
};

constexpr auto estimates_for_format_1 = std::to_array<Estimate>({
    {&Profile::fence_ns, &Profile::l2_latency_ns, 2.1},
    {&Profile::hand_over_ns, &Profile::l2_latency_ns, 1.46},
    {&Profile::logic_ns, &Profile::issue_ns, 1.83},
    {&Profile::hot_swap_ns, &Profile::hot_atomic_ns, 0.25},
    {&Profile::stream_us, &Profile::host_launch_us, 1.9},
});

constexpr std::string_view ending = ".toml";
/// Far outside any GPU's, and far enough inside a double's that every prediction is finite.
constexpr double least_constant = 1e-6;
constexpr double greatest_constant = 1e15;

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

[[noreturn]] void refuse(const fs::path& file, const toml::source_region& place, std::string_view what) {
  throw ProfileError(fmt::format("{}:{}: {}", file.string(), place.begin.line, what));
}

[[noreturn]] void refuse_lack(const fs::path& file, std::string_view what) {
  throw ProfileError(fmt::format("{}: {} is missing. `spanlab calibrate` writes a whole profile", file.string(), what));
}

toml::table parse(const fs::path& file) {
  std::error_code ignored;
  std::ifstream stream(file, std::ios::binary);
  if (!stream || fs::is_directory(file, ignored)) throw ProfileError("cannot read the profile " + file.string());
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  if (text.find('\0') != std::string::npos) throw ProfileError(file.string() + ": a profile must be saved as UTF-8");
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse(file, error.source(), error.description());
  }
}

int format_of(const fs::path& file, const toml::table& root) {
  const toml::node* format = root.get("format");
  if (format == nullptr) refuse_lack(file, "`format`");
  const int number = format->value_or(0);
  if (number < 1 || number > profile_format) {
    refuse(file, format->source(), fmt::format("this spanlab reads profiles of `format` 1 to {}", profile_format));
  }
  return number;
}

/// A misspelt name would otherwise be reported as the right one's absence, with no line.
void check_names(const fs::path& file, const toml::table& root) {
  for (const auto& [title, table] : root) {
    if (title == "format" || title == "gpu") continue;
    std::vector<std::string_view> names;
    for (const Constant& constant : all_constants) {
      if (constant.table == title.str()) names.push_back(constant.name);
    }
    if (names.empty() || !table.is_table()) {
      refuse(file, title.source(), fmt::format("`{}` is no table of a profile", title.str()));
    }
    for (const auto& [key, value] : *table.as_table()) {
      if (std::ranges::find(names, key.str()) != names.end()) continue;
      refuse(file, key.source(),
             fmt::format("[{}] has no `{}`. It has {}", title.str(), key.str(), fmt::join(names, ", ")));
    }
  }
}

double read_constant(const fs::path& file, const toml::table& root, const Constant& constant) {
  const toml::node* node = root[constant.table][constant.name].node();
  if (node == nullptr) refuse_lack(file, fmt::format("`{}` in [{}]", constant.name, constant.table));
  const double value = node->is_number() ? node->value_or(0.0) : 0;
  if (std::isnan(value) || value < least_constant || value > greatest_constant) {
    refuse(file, node->source(), fmt::format("`{}` must be a number from 1e-6 to 1e15", constant.name));
  }
  return value;
}

/// Three digits, which is as far as two runs agree.
std::string rounded(double value) {
  constexpr double whole_from = 100;
  return value >= whole_from ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

std::span<const Constant> constants() { return all_constants; }

Profile load_profile(const fs::path& file) {
  const toml::table root = parse(file);
  const int format = format_of(file, root);
  check_names(file, root);
  Profile profile{.name = file.stem().string(), .gpu = root["gpu"].value_or(std::string())};
  if (profile.gpu.empty()) refuse_lack(file, "`gpu = \"its name\"`");
  const auto estimates = std::span(estimates_for_format_1).first(format == 1 ? estimates_for_format_1.size() : 0);
  for (const Constant& constant : all_constants) {
    if (std::ranges::count(estimates, constant.field, &Estimate::field) > 0) continue;
    profile.*constant.field = read_constant(file, root, constant);
  }
  for (const auto& [field, from, ratio] : estimates) profile.*field = ratio * profile.*from;
  return profile;
}

std::string to_toml(const Profile& profile) {
  std::string gpu = profile.gpu;
  std::erase_if(gpu, [](unsigned char letter) { return letter == '"' || letter == '\\' || letter < ' '; });
  std::string text =
      fmt::format("# Measured by `spanlab calibrate`.\nformat = {}\ngpu = \"{}\"\n", profile_format, gpu);
  std::string_view table;
  for (const Constant& constant : all_constants) {
    if (constant.table != table) text += fmt::format("\n[{}]\n", table = constant.table);
    const std::string setting = fmt::format("{} = {}", constant.name, rounded(profile.*constant.field));
    text += constant.meaning.empty() ? setting + "\n" : fmt::format("{:<31} # {}\n", setting, constant.meaning);
  }
  return text;
}

std::vector<std::string> profile_names(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().stem().string();
    if (entry.path().extension() == ending && !name.starts_with('.')) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Profile find_profile(std::string_view name_or_path, const fs::path& folder) {
  const std::vector<std::string> names = profile_names(folder);
  for (const std::string& name : names) {
    if (lower_case(name) == lower_case(name_or_path)) return load_profile(folder / (name + std::string(ending)));
  }
  std::error_code ignored;
  for (const fs::path& file : {fs::path(name_or_path), fs::path(name_or_path).concat(ending), folder / name_or_path}) {
    if (fs::is_regular_file(file, ignored)) return load_profile(file);
  }
  throw ProfileError(
      fmt::format("there is no profile `{}`. Name one of the kit's ({}), or a file that `spanlab calibrate` wrote",
                  name_or_path, fmt::join(names, ", ")));
}

std::optional<Profile> profile_of_gpu(std::string_view gpu, const fs::path& folder) {
  for (const std::string& name : profile_names(folder)) {
    Profile profile = load_profile(folder / (name + std::string(ending)));
    if (profile.gpu == gpu) return profile;
  }
  return std::nullopt;
}

std::string profile_name_for(std::string_view gpu) {
  constexpr std::string_view maker = "NVIDIA ";
  if (gpu.starts_with(maker)) gpu.remove_prefix(maker.size());
  std::string name;
  for (const unsigned char letter : gpu) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "gpu" : name;
}

}  // namespace spanlab::model
