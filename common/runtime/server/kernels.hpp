/// @file
/// The program's device code: its modules, which are read when first needed, their variables, and launches.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/server/allocations.hpp"

namespace spanlab::runtime {

class Kernels {
 public:
  Kernels(Context& context, Streams& streams, Allocations& allocations, const Setup& setup);

  Placement serve(const call::FindSymbol& request);
  call::FindKernel::Answer serve(const call::FindKernel& request);
  call::KernelAttributes serve(const call::DescribeKernel& request);
  Nothing serve(const call::SetKernelAttribute& request);
  std::uint32_t serve(const call::CountResidentBlocks& request);
  Nothing serve(const call::Launch& request);
  Nothing serve(const call::NoticeLaunchError& request);

  /// Reports the launches that have failed since the last call: as errors, unless the program has noticed.
  void report_failed_launches();

 private:
  struct Module {
    std::vector<ModuleFiles> files;  ///< several if they are linked
    std::optional<emulator::ModuleId> id;
    std::string resources;
  };
  struct Kernel {
    emulator::ModuleId module = 0;
    std::string name;
    emulator::KernelInfo info;
    call::KernelAttributes attributes;
  };

  Module& loaded(std::uint32_t index);
  Kernel& kernel(KernelId id);
  void check_limits(const Kernel& launched, const call::Launch& request);
  void check_arguments(const Kernel& launched, Bytes arguments);
  /// Call it before the launch runs.
  TracedStep& trace(const Kernel& launched, const emulator::Launch& launch);

  Context& context_;
  Streams& streams_;
  Allocations& allocations_;
  std::vector<Module> modules_;
  std::deque<Kernel> kernels_;
  std::map<emulator::HostCall, observers::Finding> unnoticed_;
};

}  // namespace spanlab::runtime
