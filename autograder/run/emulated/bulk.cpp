#include "run/emulated/bulk.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <vector>

#include "course/sizes.hpp"

namespace spanlab::emulated {
namespace {

/// The instances that are made grow until they pass one of these, so each takes milliseconds.
constexpr double most_sample_bytes = 160 << 10;
constexpr double most_sample_operations = 1 << 21;
constexpr std::uint64_t first_sample_side = 16;
constexpr std::uint64_t last_sample_side = 1 << 18;

std::uint64_t whole(double figure) { return static_cast<std::uint64_t>(std::clamp(std::round(figure), 0.0, 0x1p62)); }

/// An instance without its data.
struct Figures {
  grading::Outline outline;
  std::vector<std::size_t> element_bytes;

  Figures(const grading::Grading& grading, const grading::Spec& spec) {
    const grading::Instance instance = grading.make(spec);
    outline = outline_of(instance);
    for (grading::Outline::Buffer& buffer : outline.buffers) buffer.bytes.clear();
    for (const grading::Buffer& buffer : instance.buffers) element_bytes.push_back(buffer.element_bytes);
  }

  /// Lists every number. The operations and the buffers' sizes come first.
  std::vector<std::uint64_t*> all() {
    std::vector<std::uint64_t*> numbers{&outline.floor_operations};
    for (grading::Outline::Buffer& buffer : outline.buffers) numbers.push_back(&buffer.size);
    numbers.insert(numbers.end(), {&outline.floor_read, &outline.floor_written});
    for (std::uint64_t& scalar : outline.scalars) numbers.push_back(&scalar);
    for (auto& [name, value] : outline.variables) numbers.push_back(&value);
    return numbers;
  }

  [[nodiscard]] double bytes() const {
    double sum = 0;
    for (const grading::Outline::Buffer& buffer : outline.buffers) sum += static_cast<double>(buffer.size);
    return sum;
  }

