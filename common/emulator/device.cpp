#include "emulator/device.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <deque>
#include <stdexcept>
#include <utility>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

constexpr std::size_t parameter_space_bytes = std::size_t{32} * 1024 + 16;

struct Module {
  explicit Module(GlobalMemory& memory) : symbols(memory) {}

  Symbols symbols;
  std::unique_ptr<Program> optimised;
  std::unique_ptr<Program> debug;  ///< null if the text was empty
};

/// Puts a launch's arguments where the kernel reads them, and does what depends on them alone.
void set_parameters(Program& program, const Function& kernel, const Allocation& parameters) {
  for (const ParameterRow& parameter : kernel.parameter_rows) {
    std::uint64_t value = 0;
    const std::size_t bytes = ptx::size_of(parameter.type);
    std::memcpy(&value, parameters.storage + parameter.offset, bytes);
    const std::size_t spare_bits = (sizeof value - bytes) * CHAR_BIT;
    if (ptx::is_signed(parameter.type)) {
      value = static_cast<std::uint64_t>(static_cast<std::int64_t>(value << spare_bits) >> spare_bits);
    }
    program.constants().fill(parameter.row, value);
  }
  for (const Computation& step : kernel.prologue) step.execute(step, program.constants().registers(), all_lanes);
}

}  // namespace

struct Device::State {
  std::vector<std::string> library_folders;
  GlobalMemory memory;
  Allocation* parameters = memory.allocate(parameter_space_bytes, Allocation::Kind::constant, {.name = "parameters"});
  Streams streams;
  std::deque<Module> modules;
  Plan plan;
  std::vector<Observer*> all_observers;
  std::uint64_t steps = 0;
  std::uint64_t launches = 0;
  std::string output;

  template <class Event>
  void notify(void (Observer::*event)(const Event&), const Event& what) const {
    for (Observer* observer : all_observers) (observer->*event)(what);
  }

  /// The end of a transfer, if the range is one that the host may use.
  [[nodiscard]] std::optional<TransferEnd> find(Address address, std::size_t bytes, BadRange::Action action,
                                                HostCall call) const {
    const Allocation* allocation = memory.near(address);
    // An input is filled by the grader, which makes no host call.
    const bool is_forbidden =
        allocation != nullptr && allocation->info.read_only && action == BadRange::Action::write && call != 0;
    if (allocation == nullptr || !allocation->holds(address, bytes) || is_forbidden) {
      notify(&Observer::on_bad_range, BadRange{action, address, bytes, allocation, call});
      return std::nullopt;
    }
    return TransferEnd{allocation, static_cast<std::uint32_t>(address - allocation->address)};
  }

  /// Checks both ends, tells the observers, and has `move` do the work on their storage.
  template <class Move>
  Outcome transfer(std::optional<Address> to, std::optional<Address> from, std::size_t bytes, Request request,
                   bool is_fill, Move move) {
    if (bytes == 0) return Outcome::ok;
    const auto source = from ? find(*from, bytes, BadRange::Action::read, request.call) : TransferEnd{};
    if (!source) return Outcome::invalid_range;
    const auto target = to ? find(*to, bytes, BadRange::Action::write, request.call) : TransferEnd{};
    if (!target) return Outcome::invalid_range;
    const Operation operation = streams.enqueue(request);
    notify(&Observer::on_transfer, Transfer{operation, *target, *source, static_cast<std::uint32_t>(bytes), is_fill});
    const auto storage = [](TransferEnd end) {
      return end.allocation == nullptr ? nullptr : end.allocation->storage + end.offset;
    };
    move(storage(*target), storage(*source));
    return Outcome::ok;
  }

