#include <fmt/format.h>

#include <bit>

#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/line_transform.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// Local memory has room for this many complex numbers side by side in its banks.
constexpr std::size_t banks = 16;
/// Of an item's values. More would leave too few items on a compute unit.
constexpr std::size_t most_held_bytes = 256;
constexpr std::size_t lean_held_bytes = 64;

/// How a work group shares its lines.
struct Tile {
  std::size_t size;
  std::size_t lanes;
  std::size_t group;
  /// Whether real and imaginary parts change hands in turn, which makes room for twice the lines.
  bool is_split = false;

  [[nodiscard]] std::size_t row() const { return is_split ? 2 * banks : banks; }
  /// From one line to the next. Items that are numbered across lines get other banks.
  [[nodiscard]] std::size_t pitch() const {
    return round_up(size + size / row(), row()) + std::max<std::size_t>(1, row() / lanes);
  }
  [[nodiscard]] std::size_t bytes(DType dtype) const {
    return lanes * pitch() * size_of(is_split ? real_of(dtype) : dtype);
  }
};

/// Writes STEPS in kernels/fft/fft_gpu.cl.
class StepWriter {
 public:
  /// Where the butterflies of a line are fewer than `least_run`, they would not move whole sectors,
  /// and the values are held singly on their way from memory or to it.
  StepWriter(const Lines& lines, const Tile& tile, std::vector<std::size_t> radices,
             std::size_t least_run)
      : lines_(lines), tile_(tile), radices_(std::move(radices)) {
    const bool takes_half = lines.halving == Halving::from_half;
    const bool reads_along = lines.inner * lines.rest == 1;
    const Holding first = for_stage(0, reads_along ? along : across);
    hold(takes_half ? half_spectrum() : reads_along && first.each < least_run ? singly() : first);
    add(fmt::format("HOOK(LOAD, {}, across)", places()));
    transform(lines.halving, "sign", "scale");
    if (lines.is_twice) {
      steps_.insert(last_put_, step(fmt::format("READ_AHEAD({})", places())));
      add(fmt::format("HOOK_MIDDLE({})", places()));
      transform(!lines.is_real() ? Halving::none
                : takes_half     ? Halving::to_half
                                 : Halving::from_half,
                "second_sign", "second_scale");
    }
    if (!lines.gives_half()) {
      const bool writes_along = lines.inner == 1;
      hand_over(writes_along && now_.each < least_run
                    ? singly()
                    : Holding{now_.radix, now_.each, writes_along ? along : across});
    }
    if (!has_barrier_) barrier();
    add("HOOK(STORE, KEPT, inner)");
  }

  [[nodiscard]] const std::string& steps() const { return steps_; }
  [[nodiscard]] std::size_t most_held() const { return most_held_; }

 private:
  static constexpr std::string_view across = "ACROSS";
  static constexpr std::string_view along = "ALONG";

  /// How the items hold the lines; see WITH.
  struct Holding {
    std::size_t radix;
    std::size_t each;
    std::string_view order;

    bool operator==(const Holding&) const = default;
  };

  [[nodiscard]] Holding for_stage(std::size_t stage, std::string_view order) const {
    return {radices_[stage], tile_.size / radices_[stage], order};
  }
  [[nodiscard]] Holding singly() const { return {1, tile_.size, along}; }
  [[nodiscard]] Holding half_spectrum() const {
    return {2, lines_.length / 2 + 1, "FROM_BOTH_ENDS"};
  }
  [[nodiscard]] bool is_folded() const { return lines_.folded_height > 0; }
  /// Of what is held now.
  [[nodiscard]] std::size_t places() const {
    return lines_.length + (now_ == half_spectrum() ? 1 : 0);
  }

  void hold(const Holding& holding) {
    now_ = holding;
    const std::size_t together = is_folded() && now_ == half_spectrum() ? Lines::fold : 1;
    const std::size_t turns = divide_up(tile_.lanes / together * now_.each, tile_.group) * together;
    most_held_ = std::max(most_held_, turns * now_.radix);
  }

