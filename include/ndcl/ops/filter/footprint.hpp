#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/data/xdata.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// Which places of a window count.
class Footprint {
 public:
  /// A ball is the ellipsoid within the window, and a cross the lines through its centre.
  enum Kind { box, ball, cross, drawn };

  Footprint(Kind kind = box) : kind_(kind) {}

  /// The elements that are not zero. Its shape is the window's, and its axes run along the data's
  /// as those of weights do. Throws UsageError if it has none.
  Footprint(const NDArray& places, std::vector<Axis> axes = {});
  Footprint(const XData& places) : Footprint(places.array(), places.geometry().axes) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Of one that is drawn.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const std::vector<bool>& places() const { return places_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }

 private:
  Kind kind_;
  Shape shape_;
  std::vector<bool> places_;
  std::vector<Axis> axes_;
};

template <>
struct ParameterType<Footprint> {
  static constexpr auto kind = ParameterKind::choice;

  /// Reads a file now, and throws FileError.
  static Footprint parse(std::string_view text, Limits limits);
  static std::string format(const Footprint& footprint);
  static std::string describe(Limits /*unused*/) {
    return "box, ball, cross, an array as PATH or PATH:NAME, or its shape and places as in "
           "3x3:010111010";
  }
  static std::vector<std::string> choices() { return {"box", "ball", "cross"}; }
  static Footprint from_value(const ParameterValue& value, Limits limits);
  static ParameterValue to_value(const Footprint& footprint);
  static bool resolve(Footprint& footprint, detail::Resolver& resolver);
};

}  // namespace ndcl
#pragma GCC visibility pop