  Outcome run(Program* program, const Launch& launch, const Operation& operation, std::span<Observer* const> observers,
              std::string& printed) {
    std::string lacking;
    try {
      const Kernel* kernel = program != nullptr ? program->kernel(launch.kernel) : nullptr;
      if (kernel == nullptr) throw Unsupported("the kernel `" + ptx::demangle(launch.kernel) + "`, which has no PTX");
      if (kernel->root->function->declaration->uses_clusters) throw Unsupported("thread block clusters");
      Grid grid{launch, operation, *program, *kernel, memory, kernel->shared};
      grid.shared[shared_address::dynamic_variable].bytes = static_cast<std::uint32_t>(launch.dynamic_shared_bytes);
      set_parameters(*program, *kernel->root->function, *parameters);
      return run(Machine{grid, memory, observers, printed, steps});
    } catch (const ptx::SyntaxError& error) {
      lacking = std::string("PTX that it cannot read (") + error.what() + ")";
    } catch (const Unsupported& error) {
      lacking = error.what();
    }
    for (Observer* observer : observers) {
      observer->on_abort({.cause = Abort::Cause::unsupported, .detail = lacking, .call = launch.request.call});
    }
    return Outcome::unsupported;
  }

  Outcome rehearse(const Launch& launch, const Operation& operation) {
    std::string unheard;
    const std::uint64_t steps_before = steps;
    memory.begin_journal();
    const Outcome outcome =
        run(modules.at(launch.module).optimised.get(), launch, operation, plan.optimised_observers, unheard);
    memory.roll_back();
    steps = steps_before;
    return outcome;
  }

  /// Checks a launch, and puts its arguments in place.
  Operation prepare(const Launch& launch) {
    if (launch.block.count() == 0 || launch.block.count() > h100::max_threads_per_block ||
        launch.dynamic_shared_bytes > h100::shared_bytes_per_multiprocessor ||
        launch.arguments.size() > parameter_space_bytes) {
      throw std::invalid_argument("a launch is outside the device's limits");
    }
    ++launches;
    std::ranges::copy(launch.arguments, parameters->storage);
    return streams.enqueue(launch);
  }

  Outcome run(Machine machine) {
    Outcome outcome = Outcome::ok;
    machine.notify(&Observer::on_launch_begin, machine.grid);
    try {
      run_grid(machine, mix(mix(0, plan.seed), launches), plan.step_limit);
    } catch (const Halt& halt) {
      outcome = halt.outcome;
    }
    machine.notify(&Observer::on_launch_end, machine.grid);
    steps = machine.steps;
    return outcome;
  }
};

Device::Device(std::vector<std::string> library_folders) : state_(std::make_unique<State>()) {
  state_->library_folders = std::move(library_folders);
}

Device::~Device() = default;

void Device::follow(Plan plan) {
  state_->all_observers = plan.optimised_observers;
  for (Observer* observer : plan.debug_observers) {
    if (std::ranges::count(state_->all_observers, observer) == 0) state_->all_observers.push_back(observer);
  }
  state_->plan = std::move(plan);
  state_->steps = state_->launches = 0;
}

ModuleId Device::load(ModuleText text) {
  Module& module = state_->modules.emplace_back(state_->memory);
  const auto build = [&](std::string& ptx, Program::Build kind) {
    return std::make_unique<Program>(std::move(ptx), kind, module.symbols, state_->library_folders,
                                     state_->parameters->address);
  };
  try {
    module.optimised = build(text.optimised, Program::Build::optimised);
    if (!text.debug.empty()) module.debug = build(text.debug, Program::Build::debug);
  } catch (...) {
    state_->modules.pop_back();
    throw;
  }
  return static_cast<ModuleId>(state_->modules.size() - 1);
}

std::optional<KernelInfo> Device::kernel(ModuleId module, const std::string& name) {
  const Kernel* kernel = state_->modules.at(module).optimised->kernel(name);
  return kernel != nullptr ? std::optional(kernel->info) : std::nullopt;
}

std::optional<Extent> Device::symbol(ModuleId module, const std::string& name) {
  const Allocation* variable = state_->modules.at(module).optimised->variable(name);
  return variable != nullptr ? std::optional(Extent{variable->address, variable->bytes}) : std::nullopt;
}

void Device::share_symbol(ModuleId module, const std::string& name, std::byte* host_storage) {
  Allocation* variable = state_->modules.at(module).optimised->variable(name);
  if (variable == nullptr) return;
  std::memmove(host_storage, variable->storage, variable->bytes);
  variable->storage = variable->info.host_storage = host_storage;
}

