// The emulator computes what a GPU was recorded to compute. SPANLAB_RECORDINGS may name another folder of recordings.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

#include "conformance/operands.hpp"
#include "conformance/recording.hpp"
#include "emulator/compute/reals.hpp"
#include "emulator/device.hpp"
#include "observers/watcher.hpp"

namespace spanlab::conformance {

void PrintTo(const Family& family, std::ostream* stream) { *stream << family.name; }

namespace {

constexpr std::uint64_t step_limit = 100'000'000;
constexpr unsigned mismatches_shown = 4;

/// The emulator, with one family's kernels loaded.
class EmulatedRunner {
 public:
  EmulatedRunner(std::span<const Form> forms, bool hazards)
      : device_({}), watch_{.hazards = hazards, .counts = !hazards, .step_limit = step_limit} {
    const std::string text = module_text(forms);
    module_ = device_.load({text, text});
  }

  /// Nothing unless the launch ends well. Every form is a correct program, so no check may accuse it.
  std::vector<Results> run(const Form& form, std::size_t index, const std::vector<Sources>& sources) {
    observers::Watcher watcher(device_, watch_);
    std::vector<Results> results(form.cases());
    const std::array addresses{upload(std::as_bytes(std::span(sources))), upload(std::as_bytes(std::span(results))),
                               upload(std::vector<std::byte>(form.cases() * cell_bytes))};
    const std::span arguments = std::as_bytes(std::span(addresses));
    const emulator::Outcome outcome = device_.launch({module_,
                                                      kernel_name(index),
                                                      form.grid,
                                                      form.block,
                                                      dynamic_shared_bytes,
                                                      {arguments.begin(), arguments.end()},
                                                      {},
                                                      false,
                                                      form.cooperative});
    device_.copy_out(std::as_writable_bytes(std::span(results)), addresses[1], {});
    for (const emulator::Address address : addresses) device_.free(address, 0);
    for (const observers::Finding& finding : watcher.observation().findings) {
      EXPECT_NE(finding.severity, observers::Severity::error) << form.name << ": " << finding.message;
    }
    EXPECT_EQ(outcome, emulator::Outcome::ok) << form.name;
    return outcome == emulator::Outcome::ok ? results : std::vector<Results>();
  }

 private:
  emulator::Address upload(std::span<const std::byte> bytes) {
    const emulator::Address address = device_.allocate(bytes.size(), {}).value();
    device_.copy_in(address, bytes, {});
    return address;
  }

  emulator::Device device_;
  observers::Watch watch_;
  emulator::ModuleId module_ = 0;
};

bool is_close(std::uint64_t emulated_bits, std::uint64_t recorded_bits, ptx::Type type, Tolerance tolerance) {
  const double emulated = emulator::compute::real_value(emulated_bits, type);
  const double recorded = emulator::compute::real_value(recorded_bits, type);
  if (!std::isfinite(emulated) || !std::isfinite(recorded)) {
    return emulated == recorded || (std::isnan(emulated) && std::isnan(recorded));
  }
  return std::abs(emulated - recorded) <= tolerance.absolute + tolerance.relative * std::abs(emulated);
}

bool agree(const Form& form, const Results& emulated, const Results& recorded) {
  if (emulated == recorded) return true;
  if (form.tolerance.relative == 0) return false;
  const ptx::Type type = form.results[0].type;
  const bool is_packed = emulator::compute::element_of(type) != type;
  return is_close(emulated[0], recorded[0], type, form.tolerance) &&
         (!is_packed || is_close(emulated[0] >> 16, recorded[0] >> 16, type, form.tolerance));
}

std::string in_hexadecimal(std::span<const std::uint64_t> words, std::span<const Value> values) {
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) text += fmt::format(" {:0{}x}", words[i], 2 * values[i].bytes());
  return text;
}

/// The first few cases that differ, a line each; empty if none does.
std::string differences(const Form& form, std::span<const Sources> sources, std::span<const Results> emulated,
                        std::span<const Results> recorded) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t i = 0; i < emulated.size(); ++i) {
    if (agree(form, emulated[i], recorded[i]) || ++count > mismatches_shown) continue;
    text += fmt::format("  thread {} with{}: the emulator gives{}, the GPU{}\n", i,
                        in_hexadecimal(sources[i], form.sources), in_hexadecimal(emulated[i], form.results),
                        in_hexadecimal(recorded[i], form.results));
  }
  return count == 0 ? "" : fmt::format("{}: {} of {} cases differ\n{}", form.name, count, emulated.size(), text);
}

Recording recording_of(const Family& family) {
  const char* other_folder = std::getenv("SPANLAB_RECORDINGS");
  return Recording::read(other_folder != nullptr ? other_folder : SPANLAB_RECORDINGS, family);
}

void expect_agreement(const Family& family, bool hazards) {
  const Recording recording = recording_of(family);
  const std::vector<Form> forms = forms_of(family, recording.depth());
  EmulatedRunner emulator(forms, hazards);
  for (std::size_t index = 0; index < forms.size(); ++index) {
    const Form& form = forms[index];
    const std::vector<Results> recorded = recording.results_of(form);
    if (recorded.empty()) {
      ADD_FAILURE() << form.name << " is new or has changed: build the target `record` on a machine with a GPU";
      continue;
    }
    const std::vector<Sources> sources = operands_of(form);
    const std::string report = differences(form, sources, emulator.run(form, index, sources), recorded);
    if (!report.empty()) ADD_FAILURE() << report;
  }
}

class Emulator : public testing::TestWithParam<Family> {};

TEST_P(Emulator, AgreesWithTheGpu) { expect_agreement(GetParam(), false); }

TEST_P(Emulator, AgreesWithTheGpuWhenLookingForHazards) { expect_agreement(GetParam(), true); }

INSTANTIATE_TEST_SUITE_P(Conformance, Emulator, testing::ValuesIn(families().begin(), families().end()),
                         testing::PrintToStringParamName());

TEST(Comparison, NamesTheFormAndTheOperandsOfOneWrongBit) {
  const Form form{.name = "add.u16", .results = {{ptx::Type::u16}}, .sources = {{ptx::Type::u16}, {ptx::Type::u16}}};
  const std::vector<Sources> sources{{1, 1}, {2, 0xa}};
  EXPECT_EQ(differences(form, sources, std::vector<Results>{{2}, {0xd}}, std::vector<Results>{{2}, {0xc}}),
            "add.u16: 1 of 2 cases differ\n  thread 1 with 0002 000a: the emulator gives 000d, the GPU 000c\n");
}

TEST(Comparison, AllowsAnApproximationItsBoundAndNoMore) {
  constexpr std::uint64_t one = 0x3f800000;
  constexpr std::uint64_t infinity = 0x7f800000;
  const Form form{.results = {{ptx::Type::f32}}, .tolerance = {.relative = 0x1p-22}};
  EXPECT_TRUE(agree(form, {one}, {one + 2}));
  EXPECT_FALSE(agree(form, {one}, {one + 3}));
  EXPECT_FALSE(agree(form, {infinity}, {one}));
}

}  // namespace
}  // namespace spanlab::conformance
