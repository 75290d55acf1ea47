#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fusion/hook_code.hpp"
#include "ndcl/data/ndarray.hpp"

namespace ndcl::detail {

/// The terms that are folded into one kernel, as its engine sees them.
class Hooks {
 public:
  /// What a run gives the kernel for each term that it reads or writes.
  struct Slots {
    std::map<fusion::TermId, std::shared_ptr<NDArray>> arrays;
    const std::map<fusion::TermId, std::shared_ptr<fusion::Number>>& numbers;
  };

  /// `input` and `output` are the shapes that the pass works on.
  Hooks(const fusion::Terms& terms, const fusion::Launch& launch, fusion::HookEnds ends,
        const Shape& input, const Shape& output, Slots slots);

  /// With the types of `src` and `dst`.
  [[nodiscard]] const ArraySpec& input() const { return input_; }
  [[nodiscard]] const ArraySpec& output() const { return output_; }

  /// A map has none.
  [[nodiscard]] bool has_load() const { return !ends_.loads.empty(); }
  /// A load hook may read no array at all.
  [[nodiscard]] bool has_source() const { return ends_.source.has_value(); }

  /// Whether the kernel only reads the pass's input from memory, and writes its result there.
  [[nodiscard]] bool are_idle() const;

  /// Whether the store hook computes nothing.
  [[nodiscard]] bool only_moves() const;

  /// Whether the load hook broadcasts, and can take a row and a column. See `HookEnds::row_length`.
  [[nodiscard]] bool gains_from_rows() const;
  [[nodiscard]] Hooks in_rows(std::size_t length) const;

  /// The size of the largest element type that the kernel moves or works in.
  [[nodiscard]] std::size_t widest_element() const;

  /// After how many elements the largest array that is broadcast to the output repeats; 0 if none
  /// does.
  [[nodiscard]] std::size_t period() const;

  [[nodiscard]] fusion::HookCode code(const fusion::Packing& packing) const {
    return write_hooks(terms_, launch_, ends_, packing);
  }
  [[nodiscard]] const Slots& slots() const { return slots_; }

 private:
  const fusion::Terms& terms_;
  const fusion::Launch& launch_;
  fusion::HookEnds ends_;
  ArraySpec input_;
  ArraySpec output_;
  Slots slots_;
};

/// It may refer to the number.
Argument as_argument(const fusion::Number& number);

/// A number as an argument of exactly the real type `dtype`, rounded and saturated to fit.
inline Argument typed_number(DType dtype, double value) {
  return as_argument(fusion::rounded_to(real_of(dtype), value));
}

}  // namespace ndcl::detail
