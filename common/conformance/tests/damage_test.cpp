// Damaged PTX is refused, or runs to some outcome. It never takes the emulator down.
#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "conformance/kernel.hpp"
#include "emulator/device.hpp"
#include "observers/watcher.hpp"
#include "ptx/tests/samples.hpp"

namespace spanlab::conformance {
namespace {

using emulator::Outcome;

constexpr std::uint64_t few_steps = 20'000;
constexpr std::size_t buffer_bytes = 8192;
constexpr std::uint32_t threads = 64;

/// Every parameter that can be a pointer gets a buffer.
std::vector<std::byte> arguments_for(const emulator::KernelInfo& kernel, emulator::Device& device) {
  std::vector<std::byte> arguments;
  for (const auto [offset, bytes] : kernel.parameters) {
    arguments.resize(std::size_t{offset} + bytes);
    if (bytes != sizeof(emulator::Address)) continue;
    const emulator::Address address = device.allocate(buffer_bytes, {}).value();
    device.fill(address, std::byte{1}, buffer_bytes, {});
    std::memcpy(&arguments[offset], &address, bytes);
  }
  return arguments;
}

/// Launches every kernel of a text, in both builds and with every observer.
void run_all(const std::string& text, std::set<Outcome>& outcomes) {
  emulator::Device device({});
  const observers::Watcher watcher(device, {.hazards = true, .counts = true, .step_limit = few_steps});
  const emulator::ModuleId module = device.load({text, text});
  for (const ptx::Function& function : ptx::parse_module(text).functions) {
    if (const std::optional<emulator::KernelInfo> kernel = device.kernel(module, function.name)) {
      outcomes.insert(
          device.launch({module, function.name, {2}, {threads}, dynamic_shared_bytes, arguments_for(*kernel, device)}));
    }
  }
}

void expect_survival(const std::vector<std::string>& texts) {
  std::set<Outcome> outcomes;
  EXPECT_TRUE(ptx::samples::survives_damage(texts, [&](const std::string& text) {
    try {
      run_all(text, outcomes);
    } catch (const ptx::SyntaxError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("line ")) << error.what();
    }
  }));
  EXPECT_TRUE(outcomes.contains(Outcome::ok));
  EXPECT_TRUE(outcomes.contains(Outcome::illegal_address));
}

TEST(DamagedPtx, FromTheCompilerNeverCrashesTheEmulator) {
  expect_survival({ptx::samples::optimised(), ptx::samples::debug()});
}

TEST(DamagedPtx, OfAnyFormNeverCrashesTheEmulator) {
  std::vector<std::string> texts;
  for (const Family& family : families()) {
    // Each family gets a like share, however many forms it has.
    constexpr std::size_t share = 512;
    const std::vector<Form> forms = forms_of(family, 1);
    for (std::size_t i = 0; i < share; ++i) texts.push_back(module_text({&forms[i * forms.size() / share], 1}));
  }
  expect_survival(texts);
}

}  // namespace
}  // namespace spanlab::conformance
