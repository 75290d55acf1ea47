#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fusion/fuser.hpp"
#include "fusion/index_code.hpp"

namespace ndcl::fusion {

/// How a kernel moves several consecutive elements at a time.
struct Packing {
  std::size_t load;
  std::size_t store;
  bool is_cpu;
  /// Whether each pack starts at a multiple of its length.
  bool is_aligned;
  std::size_t middle = 1;
  /// Whether the compiler makes vector code only of loops that ask for it.
  bool needs_hints = false;
};

/// A launch's terms as OpenCL C. kernels/process/pack.cl describes what it defines.
struct HookCode {
  struct Parameter {
    enum class Kind { number, read, written };

    TermId term;
    Kind kind;

    auto operator<=>(const Parameter&) const = default;
  };

  std::string source;
  /// HOOK_PARAMETERS, which end in the table if that has any entries.
  std::vector<Parameter> parameters;
  std::vector<std::uint64_t> table;
  DType table_type;
};

/// The terms that a kernel's `src` and `dst` hold, and those that its pass takes and gives.
struct HookEnds {
  std::optional<TermId> source;
  TermId target;
  std::vector<TermId> loads;
  std::vector<TermId> results;
  /// Unless 0, the load hook's index is `row << 32 | column`, in rows of this length. What depends
  /// on only one of them can then leave a loop over the other. The terms have few enough elements.
  std::size_t row_length = 0;
};

/// Collects the functions and the parameters of one kernel's hooks.
class HookWriter {
 public:
  HookWriter(const Terms& terms, const Packing& packing);

  /// Defines `name`_element and `name`_elements, for terms of one size and type.
  void write_load(std::string_view name, const Cone& cone, std::span<const TermId> loads,
                  std::optional<TermId> source = {}, std::size_t row_length = 0);
  void write_store(const Launch& launch, const HookEnds& ends);
  /// It replaces the first pass's results by the term that the second has `taken`.
  void write_middle(const Launch::Middle& middle, TermId taken);

  // Each of these defines something, unless it has before, and gives its name.
  std::string parameter(TermId id, HookCode::Parameter::Kind kind);
  std::string function(const Formula& formula);
  std::string pack_type(DType dtype, std::size_t pack);

  HookCode code(const HookEnds& ends) &&;

 private:
  /// What stands round a hook's loop over the elements of a pack.
  struct Frame {
    std::size_t pack = 1;
    std::string before{};
    std::string after{};
  };
  /// The hook that is being written, for one element and for a pack.
  struct Hook {
    std::set<TermId> reads{};
    std::optional<TermId> source{};
    IndexSum index{};
    bool has_rows = false;
    std::map<std::pair<TermId, IndexSum>, std::string> values{};
    std::map<IndexSum, IndexCode::Access> accesses{};
    /// The variables that hold what it has read.
    std::vector<std::pair<DType, std::string>> inputs{};
    Frame single{};
    Frame packed{};
    std::string body{};
    /// Whether it calls one of kernels/core/real_functions.cl, and whether it has complex values,
    /// with which LLVM cannot vectorise a loop.
    bool has_series = false;
    bool has_formula = false;
    bool has_pairs = false;
  };

  void begin(const Cone& cone, std::size_t pack, std::size_t count);
  void finish(std::string_view name, std::string_view parameters, std::string_view further);
  /// To a parameter of its own, unless `to` names one.
  void write(TermId output, std::string to, const std::string& streams);
  void declare(const std::string& type, const std::string& name);
  std::string pointer_to(TermId id);
  std::string variable(DType dtype, const std::string& value);
  std::string value_at(TermId id, const IndexSum& index);
  std::string view_at(const Term& view, const IndexSum& index);
  std::string function_at(const Term& term, const IndexSum& index);
  /// Defines the two functions that fetch from an index, and has each frame call its own.
  std::string fetch(std::string_view what, DType dtype, const std::string& arguments,
                    const IndexSum& index);
  std::string index_value(DType dtype, const IndexSum& index, std::string_view what = "INDEX");
  std::string read(TermId id, const IndexSum& index, const std::string& outside = "0");

  const Terms& terms_;
  Packing packing_;
  Indexing indexing_;
  IndexCode index_code_;
  Hook hook_;

  std::vector<HookCode::Parameter> parameters_;
  std::map<HookCode::Parameter, std::string> parameter_names_;
  std::string parameter_list_;
  std::string argument_list_;
  std::set<std::string> libraries_{"core/complex_functions.cl"};
  std::set<std::string> pack_types_;
  std::map<std::string, std::string> formulas_;
  std::size_t variables_ = 0;
  std::string types_;
  std::string functions_;
};

HookCode write_hooks(const Terms& terms, const Launch& launch, const HookEnds& ends,
                     const Packing& packing);

}  // namespace ndcl::fusion