  [[nodiscard]] std::string step(std::string_view action) const {
    return fmt::format("WITH({}, {}, {}, {}) ", now_.radix, now_.each, now_.order, action);
  }
  void add(std::string_view action) { steps_ += step(action); }
  void barrier() { steps_ += std::exchange(has_barrier_, true) ? "BARRIER " : "FIRST_BARRIER "; }

  void through_tile(std::string_view put, const Holding& next, std::string_view get) {
    if (has_barrier_) barrier();
    add(put);
    last_put_ = steps_.size();
    barrier();
    hold(next);
    add(get);
  }

  /// After a stage that has joined transforms of `done` elements.
  void exchange(std::size_t done, const Holding& next) {
    const Holding own = now_;
    for (const char* const part : tile_.is_split ? std::vector{".re", ".im"} : std::vector{""}) {
      hold(own);
      through_tile(fmt::format("PUT({}, {})", done, part), next, fmt::format("GET({})", part));
    }
  }

  /// The same for values that are in their order.
  void hand_over(const Holding& next) {
    if (next != now_) exchange(now_.each, next);
  }

  /// The last stage leaves the values as a first one of its radix takes them, so the next
  /// transform has the radices in reverse.
  void stages() {
    const std::size_t first_root = is_reversed_ ? tile_.size - 1 : 0;
    for (std::size_t i = 0, done = 1; i < radices_.size(); done *= radices_[i++]) {
      add(fmt::format("STAGE({}, {}, {})", radices_[i], done, first_root));
      if (i + 1 == radices_.size()) break;
      const bool is_last = i + 2 == radices_.size() && tile_.size == lines_.length;
      exchange(done, for_stage(i + 1, is_last && lines_.inner == 1 ? along : now_.order));
    }
    std::ranges::reverse(radices_);
    is_reversed_ = !is_reversed_;
  }

  void transform(Halving halving, std::string_view sign, std::string_view scale) {
    if (halving != Halving::none) sign = halving == Halving::to_half ? "1" : "-1";
    if (halving == Halving::from_half && is_folded()) add("UNFOLD");
    halving == Halving::from_half ? through_tile("PACK_AND_PUT", for_stage(0, along), "GET()")
                                  : hand_over(for_stage(0, now_.order));
    add(fmt::format("SIGN({})", sign));
    if (tile_.size > lines_.length) {
      add("CHIRP");
      stages();
      add("FILTER");
      stages();
      add("SIGN(-1)");
      add("CHIRP");
    } else {
      stages();
    }
    if (lines_.rest > 1) add("TURN_FOR_REST");
    add(fmt::format("SCALE({}, {})", sign, scale));
    if (halving == Halving::to_half)
      through_tile(fmt::format("PUT({}, )", now_.each), half_spectrum(), "GET_AND_UNPACK");
    if (halving == Halving::to_half && is_folded()) add("FOLD");
  }

  const Lines& lines_;
  const Tile& tile_;
  std::vector<std::size_t> radices_;
  bool is_reversed_ = false;
  Holding now_{};
  bool has_barrier_ = false;
  std::size_t most_held_ = 0;
  std::string steps_;
  /// Where in them the values have last left the registers.
  std::size_t last_put_ = 0;
};

/// A middle hook waits for memory, and butterflies of 16 leave too few groups to hide that. Other
/// lengths lose more by a further stage.
bool has_small_stages(const Lines& lines, std::size_t size) {
  return lines.is_twice && lines.inner > 1 && size <= 256 && std::has_single_bit(size);
}

/// One stage of the largest butterflies pays if it spares a third. Along the lines, two of them do
/// not.
std::vector<std::size_t> radices_for(const CLapp& app, const Lines& lines, std::size_t size) {
  if (has_few_registers(app))
    return even_factors(size, tuned(app, "fft.radix", lean_held_bytes / size_of(lines.dtype)));
  const bool has_two_large =
      lines.dtype == DType::complex64 && !lines.is_real() &&
      (lines.inner > 1 ? size > 256 && even_factors(size, 32).size() == 2 : size == 512);
  const std::size_t most = has_two_large ? 32 : has_small_stages(lines, size) ? 8 : 16;
  return even_factors(size, tuned(app, "fft.radix", most));
}

