#include "engines/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/promotion.hpp"
#include "engines/axis_lines.hpp"
#include "process/kernel_set.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The host's side of `round_t` in kernels/engines/sort_digits.cl.
struct SortingRound {
  cl_ulong length, rows, tiles, flip;
  cl_int number, patience;
};

/// The host's side of `rows_t` and `guide_t` in kernels/engines/sort_buckets.cl.
struct BucketRows {
  static constexpr std::size_t most_buckets = 1024;
  static constexpr std::size_t guide_bytes = 3 * 8 + (most_buckets + 2) * 4 + (2 << 16);

  cl_ulong length, parts, buckets, flip;
};

class Sorter {
 public:
  Sorter(detail::Planner& planner, const ArraySpec& input, const Sorting& sorting)
      : planner_(planner),
        app_(planner.app()),
        dtype_(input.dtype),
        sorting_(sorting),
        lines_(input.shape, sorting.axis),
        result_{input.shape, sorting.gives_order ? DType::int64 : dtype_} {}

  fusion::Value sort(const fusion::Value& input) {
    // A network on a CPU takes as long for one line as for a vector of them.
    const bool has_few = is_cpu(app_) && lines_.count() < lanes() / 2 && lines_.length > 256;
    if (lines_.length <= slots() && !has_few) return by_network(input);
    const fusion::Value rows = turned(input, lines_.inner, lines_.length);
    const fusion::Value sorted = is_cpu(app_) ? by_buckets(rows) : by_digits(rows);
    return {turned(sorted, lines_.length, lines_.inner).term, result_};
  }

 private:
  static constexpr std::size_t digits = 256;
  static constexpr std::size_t most_in_group = 256;

  [[nodiscard]] DType key() const { return size_of(dtype_) == 8 ? DType::uint64 : DType::uint32; }
  [[nodiscard]] std::size_t lanes() const { return register_bytes(app_) / size_of(key()); }

  /// The longest line for a network.
  [[nodiscard]] std::size_t slots() const {
    if (!is_cpu(app_)) return 2048;
    return sorting_.gives_order ? 256 : key() == DType::uint64 ? 512 : 2048;
  }

  [[nodiscard]] std::size_t record_bytes() const {
    return sorting_.gives_order ? 2 * size_of(key()) : size_of(dtype_);
  }

