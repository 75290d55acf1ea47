#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ndcl/core/border.hpp"
#include "ndcl/core/shape.hpp"
#include "ndcl/process/pointwise.hpp"

// What every op is lowered to. A term is a list of elements; only a view knows of axes.

namespace ndcl::fusion {

/// A term's index in its list.
using TermId = std::size_t;

/// The alternatives are in the order of DType.
using Number = std::variant<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                            std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, float,
                            double, std::complex<float>, std::complex<double>>;

inline DType type_of(const Number& number) {
  return static_cast<DType>(number.index());
}

/// Rounded to the nearest and saturated.
Number rounded_to(DType dtype, double value);

/// A function of one element of each input.
struct Formula {
  struct Parameter {
    std::string name;
    /// The input is converted to it, as C would.
    DType dtype;
  };

  std::string description;
  DType output;
  /// OpenCL C in the parameters.
  std::string expression;
  std::vector<Parameter> parameters{};
  /// How many of the last parameters are pointers to whole arrays.
  std::size_t tables = 0;
  /// A file under kernels/ whose functions it calls.
  std::string library{};
  /// In additions. 0 leaves it to an estimate from the expression.
  double work = 0;
  /// OpenCL C that comes before the expression.
  std::string statements{};
  /// Whether it stands for a loop, and so is worth a larger kernel.
  bool is_unrolled = false;
  detail::Meaning meaning{};
};

/// An axis of a view. Its index i shows index start + step * i of an axis of the source, which has
/// `dilation` - 1 gaps after each element.
struct ViewAxis {
  std::size_t length = 1;
  std::size_t source_length = 1;
  std::size_t source_stride = 0;
  std::int64_t start = 0;
  std::int64_t step = 1;
  /// Any but `shrink`.
  Border border = Border::nearest;
  std::size_t dilation = 1;
  /// Unless 0, each run adds a number to the start that lies from 0 up to this one, or down to it.
  std::int64_t most_shift = 0;
};

struct Term {
  enum class Kind {
    array,     ///< It is in memory from the start.
    number,    ///< A kernel's argument, at any index.
    index,     ///< 0, 1, 2 and so on.
    function,  ///< The formula of its inputs.
    /// Of its first input. The second shows in gaps and beyond a constant border, if there is any,
    /// and the axes' shifts come last.
    view,
    pass,   ///< A kernel of an engine or a user. It has no elements, but results.
    result  ///< Of the pass that is its input.
  };

  Kind kind;
  ArraySpec spec{};
  std::vector<TermId> inputs{};
  /// How many of the last inputs must be in memory. The others may be computed where they are read.
  std::size_t stored_inputs = 0;
  std::string description{};
  std::shared_ptr<const Formula> formula{};
  std::vector<ViewAxis> axes{};
  /// Of a pass: whether its kernel can compute further terms from its results.
  bool has_store_hook = false;

  [[nodiscard]] std::size_t count() const { return spec.shape.count(); }
  [[nodiscard]] std::size_t fused_inputs() const { return inputs.size() - stored_inputs; }
};

using Terms = std::vector<Term>;

/// Whether it is a view that shows its source before a second input.
bool has_background(const Term& term);
/// Whether that input is more than a number.
bool is_join(const Terms& terms, const Term& term);

/// A term's elements in some shape, so a reshape is no term at all.
struct Value {
  TermId term = 0;
  ArraySpec spec{};
};

}  // namespace ndcl::fusion
