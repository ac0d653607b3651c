#include "run/gpu/calibrate.hpp"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "run/gpu/choice.hpp"
#include "run/gpu/gpu_lock.hpp"
#include "run/predicted/predictions.hpp"
#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"
#include "timing/interception.hpp"

namespace spanlab::gpu {

std::filesystem::path calibration_program(const build::Builder& builder, unsigned architecture) {
  const std::filesystem::path share = builder.kit().share();
  build::Sources sources{.include_folders = {share}};
  for (const char* file :
       {"calibration.cu", "device_memory.cu", "floor.cu", "timer.cu", "interception.cpp", "statistics.cpp"}) {
    sources.files.push_back(share / "timing" / file);
  }
  for (const std::string_view flag : timing::interception_flags) {
    sources.link_flags.insert(sources.link_flags.end(), {"-Xlinker", std::string(flag)});
  }
  const build::Build built = builder.for_gpu(sources, architecture);
  if (!built.succeeded()) throw std::runtime_error("the microbenchmarks do not build for this GPU:\n" + built.log);
  return built.output;
}

model::Profile profile_from(const std::string& output, const std::string& gpu) {
  std::map<std::string, double, std::less<>> measured;
  std::istringstream lines(output);
  for (std::string name; lines >> name;) lines >> measured[name];

  model::Profile profile{.name = model::profile_name_for(gpu), .gpu = gpu};
  for (const model::Constant& constant : model::constants()) {
    const auto found = measured.find(constant.name);
    if (found == measured.end() || found->second <= 0) {
      throw std::runtime_error(
          fmt::format("could not measure `{}`. Try again when no other program is using the GPU", constant.name));
    }
    profile.*constant.field = found->second;
  }
  return profile;
}

bool lacks_profile() {
  const std::optional<timing::Gpu> card = search_gpu(build::find_toolchain()).gpu;
  return card && predicted::choose_profile("", card->name).gpu != card->name;
}

std::filesystem::path calibrate(std::filesystem::path out) {
  require_writable(out);
  const build::Builder builder;
  const timing::GpuSearch search = search_gpu(builder.toolchain());
  if (!search.gpu) {
    throw MachineFault("calibrate measures a GPU, and none can be used",
                       "Without one, `bench --profile h100` predicts from a profile of the kit's", search.explanation);
  }
  fmt::print(stderr, "Measuring the {}. Other programs on it would spoil the figures.\n", search.gpu->name);
  const std::filesystem::path program = calibration_program(builder, search.gpu->architecture);
  const process::Descriptor lock =
      lock_gpu(search.gpu->uuid, [] { warn("waiting for another spanlab to finish with the GPU"); });
  const process::Exit exit =
      process::run({.program = program, .inherit_environment = true, .limits = process::limits::compiler});
  if (!exit.succeeded()) {
    throw std::runtime_error(
        fmt::format("the program of microbenchmarks {}\n{}", process::describe(exit), exit.errors));
  }
  const model::Profile profile = profile_from(exit.output, search.gpu->name);
  if (!out.has_filename() || std::filesystem::is_directory(out))
    out = (out / (profile.name + ".toml")).lexically_normal();
  write_file(std::filesystem::absolute(out), model::to_toml(profile));
  return out;
}

}  // namespace spanlab::gpu
