// The library's functions of Arrays, with its names and its order of arguments. ndcl.numpy gives
// them NumPy's.

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "devices.hpp"
#include "ndcl/engines/truncated.hpp"
#include "ndcl/ndcl.hpp"
#include "ndcl/ops/measure/parts.hpp"
#include "variable.hpp"

namespace ndcl::python {
namespace {

/// Turns the arguments of one call into what a function takes.
class Arguments {
 public:
  explicit Arguments(const nb::args& given) : given_(given) {
    std::vector<nb::handle> objects;
    for (const nb::handle one : given) {
      if (nb::isinstance<nb::list>(one)) {
        for (const nb::handle item : one) objects.push_back(item);
      }
      objects.push_back(one);
    }
    leader_ = leader_among(objects);
  }

  template <class T>
  [[nodiscard]] auto get(std::size_t place) const {
    return from(given_[place], std::type_identity<std::remove_cvref_t<T>>());
  }

 private:
  template <class T>
  [[nodiscard]] T from(nb::handle object, std::type_identity<T> /*type*/) const {
    if constexpr (std::is_same_v<T, Array>) {
      Array array = operand_of(object, leader_);
      if (variable_in(object) != nullptr || Where(array).app()) return array;
      return full(leader_ != nullptr ? Where(*leader_) : Where(app_for("")), {}, array);
    } else if constexpr (std::is_same_v<T, Where>) {
      return app_for(nb::cast<std::string>(object));
    } else if constexpr (std::is_same_v<T, DType>) {
      return dtype_from(object);
    } else if constexpr (std::is_same_v<T, Shape>) {
      return Shape(from(object, std::type_identity<std::vector<std::size_t>>()));
    } else if constexpr (std::is_same_v<T, Axes>) {
      return from(object, std::type_identity<std::vector<int>>());
    } else if constexpr (std::is_same_v<T, AxisName>) {
      return from(object, std::type_identity<int>());
    } else if constexpr (std::is_same_v<T, SearchSide>) {
      return nb::cast<bool>(object) ? SearchSide::right : SearchSide::left;
    } else if constexpr (std::is_enum_v<T>) {
      return ParameterType<T>::parse(nb::cast<std::string>(object), {});
    } else if constexpr (std::is_same_v<T, bool>) {
      return static_cast<bool>(nb::bool_(object));
    } else {
      if (T value{}; nb::try_cast(object, value)) return value;
      const std::string text = nb::repr(object).c_str();
      if (PyIndex_Check(object.ptr()) != 0) throw UsageError(text + " is out of range here");
      throw TypeError(text + " is not the kind of number that is needed here");
    }
  }

  template <class T>
  [[nodiscard]] std::optional<T> from(nb::handle object,
                                      std::type_identity<std::optional<T>> /*type*/) const {
    return object.is_none() ? std::nullopt : std::optional(from(object, std::type_identity<T>()));
  }

  template <class T>
  [[nodiscard]] std::vector<T> from(nb::handle object,
                                    std::type_identity<std::vector<T>> /*type*/) const {
    std::vector<T> all;
    for (const nb::handle one : object) all.push_back(from(one, std::type_identity<T>()));
    return all;
  }

