#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ndcl/ndcl.hpp"
#include "support/arrays.hpp"

// Every step by its definition, in extended precision. This shares no code with the library, and
// nothing here is separable.

#define CHECK_CLOSE(result, expected) \
  CHECK_THAT(::ndcl::test::first_mismatch(result, expected), Catch::Matchers::Equals(""))

namespace ndcl::test {

struct Expected {
  Shape shape;
  std::vector<Wide> values{};
  /// What each error is measured against: for a filter, the largest finite magnitude in its window.
  std::vector<long double> scales{};

  void add(Wide value, long double scale) {
    values.push_back(value);
    scales.push_back(scale);
  }
};

using Words = std::map<std::string, std::string>;

struct Reference {
  /// For the step's own Options, or for its parameters as text.
  std::function<Expected(const NDArray&, const void* options)> of_options;
  std::function<Expected(const NDArray&, const Words&)> of_words;
};

/// By the names of their steps.
std::map<std::string, Reference>& references();

/// A constant of this type adds references: `define(input, options)` for each of the steps.
template <class... Steps>
struct References {
  explicit References(const auto& define) { (add<typename Steps::Options>(define), ...); }

  template <class Options>
  static void add(const auto& define) {
    references()[Options::step] = {[define](const NDArray& input, const void* options) {
                                     return define(input, *static_cast<const Options*>(options));
                                   },
                                   [define](const NDArray& input, const Words& words) {
                                     Options options;
                                     for (const auto& [name, text] : words)
                                       Parameters(options).set(name, text);
                                     return define(input, options);
                                   }};
  }
};

template <class Options>
Expected reference(const NDArray& input, const Options& options) {
  return references().at(Options::step).of_options(input, &options);
}

/// The codes that `expr` and `stencil` have references for. Each suits real and complex values of
/// any size.
std::vector<std::string> reference_codes();
std::vector<std::string> reference_window_codes();

/// Empty if `result` is within 1e-6 (single precision) or 1e-14 of the scales, and has the same
/// NaNs and infinities; or else the first element that is not.
std::string first_mismatch(const NDArray& result, const Expected& expected);

}  // namespace ndcl::test