std::optional<Address> Device::allocate(std::size_t bytes, AllocationInfo info) {
  const Allocation* allocation = state_->memory.allocate(bytes, Allocation::Kind::dynamic, std::move(info));
  if (allocation == nullptr) return std::nullopt;
  state_->notify(&Observer::on_allocate, *allocation);
  return allocation->address;
}

Outcome Device::free(Address address, HostCall call) {
  Allocation* allocation = state_->memory.near(address);
  if (allocation == nullptr || !allocation->is_live() || allocation->address != address ||
      allocation->kind != Allocation::Kind::dynamic) {
    state_->notify(&Observer::on_bad_range, BadRange{BadRange::Action::free, address, 0, allocation, call});
    return Outcome::invalid_range;
  }
  state_->notify(&Observer::on_free, *allocation);
  state_->memory.free(*allocation, call);
  return Outcome::ok;
}

std::optional<Extent> Device::allocation_at(Address address) const {
  const Allocation* allocation = state_->memory.near(address);
  if (allocation == nullptr || !allocation->holds(address, allocation->bytes == 0 ? 0 : 1)) return std::nullopt;
  return Extent{allocation->address, allocation->bytes};
}

Outcome Device::copy_in(Address to, std::span<const std::byte> from, Request request) {
  return state_->transfer(to, std::nullopt, from.size(), request, false,
                          [&](std::byte* target, const std::byte*) { std::memmove(target, from.data(), from.size()); });
}

Outcome Device::copy_out(std::span<std::byte> to, Address from, Request request) {
  return state_->transfer(std::nullopt, from, to.size(), request, false,
                          [&](std::byte*, const std::byte* source) { std::memmove(to.data(), source, to.size()); });
}

Outcome Device::copy(Address to, Address from, std::size_t bytes, Request request) {
  return state_->transfer(to, from, bytes, request, false,
                          [&](std::byte* target, const std::byte* source) { std::memmove(target, source, bytes); });
}

Outcome Device::fill(Address to, std::byte value, std::size_t bytes, Request request) {
  return state_->transfer(to, std::nullopt, bytes, request, true,
                          [&](std::byte* target, const std::byte*) { std::fill_n(target, bytes, value); });
}

Outcome Device::launch(const Launch& launch) {
  State& state = *state_;
  const Module& module = state.modules.at(launch.module);
  const Operation operation = state.prepare(launch);
  const Plan& plan = state.plan;
  if (!plan.run_debug)
    return state.run(module.optimised.get(), launch, operation, plan.optimised_observers, state.output);

  const Outcome rehearsal = plan.run_optimised ? state.rehearse(launch, operation) : Outcome::ok;
  const Outcome outcome = state.run(module.debug.get(), launch, operation, plan.debug_observers, state.output);
  return outcome != Outcome::ok ? outcome : rehearsal;
}

Outcome Device::rehearse(const Launch& launch) { return state_->rehearse(launch, state_->prepare(launch)); }

std::string Device::take_output() { return std::exchange(state_->output, {}); }

std::span<std::byte> Device::peek(Address address, std::size_t bytes) {
  const Allocation* allocation = state_->memory.near(address);
  if (allocation == nullptr || !allocation->holds(address, bytes)) return {};
  return {allocation->storage + (address - allocation->address), bytes};
}

StreamId Device::create_stream(bool blocking) { return state_->streams.create(blocking); }
Device::Mark Device::mark(StreamId stream) { return state_->streams.mark(stream); }
void Device::stream_waits(StreamId stream, Mark mark) { state_->streams.stream_waits(stream, mark); }
void Device::host_waits(Mark mark) { state_->streams.host_waits(mark); }
void Device::host_waits_for_all() { state_->streams.host_waits_for_all(); }
bool Device::host_has_waited_for(std::uint32_t serial, StreamId stream) const {
  return state_->streams.host_has_waited_for(serial, stream);
}

}  // namespace spanlab::emulator
