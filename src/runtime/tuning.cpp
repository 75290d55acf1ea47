#include "runtime/tuning.hpp"

namespace ndcl::detail {
namespace {

std::string without_scope(std::string_view name) {
  return std::string(name.substr(0, name.find('/')));
}

}  // namespace

std::vector<std::size_t> tuning_candidates(std::string_view name) {
  static const std::map<std::string, std::vector<std::size_t>> candidates{
      {"bilateral.rows", {1, 2, 4, 8}},
      {"chords.rows", {4, 8}},
      {"correlate.rows", {4, 8, 16}},
      {"count.at_once", {1, 2, 4, 8}},
      {"count.group", {128, 256, 512}},
      {"count.groups_per_unit", {2, 4, 8, 16}},
      {"distance.at_once", {1, 2, 4, 8}},
      {"distance.piece", {8, 16, 32}},
      {"distance.steps", {16, 32, 64, 128, 256}},
      {"label.turns", {2, 4, 8}},
      {"mppca.at_once", {1, 2, 4}},
      {"mppca.columns", {2, 4}},
      {"mppca.shifts", {4, 8}},
      {"nlm.rows", {2, 4, 8}},
      {"fft.cpu.vector_bytes", {32, 64}},
      {"fft.group", {64, 128, 256}},
      {"fft.least_run", {1, 8, 16, 32}},
      {"fft.radix", {8, 16, 32}},
      {"fft.row_bytes", {32, 64, 128, 256}},
      {"gather.rows", {4, 8, 16, 32}},
      {"gather.group", {128, 256}},
      {"gather.side", {16, 32, 64}},
      {"gather.squares", {2, 4, 8, 16}},
      {"map.rounds", {2, 4, 16}},
      {"median.rows", {1, 2, 4, 8}},
      {"median.sorting_cost", {16, 32, 64, 128, 256}},
      {"nufft.piece", {256, 512, 2048, 16384}},
      {"nufft.tile_depth", {2, 4}},
      {"reduce.block", {16, 64, 256}},
      {"reduce.unrolled", {1, 4, 8}},
      {"resize.block", {1, 2, 4, 8}},
      {"resize.run", {32, 128, 1024}},
      {"sample.sharers", {8, 16, 32, 64}},
      {"separable.cpu.cache_kib", {128, 256, 512, 1024, 2048}},
      {"separable.cpu.plane_vectors", {96, 192, 384, 768}},
      {"separable.cpu.tiles_per_core", {1, 4, 16}},
      {"separable.gpu.ahead", {0, 1, 2}},
      {"separable.gpu.group", {64, 128, 256}},
      {"separable.gpu.march", {4, 10, 32}},
      {"separable.gpu.tile_bytes", {16, 32, 64, 112, 160}},
      {"separable.lines.columns", {4, 8, 16}},
      {"separable.lines.group", {64, 128, 256}},
      {"separable.lines.vectors", {1024, 2048, 4096}},
      {"separable.planes.band", {8, 16, 32, 64}},
      {"separable.planes.cache_kib", {128, 256, 512, 1024}},
      {"separable.planes.width", {512, 1024, 2048, 4096}},
      {"std.rows", {8, 16, 32}},
      {"stencil.cpu.cache_kib", {32, 128, 256, 512}},
      {"stencil.gpu.ahead", {1, 2, 3}},
      {"stencil.gpu.group", {128, 256}},
      {"stencil.gpu.held_bytes", {220, 300, 440}},
      {"stencil.gpu.march", {16, 32, 64}},
      {"stencil.gpu.tile_kib", {24, 32, 48}},
      {"sweep.cache_kib", {256, 512, 1024, 2048}},
      {"sweep.registers", {24, 40, 64}},
      {"sweep.row_group", {64, 128, 256}},
      {"sweep.rows", {1, 2}},
      {"gpu.group", {64, 128, 256}}};
  const auto found = candidates.find(without_scope(name));
  return found == candidates.end() ? std::vector<std::size_t>{} : found->second;
}

std::size_t Tuning::get(const std::string& name, std::size_t fallback) const {
  const auto look_up = [&](const TuningValues& values, std::size_t otherwise) {
    if (values.empty()) return otherwise;
    auto found = values.find(name);
    if (found == values.end()) found = values.find(without_scope(name));
    return found == values.end() ? otherwise : found->second;
  };
  const std::size_t value = look_up(values_, look_up(defaults_, fallback));
  if (consulted_ != nullptr) consulted_->insert({name, value});
  return value;
}

}  // namespace ndcl::detail
