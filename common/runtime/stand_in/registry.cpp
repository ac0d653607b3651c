#include "runtime/stand_in/registry.hpp"

#include <map>
#include <optional>

#include "runtime/stand_in/memory.hpp"
#include "runtime/toolkit/toolkit.hpp"

namespace spanlab::runtime {
namespace {

struct Kernel {
  call::FindKernel name;
  std::optional<call::FindKernel::Answer> found;
};

struct Registry {
  std::mutex mutex;
  std::uint32_t modules = 0;
  std::map<const void*, Kernel> kernels;
  std::map<const void*, call::FindSymbol> symbols;
};

/// Never destroyed, since static destructors call CUDA too.
Registry& registry() {
  static auto* const shared = new Registry;
  return *shared;
}

/// A module's handle is its number. The fat binary that comes with it is never read.
std::uint32_t module_of(void** handle) { return static_cast<std::uint32_t>(number_of(static_cast<void*>(handle))) - 1; }

}  // namespace

cudaError_t find_kernel(const void* host_function, const call::FindKernel::Answer*& kernel) {
  const std::scoped_lock lock(registry().mutex);
  const auto entry = registry().kernels.find(host_function);
  if (entry == registry().kernels.end()) {
    return remember(toolkit_version() >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction);
  }
  auto& [name, found] = entry->second;
  if (!found) {
    call::FindKernel::Answer answer;
    if (const cudaError_t error = ask(name, answer)) return error;
    found = std::move(answer);
  }
  kernel = &*found;
  return cudaSuccess;
}

cudaError_t find_symbol(const void* host_variable, Placement& placement) {
  const std::scoped_lock lock(registry().mutex);
  const auto entry = registry().symbols.find(host_variable);
  return ask(entry != registry().symbols.end() ? entry->second : call::FindSymbol{}, placement);
}

}  // namespace spanlab::runtime

using namespace spanlab::runtime;

extern "C" {

void** __cudaRegisterFatBinary(void*) {
  const std::scoped_lock lock(registry().mutex);
  return reinterpret_cast<void**>(std::uintptr_t{++registry().modules});
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void**) {}

char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** module, const char* host_function, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  const std::scoped_lock lock(registry().mutex);
  // Files that instantiate the same template share its host function, and any of their copies will do.
  registry().kernels.try_emplace(host_function, Kernel{{module_of(module), name}});
}

void __cudaRegisterVar(void** module, char* host_variable, char*, const char* name, int, size_t, int, int) {
  const std::scoped_lock lock(registry().mutex);
  registry().symbols.try_emplace(host_variable, call::FindSymbol{module_of(module), name});
}

void __cudaRegisterManagedVar(void** module, void** host_pointer, char*, const char* name, int, size_t, int, int) {
  const call::FindSymbol symbol{module_of(module), name, true};
  Placement placement;
  if (ask(symbol, placement) != cudaSuccess) spanlab_refuse("a __managed__ variable that has no storage");
  map_shared(placement);
  *host_pointer = reinterpret_cast<void*>(placement.address);
  const std::scoped_lock lock(registry().mutex);
  registry().symbols.try_emplace(*host_pointer, symbol);
}

}  // extern "C"

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  Placement placement;
  if (const cudaError_t error = find_symbol(symbol, placement)) return error;
  return give(pointer, reinterpret_cast<void*>(placement.address));
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  Placement placement;
  if (const cudaError_t error = find_symbol(symbol, placement)) return error;
  return give(bytes, placement.bytes);
}
