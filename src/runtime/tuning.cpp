#include "runtime/tuning.hpp"

namespace ndcl::detail {
namespace {

std::string without_scope(std::string_view name) {
  return std::string(name.substr(0, name.find('/')));
}

}  // namespace

std::vector<std::size_t> tuning_candidates(std::string_view name) {
  static const std::map<std::string, std::vector<std::size_t>> candidates{
      {"fft.group", {64, 128, 256}},
      {"fft.least_run", {1, 8, 16, 32}},
      {"fft.radix", {8, 16, 32}},
      {"fft.row_bytes", {32, 64, 128, 256}},
      {"gather.rows", {4, 8, 16, 32}},
      {"median.rows", {1, 2, 4, 8}},
      {"reduce.block", {16, 64, 256}},
      {"reduce.unrolled", {1, 4, 8}},
      {"separable.cpu.cache_kib", {128, 256, 512, 1024, 2048}},
      {"separable.cpu.plane_vectors", {96, 192, 384, 768}},
      {"separable.cpu.tiles_per_core", {1, 4, 16}},
      {"separable.gpu.ahead", {0, 1, 2}},
      {"separable.gpu.group", {64, 128, 256}},
      {"separable.gpu.march", {4, 10, 32}},
      {"separable.gpu.tile_bytes", {16, 32, 64, 112, 160}},
      {"gpu.group", {64, 128, 256}}};
  const auto found = candidates.find(without_scope(name));
  return found == candidates.end() ? std::vector<std::size_t>{} : found->second;
}

std::size_t Tuning::get(const std::string& name, std::size_t fallback) const {
  auto found = values_.find(name);
  if (found == values_.end()) found = values_.find(without_scope(name));
  const std::size_t value = found == values_.end() ? fallback : found->second;
  if (consulted_ != nullptr) consulted_->insert({name, value});
  return value;
}

}  // namespace ndcl::detail
