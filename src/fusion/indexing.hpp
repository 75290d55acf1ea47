#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "fusion/term.hpp"

namespace ndcl::fusion {

/// An atom's index in its Indexing.
using AtomId = std::size_t;

/// A constant and multiples of atoms.
struct IndexSum {
  std::int64_t constant = 0;
  std::map<AtomId, std::int64_t> factors{};

  void add(const IndexSum& other, std::int64_t factor = 1);

  auto operator<=>(const IndexSum&) const = default;
};

/// An integer from 0 to `length` - 1.
struct Atom {
  enum class Kind {
    index,   ///< The kernel's own.
    column,  ///< Its low half, where that and the high one count apart.
    row,
    shift,   ///< The number that is the term `detail`.
    digit,   ///< of / detail % length
    clamp,   ///< The nearest to `of`.
    mirror,  ///< The lesser of `of` and detail - of.
    guard    ///< `of`. Where that is out of range, there is no element to read.
  };

  Kind kind;
  std::int64_t length;
  IndexSum of{};
  std::int64_t detail = 0;

  /// Whether it counts the elements of a pack.
  [[nodiscard]] bool is_own() const { return kind == Kind::index || kind == Kind::column; }

  auto operator<=>(const Atom&) const = default;
};

/// Follows a kernel's index through views. It knows all lengths, and so can drop each division and
/// border that changes nothing.
class Indexing {
 public:
  struct Bounds {
    std::int64_t least;
    std::int64_t most;
  };
  struct Source {
    IndexSum index;
    /// The guards that the view has added. Where one fails, it shows its second input.
    IndexSum guards{};
  };

  /// The kernel's index into so many elements.
  IndexSum own_index(std::size_t count);
  /// The same as a column and a row.
  IndexSum own_index(std::size_t count, std::size_t row_length);

  /// Where the element at an index of a view is in its source.
  Source through(const Term& view, const IndexSum& index);

  [[nodiscard]] const Atom& operator[](AtomId atom) const { return atoms_[atom]; }
  [[nodiscard]] Bounds bounds(const IndexSum& sum) const;

 private:
  struct Division {
    IndexSum quotient;
    IndexSum remainder;
  };

  IndexSum atom(const Atom& wanted);
  IndexSum digit(const IndexSum& of, std::int64_t stride, std::int64_t length);
  /// Any atom is its own lowest digit.
  [[nodiscard]] Atom as_digit(AtomId id) const;
  Division divide(const IndexSum& sum, std::int64_t divisor);
  IndexSum wrapped(const IndexSum& sum, std::int64_t period);
  /// An index of an axis, for one that may lie beyond it.
  IndexSum folded(const IndexSum& sum, std::int64_t length, Border border, IndexSum& guards);
  /// Makes one of two neighbouring digits, if there are any.
  bool join_digits(IndexSum& sum);

  std::vector<Atom> atoms_;
  std::map<Atom, AtomId> ids_;
};

}  // namespace ndcl::fusion
