/// @file
/// Who owns each allocation, and of what kind it is. The device knows only their bytes.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "runtime/server/context.hpp"
#include "runtime/server/shared_pages.hpp"
#include "runtime/server/streams.hpp"

namespace spanlab::runtime {

class Allocations {
 public:
  Allocations(Context& context, Streams& streams, std::size_t capacity)
      : context_(context), streams_(streams), capacity_(capacity) {}

  Placement serve(const call::Allocate& request);
  Placement serve(const call::Free& request);
  Memory serve(const call::ClassifyPointer& request);
  Nothing serve(const call::RegisterHostMemory& request);
  std::size_t serve(const call::SizeHeap& request);
  call::DescribeMemory::Answer serve(const call::DescribeMemory& request) const;

  Address serve(const order::Place& order);
  [[nodiscard]] order::DescribeAddress::Answer serve(const order::DescribeAddress& order) const;

  /// Moves a `__managed__` variable into shared pages, unless it is there already.
  Placement share_symbol(emulator::ModuleId module, const std::string& name, emulator::Extent extent);

  /// Any address in the device's range that is not managed or pinned is `device`, valid or not.
  [[nodiscard]] Memory memory_at(Address address) const;
  /// Whether cudaHostRegister has been given it.
  [[nodiscard]] bool is_registered(Address address) const;

  /// Fills in a launch's `arguments` and `reach`.
  void describe_arguments(Bytes arguments, TracedStep& launch) const;
  /// In a dry run, part of an input whose contents were given. Empty for any other range.
  [[nodiscard]] Bytes known_contents(Address address, std::size_t bytes) const;
  [[nodiscard]] bool is_input(Address address) const;

  enum class Owner : std::uint8_t { program, grader, module };
  void free_all_of(Owner owner);

 private:
  struct Allocation {
    std::size_t bytes = 0;
    Memory memory = Memory::device;
    Owner owner = Owner::program;
    std::string name;
    std::unique_ptr<SharedPages> pages;
    bool is_input = false;
    std::vector<std::byte> contents;  ///< see known_contents()
  };
  using Table = std::map<Address, Allocation>;

  /// Whether it is only a range of addresses, of which the device knows nothing.
  [[nodiscard]] bool is_virtual(Memory memory) const { return !context_.has_memory() && memory == Memory::device; }
  void check_room(std::size_t bytes);
  void check_may_free(const Allocation& allocation, const call::Free& request);
  std::unique_ptr<SharedPages> share(std::size_t bytes);
  Placement add(Allocation allocation, const emulator::AllocationInfo& info);
  Placement remove(Table::iterator entry, emulator::HostCall call);

  Context& context_;
  Streams& streams_;
  std::size_t capacity_;
  std::size_t used_ = 0;
  /// The device starts at the other end.
  Address lowest_virtual_ = emulator::device_memory_end;
  Table live_;
  std::map<Address, std::size_t> freed_shared_;
  std::map<Address, std::size_t> registered_;
  std::set<Address> freed_by_reset_;
};

}  // namespace spanlab::runtime
