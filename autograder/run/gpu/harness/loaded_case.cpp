#include "loaded_case.hpp"

#include <algorithm>

#include "timing/digest.hpp"

namespace spanlab::gpu {
namespace {

void* allocate_from(void* scratch, std::size_t count, std::size_t element_bytes) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes)) throw timing::CudaError(cudaErrorMemoryAllocation);
  return static_cast<timing::Scratch*>(scratch)->allocate(bytes);
}

}  // namespace

LoadedCase::LoadedCase(const Layout& layout) : layout_(layout), op_(layout.op.str()) {
  for (std::size_t i = 0; i < layout.buffer_count; ++i) buffers_.emplace_back(layout.buffers.at(i).bytes);
}

void LoadedCase::seal() {
  sealed_digests_.assign(buffers_.size(), 0);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!layout_.buffers[i].is_output) sealed_digests_[i] = buffers_[i].digest();
  }
}

std::optional<std::size_t> LoadedCase::changed_input() const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!layout_.buffers[i].is_output && buffers_[i].digest() != sealed_digests_.at(i)) return i;
  }
  return std::nullopt;
}

std::uint64_t LoadedCase::output_digest() const {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (layout_.buffers[i].is_output) total = timing::add_digest(total, buffers_[i].digest(), i);
  }
  return total;
}

void LoadedCase::reset() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (layout_.buffers[i].is_output) buffers_[i].poison();
  }
  scratch_.rewind();
}

void LoadedCase::call(Callee callee) {
  Workspace workspace(allocate_from, &scratch_);
  Call arguments{.op = op_.c_str(), .workspace = &workspace};
  std::ranges::transform(buffers_, arguments.buffers, &timing::DeviceBuffer::data);
  std::ranges::copy(layout_.scalars, arguments.scalars);
  if (!callee(arguments)) throw NoSuchOperator{};
}

}  // namespace spanlab::gpu