Tile tile_for(const CLapp& app, const Lines& lines, std::size_t size,
              const std::vector<std::size_t>& radices, std::size_t most_items) {
  // Real lines and second transforms need more registers, so they get smaller groups. But rows
  // that straddle sectors had better be long.
  const std::size_t element = size_of(lines.dtype);
  const std::size_t butterflies = size / (lines.is_real() ? radices.back() : radices.front());
  const std::size_t group = tuned(app, "fft.group", lines.is_real() ? 64 : 128);
  const bool is_narrow =
      lines.is_twice && !has_small_stages(lines, size) && lines.inner * element % 32 == 0;
  const std::size_t row_bytes = tuned(app, "fft.row_bytes", is_narrow ? 64 : 128);
  const bool is_folded = lines.folded_height > 0;
  const std::size_t items =
      std::bit_floor(is_folded ? std::min(2 * group, most_items) : most_items);
  const std::size_t wanted = std::max(std::bit_floor(group / butterflies),
                                      lines.inner * lines.rest == 1 ? 1 : row_bytes / element);
  const std::size_t fewest = is_folded ? Lines::fold : 1;
  for (std::size_t lanes = std::max(fewest, std::min(wanted, items));; lanes /= 2) {
    Tile tile{size, lanes, 0};
    tile.group = std::min(group_for(app, lanes * butterflies, tile.bytes(lines.dtype)), items);
    if (lanes == fewest || tile.bytes(lines.dtype) <= local_room(app)) return tile;
    tile.is_split = true;
    if (!lines.is_real() && !has_few_registers(app) && tile.bytes(lines.dtype) <= local_room(app) &&
        lanes * size * element <= tile.group * most_held_bytes)
      return tile;
  }
}

}  // namespace

std::size_t max_gpu_size(const CLapp& app, std::size_t bytes) {
  return (local_room(app) / bytes - 2 * banks) * banks / (banks + 1);
}

LineCode gpu_code(const CLapp& app, const Lines& lines, std::size_t size, std::size_t most_items) {
  const std::vector<std::size_t> radices = radices_for(app, lines, size);
  const Tile tile = tile_for(app, lines, size, radices, most_items);
  const StepWriter writer(lines, tile, radices, tuned(app, "fft.least_run", 8));
  std::set<std::size_t> butterflies(radices.begin(), radices.end());
  butterflies.insert(Lines::fold);
  LineCode code{
      fmt::format("{}#define STEPS {}\n#include <ndcl/fft/fft_gpu.cl>\n",
                  butterfly_source(butterflies, lines.dtype == DType::complex128), writer.steps()),
      {{"PART", opencl_type(real_of(lines.dtype))},
       {"INDEX", index_type(app, (lines.count() + tile.lanes) * (lines.length + 1))}},
      in_groups(divide_up(lines.count(), tile.lanes) * tile.group, tile.group),
      radices};
  const bool has_own_banks = lines.inner > 1 && tile.lanes >= tile.row();
  add_numbers(code.defines, {{"LENGTH", lines.length},
                             {"SIZE", size},
                             {"ORIGIN", lines.origin},
                             {"KEPT", lines.kept()},
                             {"LINES", tile.lanes},
                             {"GROUP", tile.group},
                             {"HELD", writer.most_held()},
                             {"PITCH", tile.pitch()},
                             {"SKIP", radices.front() % 2 == 0 && !has_own_banks ? tile.row() : 0},
                             {"IS_SPLIT", tile.is_split},
                             // It then starts with what another pass has left in the cache.
                             {"GOES_BACK", lines.inner == 1},
                             {"HEIGHT", lines.folded_height},
                             {"HAS_REST", lines.rest > 1}});
  return code;
}

}  // namespace ndcl::detail
