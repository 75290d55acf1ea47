#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "fusion/indexing.hpp"

namespace ndcl::fusion {

/// Writes the OpenCL C that finds an element for a kernel's index. Lengths and starts go into a
/// table, so the code serves every array with the same kind of views.
class IndexCode {
 public:
  /// How the elements for a pack of consecutive indices are found.
  struct Access {
    /// See `access_t` in kernels/process/pack.cl.
    std::string function;
    /// From one element to the next, where they are evenly spaced.
    std::string step;
    /// Whether they are neighbours then, and start at a multiple of their number.
    bool is_contiguous;
    bool is_aligned;
    /// Whether they may be evenly spaced at all.
    bool may_be_even;
  };

  /// `name_shift` gives the argument that holds a term's number.
  IndexCode(const Indexing& indexing, std::function<std::string(TermId)> name_shift)
      : indexing_(indexing), name_shift_(std::move(name_shift)) {}

  /// For packs of so many elements, which may be known to start at a multiple of that.
  Access define(const IndexSum& index, std::size_t pack, bool is_aligned);

  /// An index that is the same for all elements.
  std::string constant(std::int64_t index);

  [[nodiscard]] const std::string& source() const { return source_; }
  /// `index_table`, in `offset_t`.
  [[nodiscard]] const std::vector<std::uint64_t>& table() const { return table_; }
  [[nodiscard]] bool needs_64_bits() const { return needs_64_bits_; }

 private:
  /// What a variable holds: an operation, its operand and a further number.
  using Meaning = std::tuple<char, IndexSum, std::int64_t>;

  /// The function that is being written.
  struct Body {
    std::int64_t pack = 1;
    bool is_aligned = false;
    std::string text{};
    std::set<std::string> variables{};
    std::vector<std::string> inside{};
    /// Each limits how many elements follow in even steps.
    std::vector<std::string> runs{};
    bool may_be_even = true;
  };

  /// Gives a variable, and has `write(name)` give its value unless the function has it already.
  std::string let(const Meaning& meaning,
                  const std::function<std::string(const std::string&)>& write);
  /// The same entry for the same use, so that the compiler sees what two functions share.
  std::string entry(const std::string& use, std::int64_t value);

  std::string value_of(const IndexSum& sum);
  std::string value_of(AtomId id);
  std::string quotient(const IndexSum& sum, std::int64_t divisor);
  std::string remainder(const IndexSum& sum, std::int64_t divisor);
  std::string digit_of(const Atom& digit);
  std::string folding_of(const Atom& atom, const std::string& name);

  /// What the sum grows by from one index to the next, where nothing wraps.
  [[nodiscard]] std::int64_t slope(const IndexSum& sum) const;
  /// Whether it is a multiple of the pack's length at the pack's first index.
  [[nodiscard]] bool is_aligned(const IndexSum& sum) const;
  /// Whether a pack cannot straddle a multiple of `period`.
  [[nodiscard]] bool stays_within(const IndexSum& sum, std::int64_t period) const;
  /// The run ends where `value`, which grows as the sum does, leaves that length or enters it.
  void end_run_at(const IndexSum& sum, const std::string& value, const std::string& length,
                  std::string_view rule = "run_inside");
  std::string step_text(const std::string& use, std::int64_t step);

  const Indexing& indexing_;
  std::function<std::string(TermId)> name_shift_;
  Body body_;
  std::map<Meaning, std::string> names_;
  std::map<std::string, std::size_t> entries_;
  std::vector<std::uint64_t> table_;
  std::string source_;
  std::size_t functions_ = 0;
  bool needs_64_bits_ = false;
};

}  // namespace ndcl::fusion
