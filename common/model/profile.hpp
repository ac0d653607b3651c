/// @file
/// A GPU's constants, as `spanlab calibrate` measures them.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::model {

constexpr int profile_format = 2;
constexpr std::string_view default_profile = "h100";

/// constants() says what each number means.
struct Profile {
  std::string name;  ///< its file's, less the ending: "h100"
  std::string gpu;   ///< as the driver calls it

  double multiprocessors = 0;
  double threads_per_multiprocessor = 0;
  double blocks_per_multiprocessor = 0;
  double registers_per_multiprocessor = 0;
  double shared_bytes_per_multiprocessor = 0;
  double l2_bytes = 0;

  double read_gb_per_s = 0;
  double copy_gb_per_s = 0;
  double scattered_gb_per_s = 0;
  double l2_read_gb_per_s = 0;
  double l2_write_gb_per_s = 0;
  double l2_usable_bytes = 0;
  double host_gb_per_s = 0;

  double memory_latency_ns = 0;
  double l2_latency_ns = 0;
  double shared_latency_ns = 0;
  double instruction_latency_ns = 0;
  double fence_ns = 0;
  double hand_over_ns = 0;

  double clock_ns = 0;
  double issue_ns = 0;
  double logic_ns = 0;
  double shared_pass_ns = 0;
  double shuffle_ns = 0;
  double barrier_ns = 0;
  double block_start_ns = 0;
  double block_life_ns = 0;

  double atomic_ns = 0;
  double hot_atomic_ns = 0;
  double hot_swap_ns = 0;
  double hot_store_ns = 0;
  double hot_block_store_ns = 0;

  double first_launch_us = 0;
  double launch_us = 0;
  double fill_us = 0;
  double host_launch_us = 0;
  double synchronise_us = 0;
  double host_copy_us = 0;
  double allocate_us = 0;
  double stream_us = 0;
};

struct Constant {
  std::string_view table;
  std::string_view name;
  double Profile::* field;
  std::string_view meaning;
};

/// Every number of a Profile, in the order of its file.
std::span<const Constant> constants();

/// Its text is for the user: it names the file and the line, and says what was expected.
struct ProfileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws ProfileError.
Profile load_profile(const std::filesystem::path& file);

/// The file's text: TOML, with each constant's meaning beside it.
std::string to_toml(const Profile& profile);

/// The names of the profiles in a folder, sorted. The kit's own are in share/spanlab/profiles.
std::vector<std::string> profile_names(const std::filesystem::path& folder);

/// What `--profile` names: one of the folder's in any letter case, or a file. Throws ProfileError.
Profile find_profile(std::string_view name_or_path, const std::filesystem::path& folder);

/// The folder's profile that was measured on a GPU of this name, if there is one.
std::optional<Profile> profile_of_gpu(std::string_view gpu, const std::filesystem::path& folder);

/// A name for a GPU's profile: "geforce-rtx-4090" for the "NVIDIA GeForce RTX 4090".
std::string profile_name_for(std::string_view gpu);

}  // namespace spanlab::model