  [[nodiscard]] std::uint64_t flip() const {
    const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(dtype_) - 1);
    return (dtype_ <= DType::int64 ? sign : 0) ^ (sorting_.descending ? 2 * sign - 1 : 0);
  }

  [[nodiscard]] detail::KernelSet kernels(const std::string& path, Defines defines = {}) const {
    constexpr std::array bits{"uchar", "ushort", "uint", "ulong"};
    defines.insert(
        {{"BITS", bits.at(std::countr_zero(size_of(dtype_)))}, {"KEY", opencl_type(key())}});
    add_numbers(defines,
                {{"IS_FLOATING", is_floating(dtype_)}, {"GIVES_ORDER", sorting_.gives_order}});
    return {app_, path, defines, 1};
  }

  /// Swaps the first two axes of rows x columns x outer.
  fusion::Value turned(const fusion::Value& value, std::size_t rows, std::size_t columns) {
    const std::size_t outer = lines_.outer;
    return planner_.view(
        "permute", {{columns, columns, rows}, {rows, rows, 1}, {outer, outer, rows * columns}},
        {columns, rows, outer}, {value});
  }

  fusion::Value by_network(const fusion::Value& input) {
    const bool on_cpu = is_cpu(app_);
    const std::size_t padded = std::max<std::size_t>(std::bit_ceil(lines_.length), on_cpu ? 8 : 1);
    const std::size_t sharing = on_cpu ? lanes() * std::max<std::size_t>(1, 1024 / padded)
                                       : std::min(slots() / padded, std::bit_ceil(lines_.count()));
    Defines defines;
    add_numbers(defines, {{"SLOTS", slots()}});
    if (on_cpu) {
      defines.insert({{"LANES", std::to_string(lanes())},
                      {"SIGNED_KEY", key() == DType::uint64 ? "long" : "int"}});
    }
    Kernel network = std::move(kernels(on_cpu ? "engines/sort_lanes.cl" : "engines/sort_network.cl",
                                       defines)["sort_by_network"]);
    const std::size_t items =
        on_cpu ? 1 : std::bit_floor(std::min(most_in_group, network.max_work_group_size()));
    const Grid groups = in_groups(divide_up(lines_.count(), sharing) * items, items);
    return planner_.plain_pass(
        "sort", input, result_,
        [=, network = std::move(network), lines = lines_, inverted = flip()](
            const Stream& stream, const NDArray& from, NDArray& to) mutable {
          network.launch(stream, groups, from.buffer(stream), to.buffer(stream, Access::overwrite),
                         lines.inner, lines.length, padded, lines.count(), sharing, inverted);
        });
  }

  /// The arrays of a pass, and where its records can be: `spare` is the results if they have room.
  struct Buffers {
    cl::Buffer values, results, records, spare, counts, guides;
  };

  fusion::Value long_rows_pass(const fusion::Value& input, std::size_t counts,
                               std::size_t guide_bytes,
                               std::function<void(const Stream&, const Buffers&)> run) {
    detail::PassRequest request{.description = "sort", .inputs = {input}, .results = {result_}};
    request.has_store_hook = false;
    const auto scratch = [&](std::size_t bytes) {
      const ArraySpec spec{{bytes}, DType::uint8};
      return bytes > 0 ? request.scratch.emplace_back(planner_.scratch(spec)).stand_in : nullptr;
    };
    const std::size_t all = record_bytes() * result_.shape.count();
    const std::array arrays{scratch(all), scratch(all > result_.bytes() ? all : 0),
                            scratch(counts * sizeof(cl_uint)), scratch(guide_bytes)};
    request.ready.run = [=, run = std::move(run)](const Stream& stream, const NDArray& from,
                                                  NDArray& to) {
      const cl::Buffer results = to.buffer(stream, Access::overwrite);
      const auto buffer = [&](std::size_t i) {
        return arrays.at(i) ? arrays.at(i)->buffer(stream, Access::overwrite) : results;
      };
      run(stream, {from.buffer(stream), results, buffer(0), buffer(1), buffer(2), buffer(3)});
    };
    return planner_.pass(std::move(request)).front();
  }

  fusion::Value by_buckets(const fusion::Value& input) {
    const std::size_t count = lines_.count();
    const std::size_t cores = app_.device().compute_units;
    const std::size_t row_bytes = record_bytes() * lines_.length;
    const bool is_dealt = lines_.length >= 1 << 15 && (count < cores || row_bytes > 1 << 20);
    const BucketRows rows{
        lines_.length, std::min(divide_up(4 * cores, count), divide_up(lines_.length, 1 << 14)),
        std::clamp<std::size_t>(row_bytes / tuned(app_, "sort.bucket_bytes", 32 << 10), 16,
                                BucketRows::most_buckets),
        flip()};
    std::vector<std::pair<std::string, std::size_t>> launches{{"sort_rows", count}};
    if (is_dealt) {
      launches = {{"choose_buckets", count},
                  {"count_buckets", count * rows.parts},
                  {"fill_buckets", count * rows.parts},
                  {"sort_buckets", count * rows.buckets}};
      if (is_floating(dtype_) && !sorting_.gives_order) launches.emplace_back("finish_rows", count);
    }
    const auto all = std::make_shared<detail::KernelSet>(kernels("engines/sort_buckets.cl"));
    const std::size_t dealt = is_dealt ? count : 0;
    return long_rows_pass(input, dealt * rows.parts * rows.buckets, dealt * BucketRows::guide_bytes,
                          [=](const Stream& stream, const Buffers& own) {
                            for (const auto& [name, items] : launches) {
                              all->launch(stream, name, items, own.values, own.results, own.records,
                                          own.spare, own.guides, own.counts, rows);
                            }
                          });
  }

  struct DigitKernels {
    std::shared_ptr<detail::KernelSet> all;
    Kernel& kernel;
    Grid grid;
    std::size_t tile;
  };

  [[nodiscard]] DigitKernels digit_kernels(std::size_t limit, std::size_t longest_run) const {
    const std::size_t group = std::bit_floor(limit);
    const bool votes = app_.device().platform == "NVIDIA CUDA" && group >= warp_items;
    const std::size_t warp_bytes = votes ? 4 * digits + 4 : 6 * digits;
    const std::size_t tables = divide_up(group, warp_items) * warp_bytes + 4 * (digits + 2 * group);
    const std::size_t run =
        std::min(longest_run, (local_room(app_) - tables) / group / record_bytes());
    Defines defines;
    add_numbers(defines, {{"GROUP", group}, {"RUN", run}, {"VOTES", votes}});
    auto all = std::make_shared<detail::KernelSet>(kernels("engines/sort_digits.cl", defines));
    return {all, (*all)["sort_by_digit"], in_groups(group, group), run * group};
  }

  fusion::Value by_digits(const fusion::Value& input) {
    // Short tiles spread a small array over the device.
    const std::size_t run = result_.shape.count() <= 1 << 19 ? 8
                            : lines_.length < 1 << 21        ? 16
                                                             : 32;
    const DigitKernels own = within_group_limit(
        app_, most_in_group, [&](std::size_t limit) { return digit_kernels(limit, run); });
    const std::size_t rows = lines_.count();
    const std::size_t tiles = divide_up(lines_.length, own.tile);
    const int rounds = as_int(size_of(dtype_));
    const int patience = as_int(tuned(app_, "sort.patience", 1 << 12));
    const SortingRound first{lines_.length, rows, tiles, flip(), 0, patience};
    const std::size_t sharers =
        std::min(tiles, divide_up(std::size_t{8} * app_.device().compute_units, rows));
    const std::size_t notes = (1 + rows * (rounds + 2 * tiles)) * digits;
    const std::size_t group = own.grid.global.count();
    return long_rows_pass(
        input, notes, 0, [=, all = own.all](const Stream& stream, const Buffers& buffers) {
          all->launch(stream, "clear_notes", notes / 4, buffers.counts, notes / 4);
          (*all)["count_digits"].launch(stream, {Shape{rows * group, sharers}, Shape{group, 1}},
                                        buffers.values, buffers.counts, first);
          cl::Buffer from = buffers.values;
          for (SortingRound round = first; round.number < rounds; ++round.number) {
            const cl::Buffer& to = round.number + 1 == rounds ? buffers.results
                                   : round.number % 2 == 0    ? buffers.records
                                                              : buffers.spare;
            (*all)["sort_by_digit"].launch(stream, in_groups(rows * tiles * group, group), from, to,
                                           buffers.counts, round);
            from = to;
          }
        });
  }

  detail::Planner& planner_;
  const CLapp& app_;
  DType dtype_;
  Sorting sorting_;
  AxisLines lines_;
  ArraySpec result_;
};

}  // namespace

fusion::Value sort_lines(detail::Planner& planner, const fusion::Value& input,
                         const Sorting& sorting) {
  return Sorter(planner, input.spec, sorting).sort(input);
}

}  // namespace ndcl