  const nb::args& given_;
  const Array* leader_;
};

nb::object result_of(Array array) {
  return wrapped(std::move(array));
}

nb::object result_of(std::vector<Array> arrays) {
  nb::list all;
  for (Array& array : arrays) all.append(wrapped(std::move(array)));
  return all;
}

nb::object result_of(const std::pair<Array, Array>& pair) {
  return result_of(std::vector{pair.first, pair.second});
}

nb::object result_of(const Unique& unique) {
  return result_of(std::vector{unique.values, unique.indices, unique.inverse, unique.counts});
}

nb::object result_of(const Eigensystem& system) {
  return result_of(std::vector{system.values, system.vectors});
}

/// Its Python form takes all arguments, by their places. Any may wait for the device.
template <class Result, class... Parameters>
void define(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
  module.def(name, [function](const nb::args& given) {
    if (given.size() != sizeof...(Parameters)) throw nb::type_error("a wrong count of arguments");
    const Arguments arguments(given);
    auto values = [&]<std::size_t... places>(std::index_sequence<places...>) {
      return std::tuple{arguments.get<Parameters>(places)...};
    }
    (std::index_sequence_for<Parameters...>());
    return result_of(recording(SIZE_MAX, [&] { return std::apply(function, std::move(values)); }));
  });
}

/// The numbers of an axis, a name, a sequence of those, or None for all.
std::vector<std::size_t> axis_numbers(const Variable& variable, nb::handle given) {
  const Array& x = variable.array;
  std::vector<std::size_t> numbers;
  const auto add = [&](nb::handle axis) {
    if (!nb::isinstance<nb::str>(axis)) {
      const Py_ssize_t number = PyNumber_AsSsize_t(axis.ptr(), nullptr);
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
      const auto rank = static_cast<Py_ssize_t>(x.rank());
      if (number < -rank || number >= rank) {
        throw AxisError("axis " + std::to_string(number) + " is out of bounds for an array of " +
                        std::to_string(rank) + " axes");
      }
      return numbers.push_back(number < 0 ? number + rank : number);
    }
    const std::vector<std::size_t> named =
        listed_axes(x, ParameterType<Axes>::parse(nb::cast<std::string>(axis), {}));
    numbers.insert(numbers.end(), named.begin(), named.end());
  };
  if (given.is_none()) return listed_axes(x, {});
  if (nb::isinstance<nb::str>(given) || PyIndex_Check(given.ptr()) != 0) {
    add(given);
  } else {
    for (const nb::handle axis : given) add(axis);
  }
  return numbers.empty() ? numbers : listed_axes(x, Axes(numbers.begin(), numbers.end()));
}

std::vector<Array> arrays_in(const nb::list& variables) {
  std::vector<Array> arrays;
  for (const nb::handle one : variables) arrays.push_back(nb::cast<Variable&>(one).on_device());
  return arrays;
}

void wait_for(const nb::list& variables) {
  const std::vector<Array> arrays = arrays_in(variables);
  const nb::gil_scoped_release unlocked;
  wait(arrays);
}

nb::list passes_for(const nb::list& variables) {
  const std::vector<Array> arrays = arrays_in(variables);
  nb::list all;
  for (const Plan::Pass& pass : recording(SIZE_MAX, [&] { return explain(arrays); }))
    all.append(nb::make_tuple(pass.description, pass.output.shape.count(),
                              name_of(pass.output.dtype), pass.source));
  return all;
}

/// A function from a list of Arrays to a list of them, which is held only while it is called.
class Recorded {
 public:
  Recorded() : compiled_(trace) {}

  [[nodiscard]] nb::object call(const nb::callable& function, const nb::list& arguments) const {
    const std::vector<Array> arrays = arrays_in(arguments);
    current() = function;
    return result_of(compiled_.call(arrays));
  }

 private:
  static nb::handle& current() {
    thread_local nb::handle function;
    return function;
  }

  static std::vector<Array> trace(std::span<const Array> arguments) {
    const nb::handle function = current();
    return arrays_in(
        nb::cast<nb::list>(function(result_of(std::vector(arguments.begin(), arguments.end())))));
  }

