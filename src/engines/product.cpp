#include "engines/product.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/arithmetic.hpp"
#include "engines/reduce.hpp"
#include "process/hooked_kernel.hpp"
#include "process/long_launch.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The host's side of `product_t` in kernels/engines/product.cl. The source is sheets of lines and
/// terms.
struct ProductShape {
  std::size_t lines, terms, sheets, rows, sheets_per_table, row_stride, term_stride;
  std::size_t parts = 1;
  std::size_t part_length = 0;
};

/// How one of the two kernels takes a product.
class ProductPass {
 public:
  ProductPass(const CLapp& app, const Product& product, DType dtype)
      : dtype_(dtype),
        along_terms_(product.inner == 1),
        has_plain_rows_(product.has_plain_rows || product.rows == 1),
        shape_{along_terms_ ? product.outer / product.tables : product.inner,
               product.terms,
               along_terms_ ? product.tables : product.outer,
               product.rows,
               along_terms_ ? 1 : product.outer / product.tables,
               has_plain_rows_ ? product.terms : 1,
               has_plain_rows_ ? 1 : product.rows},
        has_tiles_(!is_cpu(app) &&
                   std::min(shape_.lines, shape_.rows) > tuned(app, "product.thin", 32)) {
    has_tiles_ ? arrange_tiles(app) : arrange_rows(app);
  }

  [[nodiscard]] std::size_t parts() const { return shape_.parts; }
  [[nodiscard]] bool has_tiles() const { return has_tiles_; }
  /// Whether it loads each element of the source more than twice.
  [[nodiscard]] bool rereads() const { return has_tiles_ || shape_.rows > 2 * rows_; }

  [[nodiscard]] detail::PreparedPass make(const CLapp& app, const detail::Hooks& hooks,
                                          const std::shared_ptr<const NDArray>& table) const {
    if (has_tiles_) return make_tiles(app, hooks, table);
    Defines defines = common_defines(app, hooks);
    const std::size_t unrolled = tuned(app, "product.unrolled", is_cpu(app) ? 1 : 8);
    add_numbers(defines, {{"BLOCK", block_},
                          {"ROWS", rows_},
                          {"RUN", run(app)},
                          {"DEPTH", tuned(app, "product.depth", rereads() ? 32 : 8)},
                          {"UNROLLED", shape_.terms <= 4 ? 4 : unrolled},
                          {"KNOWN_LINES", known(shape_.lines)},
                          {"KNOWN_TERMS", known(shape_.terms)},
                          {"KNOWN_ROWS", known(shape_.rows)},
                          {"KNOWN_PARTS", shape_.parts == 1},
                          {"STORE_PACK", along_terms_ ? 1 : elements_}});
    detail::HookedKernel kernel(app, hooks, "engines/product_rows.cl", elements_, defines);
    const bool has_small_items = shape_.lines * shape_.terms < 1024;
    const Grid grid = kernel.grid(items_for_a_part(app) * shape_.parts, has_small_items ? 64 : 1);
    return std::move(kernel).into_pass(in_short_launches(app, grid, operations()), table, shape_);
  }

 private:
  static constexpr std::size_t widest_team = 16;

  /// A short length is compiled in, which spares a tiny product most of its indexing.
  static std::size_t known(std::size_t length) { return length <= 8 ? length : 0; }

  static std::size_t run(const CLapp& app) {
    return is_cpu(app) ? tuned(app, "product.run", 32) : 1;
  }

  [[nodiscard]] double operations() const {
    return static_cast<double>(shape_.lines * shape_.terms * shape_.sheets) *
           static_cast<double>(shape_.rows) * operations_of(dtype_);
  }

  [[nodiscard]] std::size_t vectors() const {
    return divide_up(shape_.lines, along_terms_ ? 1 : elements_);
  }

  [[nodiscard]] std::size_t items_for_a_part(const CLapp& app) const {
    return divide_up(vectors(), block_ * run(app)) * divide_up(shape_.rows, rows_) * shape_.sheets;
  }

  [[nodiscard]] std::size_t squares(std::size_t side) const {
    return divide_up(shape_.lines, side) * divide_up(shape_.rows, side) * shape_.sheets;
  }

  /// Rounding grows with the length of a part. All parts together stay well below the source's
  /// size.
  void split(std::size_t wanted, std::size_t terms_at_once) {
    const std::size_t accurate = divide_up(shape_.terms, 1024 * terms_at_once);
    const std::size_t most = shape_.terms / std::max(4 * shape_.rows, 8 * terms_at_once);
    const std::size_t parts = std::max<std::size_t>(1, std::min(std::max(wanted, accurate), most));
    shape_.part_length = round_up(divide_up(shape_.terms, parts), terms_at_once);
    shape_.parts = divide_up(shape_.terms, shape_.part_length);
  }

