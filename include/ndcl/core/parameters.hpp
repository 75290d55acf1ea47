#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndcl/core/parameter_type.hpp"

namespace ndcl::detail {
struct Resolver;
struct Permutation;

/// How an operand goes with the data.
enum class Pairing {
  none,
  per_element,  ///< See `Parameter::is_per_element`.
  same_scene,   ///< See `Parameter::follows_orientation`.
  frame,        ///< As `same_scene`, and it is resampled to the spacing of the data's frames.
  own_grid,     ///< An image that keeps its grid, and only has its axes put in the data's order.
  window,       ///< Its axes lie along those of the step's `axes`, as those of weights do.
  psf           ///< A window that is resampled to the data's spacing.
};

/// The order of axes in which a step gets an array that names them. Its output is put back.
enum class Arrangement {
  as_given,
  frames,     ///< Space first and time last.
  canonical,  ///< As `frames` with space as x, y, z, for a result that depends on the order.
  image,      ///< As `canonical`, for a result with other axes, which stays as it comes.
  counted     ///< Named or not, the axis that the caller's language counts fastest comes first.
};
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

namespace detail {

template <class Type>
concept HasNoText = requires {
  Type::has_no_text;
};

/// Replaces what only the array at hand gives a meaning, and says whether there was any.
template <class T>
bool resolve(T& field, Resolver& resolver) {
  if constexpr (requires { ParameterType<T>::resolve(field, resolver); })
    return ParameterType<T>::resolve(field, resolver);
  return false;

}  // namespace detail

template <class T>
bool resolve(std::optional<T>& field, Resolver& resolver) {
  return field && detail::resolve(*field, resolver);
}
}  // namespace detail

/// What a step's `axes` are if none is listed and the array names its own.
enum class DefaultAxes {
  space,
  space_from_x,  ///< The same, in the order x, y, z.
  space_and_time,
  one_channel,  ///< All but channels, coils, echoes and maps.
  all
};

/// One declared parameter, tied to the field that holds its value.
struct Parameter {
  std::string name;
  std::string help;
  /// The values it takes, in words.
  std::string accepts;
  bool required = false;
  /// The field as text; empty when it is unset.
  std::function<std::string()> get;
  /// Reads text into the field, or throws UsageError.
  std::function<void(std::string_view)> set;
  /// Whether `set` can read back all that `get` writes. An array in memory has no such text.
  bool round_trips = true;

  /// Set it for an Operand whose elements go with the data's at the same positions, as a mask's do.
  /// It is then cut into the same slabs.
  bool is_per_element = false;
  /// Set it for an Operand whose values planning reads. Python and MATLAB then give them at once.
  bool is_read_to_plan = false;
  /// Set it for another Operand that shows what the data does, as a reference image does. If its
  /// file has another orientation, it is flipped and permuted to match, wherever its origin lies.
  bool follows_orientation = false;
  /// Set it for a step's `axes` or `axis` if nothing else tells the axes apart. The step then takes
  /// an array in whatever order it lies in memory.
  bool is_all_about_axes = false;
  /// Set it to the name of a parameter that must not be given beside this one.
  std::string replaces{};
  /// Set it, if the present value would have no effect, to what that takes: "border=constant".
  std::string unread_without{};
  /// For the parameter named `axes`.
  DefaultAxes default_axes = DefaultAxes::space;
  /// For a PerAxis: the value that leaves an axis alone.
  std::optional<double> neutral{};

  ParameterKind kind = ParameterKind::text;
  bool is_list = false;
  bool is_per_axis = false;
  Limits limits{};
  std::vector<std::string> choices{};
  /// `get` and `set` with typed values.
  std::function<ParameterValue()> value{};
  std::function<void(const ParameterValue&)> assign{};

  /// For ndcl's own use.
  std::function<bool(detail::Resolver&)> resolve{};
  detail::Pairing pairing = detail::Pairing::none;
};

/// The parameters of a step. Its options declare them once, and validation, parsing and help all
/// follow from that. The fields must outlive this list.
class Parameters {
 public:
  /// Those that the options of a Step declare.
  template <class Options>
  requires requires { Options::step; }
  explicit Parameters(Options& options) : step_(Options::step) { options.declare(*this); }