  Compiled compiled_;
};

/// Each draw of a generator in Python has a seed of its own.
template <auto draw, class... Parameters>
Array drawn(Array seed, Parameters... parameters) {
  const Where where(seed);
  return (RandomGenerator(where, std::move(seed)).*draw)(std::move(parameters)...);
}

Array reshaped(Array x, std::vector<std::int64_t> lengths, bool is_row_major) {
  // Reversing the axes would cost a file's header some of its fields.
  if (!is_row_major ||
      std::ranges::equal(x.shape(), lengths, std::cmp_equal<std::size_t, std::int64_t>))
    return reshape(std::move(x), lengths);
  std::ranges::reverse(lengths);
  return permute_dims(reshape(permute_dims(std::move(x)), lengths));
}

void define_shaping(nb::module_& module) {
  define(module, "astype", astype);
  define(module, "full", full);
  define(module, "full_like", full_like);
  using Number = const Array&;
  define(module, "arange",
         nb::overload_cast<const Where&, Number, Number, Number, std::optional<DType>>(arange));
  define(module, "linspace", linspace);
  define(module, "reshape", reshaped);
  define(module, "permute_dims", permute_dims);
  define(module, "moveaxis", moveaxis);
  define(module, "expand_dims", expand_dims);
  define(module, "squeeze", squeeze);
  define(module, "broadcast_to", broadcast_to);
  define(module, "flip", flip);
  define(module, "roll", roll);
  define(module, "pad", pad);
  define(module, "tile", tile);
  define(module, "repeat", nb::overload_cast<Array, std::size_t, AxisName>(repeat));
  define(module, "repeat_by", nb::overload_cast<Array, Array, AxisName>(repeat));
  define(module, "concat", concat);
  define(module, "diff", diff);
  define(module, "take_along_axis", take_along_axis);
  define(module, "nonzero", nonzero);
}

void define_reductions(nb::module_& module) {
  define(module, "truncated_sums", detail::truncated_sums);
  define(module, "otsu_counts", detail::otsu_counts);
  define(module, "otsu_levels", detail::otsu_levels);
  using Reduction = Array (*)(Array, const Axes&, bool);
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, Reduction>>{{"sum", sum},
                                                                {"prod", prod},
                                                                {"mean", mean},
                                                                {"min", min},
                                                                {"max", max},
                                                                {"any", any},
                                                                {"all", all},
                                                                {"count_nonzero", count_nonzero},
                                                                {"argmin", argmin},
                                                                {"argmax", argmax},
                                                                {"median", median},
                                                                {"nansum", nansum},
                                                                {"nanprod", nanprod},
                                                                {"nanmean", nanmean},
                                                                {"nanmin", nanmin},
                                                                {"nanmax", nanmax},
                                                                {"nanargmin", nanargmin},
                                                                {"nanargmax", nanargmax},
                                                                {"nanmedian", nanmedian}})
    define(module, name, function);
  define(module, "variance", variance);
  define(module, "nanvariance", nanvariance);
  define(module, "vector_norm", vector_norm);
  define(module, "percentile", percentile);
  define(module, "nanpercentile", nanpercentile);
  define(module, "cumulative_sum", cumulative_sum);
  define(module, "cumulative_prod", cumulative_prod);
  define(module, "sort", sort);
  define(module, "argsort", argsort);
  define(module, "searchsorted", searchsorted);
  define(module, "unique_all", unique_all);
  define(module, "unique_values", unique_values);
  define(module, "unique_counts", unique_counts);
  define(module, "bincount", bincount);
  define(module, "weighted_bincount", weighted_bincount);
}

void define_algebra(nb::module_& module) {
  define(module, "matmul", matmul);
  define(module, "tensordot", tensordot);
  define(module, "diagonal", diagonal);
  define(module, "inv", inv);
  define(module, "solve", solve);
  define(module, "det", det);
  define(module, "cholesky", cholesky);
  define(module, "eigh", eigh);
  define(module, "eigvalsh", eigvalsh);
  module.attr("max_matrix_order") = max_matrix_order;
  define(module, "fftn", fftn);
  define(module, "ifftn", ifftn);
  define(module, "rfftn", rfftn);
  define(module, "irfftn", irfftn);
  define(module, "hfft", hfft);
  define(module, "ihfft", ihfft);
  define(module, "fftfreq", fftfreq);
  define(module, "rfftfreq", rfftfreq);
  define(module, "uniform", drawn<&RandomGenerator::uniform, Shape, DType>);
  define(module, "normal", drawn<&RandomGenerator::normal, Shape, DType>);
  define(module, "integers",
         drawn<&RandomGenerator::integers, std::int64_t, std::int64_t, Shape, DType>);
  define(module, "poisson", drawn<&RandomGenerator::poisson, Array>);
  define(module, "permutation", drawn<&RandomGenerator::permutation, std::size_t>);
}

}  // namespace

void bind_functions(nb::module_& module) {
  define_shaping(module);
  define_reductions(module);
  define_algebra(module);
  module.def("axis_numbers", axis_numbers, nb::arg(), nb::arg().none());
  module.def("wait", wait_for);
  module.def("explain", passes_for);
  nb::class_<Recorded>(module, "Recorded").def(nb::init<>()).def("call", &Recorded::call);
}

}  // namespace ndcl::python
