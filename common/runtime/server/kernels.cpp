#include "runtime/server/kernels.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "ptx/debug_info.hpp"
#include "runtime/limits.hpp"
#include "runtime/server/launch_rules.hpp"

namespace spanlab::runtime {
namespace {

using observers::Kind;
using observers::Severity;
using ptx::short_name;

std::string text_of(const std::string& file) {
  if (file.empty()) return {};
  const std::ifstream input(file, std::ios::binary);
  if (!input) throw std::runtime_error("cannot read " + file);
  std::ostringstream text;
  text << input.rdbuf();
  return std::move(text).str();
}

}  // namespace

Kernels::Kernels(Context& context, Streams& streams, Allocations& allocations, const Setup& setup)
    : context_(context), streams_(streams), allocations_(allocations) {
  for (const ModuleFiles& files : setup.modules) {
    if (modules_.empty() || !setup.modules_are_linked) modules_.emplace_back();
    modules_.back().files.push_back(files);
  }
}

Kernels::Module& Kernels::loaded(std::uint32_t index) {
  if (index >= modules_.size()) context_.refuse("device code from a library that was compiled elsewhere");
  Module& module = modules_[index];
  if (!module.id) {
    std::vector<emulator::ModuleText> texts;
    for (const ModuleFiles& files : module.files) {
      texts.push_back({text_of(files.optimised_ptx), text_of(files.debug_ptx)});
      module.resources += text_of(files.resources);
    }
    module.id = context_.device().link(std::move(texts));
  }
  return module;
}

Kernels::Kernel& Kernels::kernel(KernelId id) {
  if (id >= kernels_.size()) throw WireError();
  return kernels_[id];
}

Placement Kernels::serve(const call::FindSymbol& request) {
  if (request.name.empty()) {
    context_.reject(
        cudaErrorInvalidSymbol, Kind::out_of_bounds,
        "this call needs a __device__ or __constant__ variable, and was given something else",
        "The call fails and does nothing. Pass the variable itself: not its address, its name in quotes, or "
        "a pointer from cudaMalloc.");
  }
  const emulator::ModuleId module = *loaded(request.module).id;
  const std::optional<emulator::Extent> extent = context_.device().symbol(module, request.name);
  if (!extent) context_.refuse(fmt::format("the variable `{}`, which is not in the PTX", short_name(request.name)));
  if (request.is_managed) return allocations_.share_symbol(module, request.name, *extent);
  return {extent->address, extent->bytes};
}

call::FindKernel::Answer Kernels::serve(const call::FindKernel& request) {
  const Module& module = loaded(request.module);
  const std::optional<emulator::KernelInfo> info = context_.device().kernel(*module.id, request.name);
  if (!info) {
    context_.reject(cudaErrorInvalidDeviceFunction, Kind::launch,
                    fmt::format("there is no device code for the kernel `{}`", short_name(request.name)),
                    "The host and the device must see the same kernels: look for one under #if __CUDA_ARCH__.");
  }
  kernels_.push_back({*module.id, request.name, *info, initial_attributes(*info, request.name, module.resources)});
  return {static_cast<KernelId>(kernels_.size() - 1), info->parameters};
}

call::KernelAttributes Kernels::serve(const call::DescribeKernel& request) { return kernel(request.kernel).attributes; }

Nothing Kernels::serve(const call::SetKernelAttribute& request) {
  call::KernelAttributes& attributes = kernel(request.kernel).attributes;
  if (request.attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    const auto bytes = static_cast<std::size_t>(request.value);
    if (request.value < 0 || bytes + attributes.static_shared_bytes > h100::largest_shared_bytes_per_block) {
      throw CallFailed{cudaErrorInvalidValue};
    }
    attributes.dynamic_shared_limit = bytes;
  } else if (request.attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    if (request.value < cudaSharedmemCarveoutDefault || request.value > cudaSharedmemCarveoutMaxShared) {
      throw CallFailed{cudaErrorInvalidValue};
    }
    attributes.carveout = request.value;
  } else {
    context_.refuse("thread block clusters (cudaFuncSetAttribute)");
  }
  return {};
}

std::uint32_t Kernels::serve(const call::CountResidentBlocks& request) {
  if (request.threads <= 0) throw CallFailed{cudaErrorInvalidValue};
  return resident_blocks(context_.device_size(), kernel(request.kernel).attributes,
                         static_cast<unsigned>(request.threads), request.dynamic_shared_bytes);
}

void Kernels::check_limits(const Kernel& launched, const call::Launch& request) {
  const std::optional<BrokenLimit> broken =
      broken_limit(request, launched.info, launched.attributes, context_.device_size());
  if (!broken) return;
  // Whether a program looks at a value that was returned to it cannot be seen from here.
  unnoticed_.try_emplace(
      context_.host_call(),
      context_.finding(Kind::launch,
                       fmt::format("the launch of `{}` failed: {}", short_name(launched.name), broken->reason),
                       broken->advice, request.returns_error ? Severity::warning : Severity::error));
  throw CallFailed{broken->error};
}

void Kernels::check_arguments(const Kernel& launched, Bytes arguments) {
  const auto& parameters = launched.info.parameters;
  if (arguments.size() != (parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes)) {
    throw WireError();
  }
  for (std::size_t at = 0; at + sizeof(Address) <= arguments.size(); at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, arguments.data() + at, sizeof word);
    if (allocations_.is_registered(word)) context_.refuse("a kernel's access to memory from cudaHostRegister");
  }
}

Nothing Kernels::serve(const call::Launch& request) {
  const Kernel& launched = kernel(request.kernel);
  const emulator::Request place = streams_.request_on(request.stream);
  check_limits(launched, request);
  check_arguments(launched, request.arguments);
  if (context_.has_fault()) return {};
  const emulator::Launch launch{launched.module,
                                launched.name,
                                request.grid,
                                request.block,
                                request.dynamic_shared_bytes,
                                {request.arguments.begin(), request.arguments.end()},
                                place,
                                request.may_start_early,
                                request.is_cooperative};
  TracedStep* const traced = context_.tracer().is_on() ? &trace(launched, launch) : nullptr;
  if (context_.is_dry()) return {};
  context_.absorb(context_.device().launch(launch));
  if (traced != nullptr) traced->step.counts = context_.watcher().last_launch();
  return {};
}

TracedStep& Kernels::trace(const Kernel& launched, const emulator::Launch& launch) {
  TracedStep& traced = context_.tracer().add_launch(launch, launched.attributes);
  allocations_.describe_arguments(launch.arguments, traced);
  context_.tracer().add_samples(launch, context_.watcher());
  if (!context_.tracer().narrows(launch)) return traced;
  for (const emulator::Launch& narrowed : narrowings_of(launch, traced.arguments)) {
    if (const auto counts = context_.watcher().rehearse(narrowed)) traced.narrowed.push_back(*counts);
  }
  return traced;
}

Nothing Kernels::serve(const call::NoticeLaunchError&) {
  for (auto& [call, finding] : std::exchange(unnoticed_, {})) {
    finding.severity = Severity::note;
    context_.watcher().report(std::move(finding));
  }
  return {};
}

void Kernels::report_failed_launches() {
  for (auto& [call, finding] : std::exchange(unnoticed_, {})) {
    if (finding.severity == Severity::error) {
      finding.advice += " The kernel did not run, and a GPU would not say so: call cudaGetLastError() after a launch.";
    }
    context_.watcher().report(std::move(finding));
  }
}

}  // namespace spanlab::runtime