  void arrange_rows(const CLapp& app) {
    const std::size_t size = size_of(dtype_);
    const std::size_t fastest = along_terms_ ? shape_.terms : shape_.lines;
    elements_ = std::min(std::bit_floor(fastest),
                         (is_cpu(app) ? register_bytes(app) : gpu_vector_bytes) / size);
    if (is_cpu(app) && along_terms_ && fastest <= 8) elements_ = 1;
    while (!is_cpu(app) && fastest % elements_ != 0) elements_ /= 2;
    const std::size_t registers = !is_cpu(app) ? 12 : is_complex(dtype_) ? 4 : 6;
    rows_ = even_piece(shape_.rows, tuned(app, "product.rows", registers));
    block_ = std::min(vectors(), tuned(app, "product.block", is_cpu(app) ? 2 : 1));
    if (is_cpu(app)) return split(1, along_terms_ ? elements_ : 1);

    const std::size_t busy =
        app.device().compute_units * tuned(app, "product.items_per_unit", 1024);
    split(busy / items_for_a_part(app), along_terms_ ? elements_ : 1);
  }

  void arrange_tiles(const CLapp& app) {
    const std::size_t units = app.device().compute_units;
    const bool is_large = size_of(dtype_) == 4 && std::min(shape_.lines, shape_.rows) > 64 &&
                          squares(8 * widest_team) >= units / 2;
    rows_ = tuned(app, "product.each", is_large ? 8 : 4);
    split(4 * units / squares(rows_ * widest_team), 1);
  }

  [[nodiscard]] Defines common_defines(const CLapp& app, const detail::Hooks& hooks) const {
    Defines defines = vector_defines(dtype_, elements_);
    const std::size_t tables = shape_.sheets / shape_.sheets_per_table;
    defines["INDEX"] =
        index_type(app, std::max({hooks.input().shape.count(), hooks.output().shape.count(),
                                  tables * shape_.rows * shape_.terms}));
    add_numbers(defines, {{"ALONG_TERMS", along_terms_}, {"HAS_PLAIN_ROWS", has_plain_rows_}});
    return defines;
  }

  [[nodiscard]] detail::PreparedPass make_tiles(const CLapp& app, const detail::Hooks& hooks,
                                                const std::shared_ptr<const NDArray>& table) const {
    struct Made {
      detail::HookedKernel kernel;
      Grid grid;
    };
    Made made = within_group_limit(app, widest_team * widest_team, [&](std::size_t limit) {
      const auto panel_bytes = [&](std::size_t team) {
        return team * (team * rows_ + 4) * size_of(dtype_);
      };
      std::size_t team = widest_team;
      while (team * team > limit || 2 * panel_bytes(team) > local_room(app)) team /= 2;
      Defines defines = common_defines(app, hooks);
      add_numbers(defines, {{"TEAM", team}, {"EACH", rows_}});
      return Made{{app, hooks, "engines/product_tiles.cl", 1, defines},
                  in_groups(squares(team * rows_) * shape_.parts * team * team, team * team)};
    });
    return std::move(made.kernel)
        .into_pass(in_short_launches(app, made.grid, operations()), table, shape_);
  }

  DType dtype_;
  bool along_terms_;
  bool has_plain_rows_;
  ProductShape shape_;
  bool has_tiles_;
  /// In a vector, the vectors of an item, and its rows.
  std::size_t elements_ = 1;
  std::size_t block_ = 1;
  std::size_t rows_ = 1;
};

}  // namespace

fusion::Value multiply(detail::Planner& planner, const fusion::Value& source,
                       const fusion::Value& tables, const Product& product, const Shape& result) {
  const DType dtype = source.spec.dtype;
  const ProductPass pass(planner.app(), product, dtype);
  const Shape in_parts{product.inner, pass.parts(), product.rows * product.outer};
  const auto table = std::make_shared<NDArray>();
  const fusion::Value sums =
      planner
          .pass(
              {.description = "matmul",
               .inputs = {source},
               .results = {{pass.parts() == 1 ? result : in_parts, dtype}},
               .make = [=](const CLapp& app,
                           const detail::Hooks& hooks) { return pass.make(app, hooks, table); },
               // A tile would have a copy of the hook for each of its sums.
               .has_store_hook = !pass.has_tiles(),
               .operands = {{table, tables}},
               .after = pass.rereads() ? std::vector{source.term} : std::vector<fusion::TermId>()})
          .front();
  if (pass.parts() == 1) return sums;
  return summarise(planner, sums, Summary::sum, {1}, NanPolicy::propagate, result);
}

}  // namespace ndcl
