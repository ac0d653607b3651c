#include "run/gpu/fresh_inputs.hpp"

#include <algorithm>

#include <spanlab/grading/values.hpp>

#include "run/emulated/bulk.hpp"

namespace spanlab::gpu {
namespace {

/// Seeds and kinds are tried at this weight, since an input of the real size takes seconds to make.
constexpr std::uint64_t small_size = 1 << 16;
constexpr std::uint64_t seeds_tried = 4;

bool have_one_layout(const grading::Instance& one, const grading::Instance& other) {
  const auto length = [](const grading::Buffer& buffer) { return buffer.bytes.size(); };
  return one.scalars == other.scalars && std::ranges::equal(one.buffers, other.buffers, {}, length, length);
}

bool can_replace(const Input& fresh, const Input& timed) {
  if (!have_one_layout(fresh.instance, timed.instance)) return false;
  if (timed.instance.compare == nullptr) return fresh.output_digest != timed.output_digest;
  // The right answer is not known, so other inputs must do.
  const auto bytes = &grading::Buffer::bytes;
  return !std::ranges::equal(fresh.instance.buffers, timed.instance.buffers, {}, bytes, bytes);
}

std::vector<grading::Spec> specs_to_replace(const grading::Grading& grading, const grading::Spec& timed,
                                            std::vector<std::string> kinds) {
  const grading::Spec shrunk = emulated::shrunk_to(small_size, grading, timed);
  const auto small = [&](grading::Spec spec) {
    spec.n = shrunk.n;
    spec.parameters = shrunk.parameters;
    return make_input(grading, spec);
  };
  const Input original = small(timed);
  std::erase(kinds, timed.input);
  kinds.insert(kinds.begin(), timed.input);
  std::vector<grading::Spec> specs;
  for (const std::string& kind : kinds) {
    for (std::uint64_t i = 0; i < seeds_tried; ++i) {
      grading::Spec spec = timed;
      spec.input = kind;
      spec.seed = grading::random_bits(timed.seed, ~i);  // no element of the input uses these indices
      if (can_replace(small(spec), original)) specs.push_back(spec);
    }
    if (!specs.empty()) break;
  }
  return specs;
}

}  // namespace

FreshInputs::FreshInputs(const grading::Grading& grading, const grading::Spec& spec, const Input& timed,
                         const std::vector<std::string>& kinds)
    : grading_(grading), timed_(timed), timed_kind_(spec.input), specs_(specs_to_replace(grading, spec, kinds)) {
  if (!specs_.empty()) making_ = std::async(std::launch::async, make_input, std::cref(grading), specs_.front());
}

void FreshInputs::wait() const {
  if (making_.valid()) making_.wait();
}

const FreshInputs::Fresh* FreshInputs::get(std::size_t number) {
  if (number >= specs_.size()) return nullptr;
  if (making_.valid()) made_.input = making_.get();
  if (number != number_) {
    made_ = {};  // frees the old input first, since each may take gibibytes
    made_.input = make_input(grading_, specs_[number]);
    number_ = number;
  }
  made_.takes_as_long = specs_[number].input == timed_kind_;
  return can_replace(made_.input, timed_) ? &made_ : nullptr;
}

}  // namespace spanlab::gpu