  /// Returns those of the buffer that has the most.
  [[nodiscard]] double elements() const {
    std::uint64_t most = 0;
    for (std::size_t i = 0; i < element_bytes.size(); ++i)
      most = std::max(most, outline.buffers[i].size / element_bytes[i]);
    return static_cast<double>(most);
  }
};

/// Returns the power by which a figure grew when sizes doubled. It must be plain, since a random input has noise.
double power_between(double smaller, double larger) {
  constexpr double least_telling = 256;
  constexpr double slack = 0.15;
  if (smaller < least_telling) return 1;
  const double power = std::log2(larger / smaller);
  return power > 1 && std::abs(power - std::round(power)) < slack ? std::round(power) : 1;
}

/// The figures at a spec's own size.
struct Extended {
  Figures figures;
  double fixed_elements = 0;  ///< those of the smallest instance that was made
  bool is_superlinear = false;
};

/// Returns n, and then the parameters if they are wanted.
std::vector<std::uint64_t*> numbers_of(grading::Spec& spec, bool with_parameters) {
  std::vector<std::uint64_t*> numbers{&spec.n};
  for (auto& [name, value] : spec.parameters) {
    if (with_parameters) numbers.push_back(&value);
  }
  return numbers;
}

/// `top` was made for `sample`, whose `cut` numbers are all at one side. This makes every mix of that side and its
/// half, and interpolates along one number after another, out to its `real` value.
Extended extend_figures(const grading::Grading& grading, grading::Spec& sample, const std::vector<std::uint64_t*>& cut,
                        const std::vector<double>& real, const Figures& top) {
  const std::uint64_t side = *cut.front();
  Extended extended{top};
  const std::vector<std::uint64_t*> figures = extended.figures.all();
  const std::size_t corners = std::size_t{1} << cut.size();
  std::vector<std::vector<double>> by_figure(figures.size());
  for (std::size_t corner = 0; corner < corners; ++corner) {
    for (std::size_t axis = 0; axis < cut.size(); ++axis) *cut[axis] = (corner >> axis) % 2 == 1 ? side : side / 2;
    Figures made = corner + 1 == corners ? top : Figures(grading, sample);
    const std::vector<std::uint64_t*> numbers = made.all();
    if (numbers.size() != figures.size()) throw std::invalid_argument("its buffers change with its size");
    for (std::size_t i = 0; i < numbers.size(); ++i) by_figure[i].push_back(static_cast<double>(*numbers[i]));
  }
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const std::vector<double>& made = by_figure[i];
    extended.is_superlinear |= i <= top.outline.buffers.size() && power_between(made.front(), made.back()) > 1;
    std::vector<double> values = made;
    for (std::size_t axis = cut.size(); axis-- > 0;) {
      const std::size_t half = std::size_t{1} << axis;
      const double power = power_between(made[corners - 1 - half], made.back());
      const double distance =
          (std::pow(2 * real[axis] / static_cast<double>(side), power) - 1) / (std::exp2(power) - 1);
      for (std::size_t low = 0; low < half; ++low) values[low] += distance * (values[low + half] - values[low]);
    }
    *figures[i] = whole(values.front());
  }
  return extended;
}

Extended figures_at(const grading::Grading& grading, const grading::Spec& spec, bool cuts_parameters) {
  std::optional<Figures> smallest;
  for (std::uint64_t side = first_sample_side;; side *= 2) {
    grading::Spec sample = spec;
    std::vector<std::uint64_t*> cut = numbers_of(sample, cuts_parameters);
    std::erase_if(cut, [&](const std::uint64_t* number) { return *number <= side; });
    std::vector<double> real;
    real.reserve(cut.size());
    for (std::uint64_t* number : cut) real.push_back(static_cast<double>(std::exchange(*number, side)));
    try {
      const Figures top(grading, sample);
      if (!smallest) smallest = top;
      const bool is_enough = top.bytes() - smallest->bytes() > most_sample_bytes || side == last_sample_side ||
                             static_cast<double>(top.outline.floor_operations) > most_sample_operations;
      if (!cut.empty() && !is_enough) continue;
      Extended extended = cut.empty() ? Extended{top} : extend_figures(grading, sample, cut, real, top);
      extended.fixed_elements = smallest->elements();
      return extended;
    } catch (const std::invalid_argument&) {
      // A grading may refuse small numbers, such as blocks of 16 threads.
      if (cut.empty() || side == last_sample_side) throw;
    }
  }
}

}  // namespace

Bulk bulk_of(const grading::Grading& grading, const grading::Spec& spec) {
  // The emulator takes about as long for so many operations as for an element of a scan.
  constexpr double operations_an_element = 64;
  // Up to this many elements for each of n, as with an array of offsets beside the data, n itself is the weight.
  constexpr double few = 4;
  const auto [figures, fixed_elements, is_superlinear] = figures_at(grading, spec, true);
  auto operations = static_cast<double>(figures.outline.floor_operations);
  // Matrices that come with neither dimensions nor operations are taken for the costliest usual problem, a product.
  if (is_superlinear && operations == 0 && spec.dimensions.empty()) operations = 2 * std::pow(figures.elements(), 1.5);
  const double cost = std::max(figures.elements() - fixed_elements, operations / operations_an_element);
  return {figures.outline, whole(figures.bytes()), cost > few * static_cast<double>(spec.n) ? whole(cost) : spec.n};
}

bool outgrows_n(const grading::Grading& grading, grading::Spec spec) {
  for (const std::string& name : spec.dimensions) spec.parameters.erase(name);
  spec.n = 2 * last_sample_side;
  return figures_at(grading, spec, false).is_superlinear;
}

bool weighs_at_most(std::uint64_t weight, const grading::Grading& grading, const grading::Spec& spec) {
  return spec.n <= weight && bulk_of(grading, spec).weight <= weight;
}

grading::Spec shrunk_to(std::uint64_t weight, const grading::Grading& grading, grading::Spec spec) {
  while (course::longest_side_of(spec) > 1 && !weighs_at_most(weight, grading, spec)) spec = course::halved(spec);
  return spec;
}

}  // namespace spanlab::emulated
