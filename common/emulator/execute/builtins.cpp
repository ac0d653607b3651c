// printf, assert, malloc and free, which PTX calls but does not define.
#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/printf.h>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

/// Until the host waits, what kernels print is kept up to the size of a GPU's own buffer.
constexpr std::size_t max_output_bytes = std::size_t{8} << 20;
constexpr int max_field_width = 4096;

/// One thread's view of memory.
class Reader {
 public:
  Reader(Machine& machine, const Warp& warp, unsigned lane) : machine_(machine), warp_(warp), lane_(lane) {}

  std::string string_at(Address address) {
    std::string text;
    while (const auto letter = static_cast<char>(byte(address + text.size()))) text += letter;
    return text;
  }

  /// The next of printf's arguments, each of which is aligned to its size.
  template <class T>
  T take(Address& arguments) {
    arguments = round_up<Address>(arguments, sizeof(T));
    std::array<std::byte, sizeof(T)> bytes{};
    for (std::byte& part : bytes) part = byte(arguments++);
    return std::bit_cast<T>(bytes);
  }

 private:
  std::byte byte(Address address) {
    const std::byte& found = byte_at(machine_, warp_, lane_, address);
    if (window_of(address) == Window::local) {
      machine_.notify(&Observer::on_print, warp_, lane_, static_cast<std::uint32_t>(&found - bytes_of(warp_.local)));
    }
    return found;
  }

  Machine& machine_;
  const Warp& warp_;
  unsigned lane_;
};

/// `field` runs from the % to the conversion's letter.
std::string format_field(std::string field, Reader& reader, Address& arguments) {
  for (std::size_t star = field.find('*'); star != std::string::npos; star = field.find('*')) {
    field.replace(star, 1, std::to_string(std::clamp(reader.take<int>(arguments), -max_field_width, max_field_width)));
  }
  const char letter = field.back();
  const bool is_long = field.find_first_of("lzjt") != std::string::npos;
  if (letter == 's') {
    const auto address = reader.take<Address>(arguments);
    return fmt::sprintf(field, address == 0 ? "(null)" : reader.string_at(address));
  }
  if (letter == 'p') return fmt::sprintf(field, std::bit_cast<const void*>(reader.take<Address>(arguments)));
  if (std::string_view("aAeEfFgG").find(letter) != std::string_view::npos) {
    return fmt::sprintf(field, reader.take<double>(arguments));
  }
  return is_long ? fmt::sprintf(field, reader.take<std::int64_t>(arguments))
                 : fmt::sprintf(field, reader.take<std::int32_t>(arguments));
}

/// Returns the number of arguments, as CUDA's printf does.
int print(std::string& output, const std::string& format, Reader& reader, Address arguments) {
  int count = 0;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end = format[at] == '%' ? format.find_first_of("%cdiouxXpaAeEfFgGs", at + 1) : std::string::npos;
    if (end == std::string::npos) {
      output += format[at];
      continue;
    }
    const std::string field = format.substr(at, end + 1 - at);
    at = end;
    if (field.back() == '%') {
      output += '%';
      continue;
    }
    try {
      output += format_field(field, reader, arguments);
      ++count;
    } catch (const fmt::format_error&) {
      output += field;
    }
  }
  return count;
}

void keep_output(Machine& machine, const Warp& warp, const std::string& text) {
  Output& output = machine.output;
  if (output.text.size() < max_output_bytes) {
    output.text += text;
  } else if (!std::exchange(output.was_cut, true)) {
    output.text += fmt::format("{}[spanlab: the kernels' output is cut here, at {} MiB]\n",
                               output.text.ends_with('\n') ? "" : "\n", max_output_bytes >> 20);
    machine.notify(&Observer::on_output_cut, warp, max_output_bytes);
  }
}

}  // namespace

bool call_builtin(Machine& machine, const Warp& warp, const Call& call) {
  const Registers registers = warp.registers(*warp.running.context);
  if (call.product) {
    multiply(*call.product, registers, call.arguments, call.results);
    return true;
  }
  const auto takes = [&](std::string_view name, std::size_t count) {
    const auto is_value = [](Slot slot) { return slot.bytes != 0; };
    return call.callee == name && call.arguments.size() == count && std::ranges::all_of(call.arguments, is_value) &&
           std::ranges::all_of(call.results, is_value);
  };
  constexpr std::size_t assert_arguments = 5;
  if (takes("__assertfail", assert_arguments)) {
    const unsigned lane = first_lane(warp.running.lanes);
    const std::string condition = Reader(machine, warp, lane).string_at(registers.get(call.arguments[0], lane));
    machine.abort(Abort::Cause::assertion, condition, warp, warp.running.lanes);
  }
  if (takes("malloc", 1) && call.results.size() == 1) {
    for (const unsigned lane : EachLane{warp.running.lanes}) {
      registers.set(call.results[0], lane, allocate_on_heap(machine, warp, registers.get(call.arguments[0], lane)));
    }
    return true;
  }
  if (takes("free", 1)) {
    for (const unsigned lane : EachLane{warp.running.lanes}) {
      free_on_heap(machine, warp, lane, registers.get(call.arguments[0], lane));
    }
    return true;
  }
  if (!takes("vprintf", 2)) return false;
  for (const unsigned lane : EachLane{warp.running.lanes}) {
    Reader reader(machine, warp, lane);
    const Address format = registers.get(call.arguments[0], lane);
    std::string text;
    const int count =
        format == 0 ? -1 : print(text, reader.string_at(format), reader, registers.get(call.arguments[1], lane));
    keep_output(machine, warp, text);
    if (!call.results.empty()) registers.set(call.results[0], lane, static_cast<std::uint32_t>(count));
  }
  return true;
}

}  // namespace spanlab::emulator