  /// Declares a parameter whose default is the field's present value. Set `required` in the result
  /// for one that has none.
  template <class T>
  Parameter& add(std::string_view name, T& field, std::string_view help, Limits limits = {}) {
    return list_.emplace_back(tie(name, field, help, limits));
  }

  /// Takes each undeclared name that starts with `prefix`, and keeps its value by the rest of the
  /// name. Declare a longer prefix first.
  template <class T>
  Parameter& add_family(const std::string& prefix, std::map<std::string, T>& field,
                        std::string_view help) {
    using Type = ParameterType<T>;
    const auto members = [&field, prefix] {
      std::vector<Parameter> all;
      all.reserve(field.size());
      for (auto& [name, value] : field) all.push_back(tie(prefix + name, value, "", {}));
      return all;
    };
    const auto assign = [&field](const std::string& name, const ParameterValue& value) {
      field.insert_or_assign(name, detail::from_value<T>(value, {}));
    };
    families_.push_back({prefix, list_.size(), members, assign});
    return list_.emplace_back(
        Parameter{.name = prefix + "<name>",
                  .help = std::string(help),
                  .accepts = Type::describe({}),
                  .get = [] { return std::string(); },
                  .set = [](std::string_view /*text*/) {},
                  .kind = detail::kind_of<T>(),
                  .value = [] { return ParameterValue(); },
                  .assign = [](const ParameterValue& /*value*/) {},
                  .resolve = [](detail::Resolver& /*unused*/) { return false; }});
  }

  /// Each sets a parameter. They throw UsageError for an unknown name or an unfit value.
  void set(std::string_view name, std::string_view text) const;
  void assign(std::string_view name, const ParameterValue& value) const;

  /// The declaration that takes a name, which may be a family's. Null if there is none.
  [[nodiscard]] const Parameter* find(std::string_view name) const;

  /// Throws UsageError if a field is out of its limits or without effect, or a required one is
  /// unset.
  void validate() const;

  /// The step as `Pipeline::parse` reads it: "mean size=3 border=shrink".
  [[nodiscard]] std::string text() const;

  [[nodiscard]] const std::vector<Parameter>& list() const { return list_; }

  /// For ndcl's own use.
  void set_arrangement(detail::Arrangement arrangement) { arrangement_ = arrangement; }

 private:
  template <class Options, class Self>
  friend class Step;

  struct Family {
    std::string prefix;
    /// Its place in the list.
    std::size_t index;
    std::function<std::vector<Parameter>()> members;
    std::function<void(const std::string&, const ParameterValue&)> assign;
  };

  template <class T>
  static Parameter tie(std::string_view name, T& field, std::string_view help, Limits limits) {
    using Type = ParameterType<T>;
    constexpr bool is_list = requires {
      Type::is_list;
    };
    constexpr bool is_per_axis = requires {
      Type::is_per_axis;
    };
    return {.name = std::string(name),
            .help = std::string(help),
            .accepts = Type::describe(limits),
            .get = [&field] { return Type::format(field); },
            .set = [&field, limits](std::string_view text) { field = Type::parse(text, limits); },
            .round_trips = !detail::HasNoText<Type>,
            .kind = detail::kind_of<T>(),
            .is_list = is_list,
            .is_per_axis = is_per_axis,
            .limits = limits,
            .choices = detail::choices_of<T>(),
            .value = [&field] { return detail::to_value(field); },
            .assign =
                [&field, limits](const ParameterValue& value) {
                  field = detail::from_value<T>(value, limits);
                },
            .resolve =
                [&field](detail::Resolver& resolver) { return detail::resolve(field, resolver); }};
  }

  /// The families' present members, each declared as its family is.
  [[nodiscard]] std::vector<Parameter> members() const;

  /// The text, if that says everything, or else nothing.
  [[nodiscard]] std::string identity() const;
  bool resolve(detail::Resolver& resolver) const;
  /// Makes them say the same of an array whose axes are permuted, if they can.
  [[nodiscard]] bool permute_axes(const detail::Permutation& permutation) const;

  std::string step_;
  std::vector<Parameter> list_;
  std::vector<Family> families_;
  detail::Arrangement arrangement_ = detail::Arrangement::as_given;
};

}  // namespace ndcl
#pragma GCC visibility pop
