#include "runtime/drafting.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"
#include "runtime/pocl_cache.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

thread_local Drafting* current_drafting = nullptr;

/// They do little for each element, so that even unoptimised they end in milliseconds.
constexpr std::array<std::string_view, 6> draftable_kernels{
    "process/map.cl",    "process/place.cl",         "engines/gather.cl",
    "engines/reduce.cl", "engines/transpose_cpu.cl", "engines/scan.cl"};

}  // namespace

Drafting::Drafting() : outer_(std::exchange(current_drafting, this)) {}

Drafting::~Drafting() {
  current_drafting = outer_;
}

// A GPU's optimiser fuses products and sums, and so changes values.
bool Drafting::takes(std::string_view source, const Device& device) {
  const auto is_named = [&](std::string_view file) {
    return source.find(std::string(file) + '"') != std::string_view::npos;
  };
  return current_drafting != nullptr && pocl::drives(device.platform) &&
         device.type == DeviceType::cpu && system::environment("NDCL_DRAFTS") != "0" &&
         std::ranges::any_of(draftable_kernels, is_named);
}

void Drafting::note_draft() {
  current_drafting->has_draft_ = true;
}

}  // namespace ndcl::detail
