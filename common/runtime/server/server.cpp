#include "runtime/server/server.hpp"

#include <fmt/core.h>

#include <array>

namespace spanlab::runtime {
namespace {

using observers::Kind;

struct Feature {
  std::string_view in_name;
  std::string_view description;
};

constexpr auto features = std::to_array<Feature>({
    {"Texture", "textures"},
    {"Surface", "surfaces"},
    {"ChannelDesc", "textures"},
    {"Array", "textures and CUDA arrays"},
    {"Graphics", "graphics interoperability"},
    {"Graph", "CUDA graphs"},
    {"Capture", "CUDA graphs"},
    {"MultiDevice", "a second device"},
    {"Cluster", "thread block clusters"},
    {"Pool", "memory pools"},
    {"Peer", "a second device"},
    {"Ipc", "sharing between processes"},
    {"cublas", "cuBLAS"},
    {"curand", "cuRAND's host interface"},
    {"cufft", "cuFFT"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cudnn", "cuDNN"},
});

/// "CUDA graphs (cudaGraphLaunch)".
std::string with_feature(const std::string& name) {
  for (const Feature& feature : features) {
    if (name.find(feature.in_name) != std::string::npos) return fmt::format("{} ({})", feature.description, name);
  }
  return name;
}

/// These still work after a kernel has failed.
bool survives_a_fault(const Call& call) {
  return std::holds_alternative<call::DescribeMemory>(call) || std::holds_alternative<call::NoticeLaunchError>(call) ||
         std::holds_alternative<call::ResetDevice>(call) || std::holds_alternative<call::Refuse>(call) ||
         std::holds_alternative<call::TouchSharedMemory>(call) || std::holds_alternative<call::DescribeDevice>(call) ||
         std::holds_alternative<call::EndTouch>(call);
}

}  // namespace

Server::Server(const Setup& setup)
    : context_(setup),
      allocations_(context_, streams_, setup.device_bytes),
      kernels_(context_, streams_, allocations_, setup) {}

/// Hands a request to the part that serves its type.
template <class Request>
typename Request::Answer Server::route(const Request& request) {
  if constexpr (requires { context_.serve(request); }) {
    return context_.serve(request);
  } else if constexpr (requires { streams_.serve(request); }) {
    return streams_.serve(request);
  } else if constexpr (requires { allocations_.serve(request); }) {
    return allocations_.serve(request);
  } else if constexpr (requires { transfers_.serve(request); }) {
    return transfers_.serve(request);
  } else if constexpr (requires { kernels_.serve(request); }) {
    return kernels_.serve(request);
  } else {
    return serve(request);
  }
}

bool Server::answer_call(Bytes message, Channel& program) {
  try {
    Reader reader(message);
    context_.enter_call(reader.next<Backtrace>());
    const auto call = reader.next<Call>();
    if (!survives_a_fault(call)) context_.fail_if_broken();
    std::visit(
        [&](const auto& request) {
          const auto answer = route(request);
          program.compose(context_.take_status(cudaSuccess), answer);
        },
        call);
    return true;
  } catch (const CallFailed& failure) {
    program.compose(context_.take_status(failure.error));
    return true;
  } catch (const WireError&) {
    report_garbled_call();
  } catch (const std::exception& error) {
    context_.watcher().report(
        context_.finding(Kind::unsupported, fmt::format("the emulator could not do this: {}", error.what()),
                         "That is a limit of the emulator, and says nothing against the program."));
  } catch (const ProgramStopped&) {  // NOLINT(bugprone-empty-catch): its finding has been reported
  }
  has_stopped_ = true;
  program.compose(Status{.stop = true, .printed = context_.device().take_output()});
  return false;
}

void Server::report_garbled_call() {
  context_.watcher().report(
      {.kind = Kind::crash,
       .message = "the host code broke the CUDA runtime's connection to the device",
       .advice = "It overwrote the runtime's memory, or wrote to a file descriptor not its own."});
}

void Server::answer_order(Bytes message, Channel& grader) {
  std::visit([&](const auto& order) { grader.compose(this->route(order)); }, Reader(message).next<Order>());
}

Nothing Server::serve(const call::ResetDevice&) {
  context_.clear_fault();
  context_.host_waits_for_all();
  allocations_.free_all_of(Allocations::Owner::program);
  context_.device().reset_heap(emulator::Heap{}.bytes);
  return {};
}

Nothing Server::serve(const call::Refuse& request) {
  constexpr std::size_t longest_name = 200;
  context_.refuse(with_feature(request.name.substr(0, longest_name)));
}

Nothing Server::serve(const order::Begin& order) {
  kernels_.report_failed_launches();
  allocations_.free_all_of(Allocations::Owner::grader);
  context_.restart(order.watch);
  return {};
}

Nothing Server::serve(const order::StartCounting&) {
  context_.watcher().start_counting();
  return {};
}

Nothing Server::serve(const order::ExpectInitialised& order) {
  context_.watcher().expect_initialised(order.output);
  return {};
}

Bytes Server::serve(const order::Read& order) {
  return context_.device().peek(order.buffer.address, order.buffer.bytes);
}

observers::Observation Server::serve(const order::Observe&) {
  kernels_.report_failed_launches();
  return context_.watcher().observation();
}

Backtrace Server::serve(const order::TraceHostCall& order) { return context_.backtrace_of(order.call); }

}  // namespace spanlab::runtime
