#pragma once

#include <complex>
#include <filesystem>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "ndcl/core/path.hpp"
#include "ndcl/data/ndarray.hpp"
#include "ndcl/engines/window.hpp"

namespace ndcl::test {

using Random = std::mt19937_64;
using Wide = std::complex<long double>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// A whole number from `low` to `high`, the same with every standard library.
std::size_t pick(Random& random, std::size_t low, std::size_t high);

template <class T>
T pick_from(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[pick(random, 0, choices.size() - 1)];
}

std::vector<DType> all_types();

/// Integers over their whole range, and floating values from -50 to 150.
NDArray random_array(Random& random, const Shape& shape, DType dtype);

/// Puts one of these values in about every 200th element of a floating array.
void sprinkle(Random& random, NDArray& array, std::initializer_list<float> specials);

std::vector<Border> random_borders(Random& random, std::size_t rank);

/// A shape with lengths of 1, 2, primes and multiples of 16 among them, and at most `most`
/// elements.
Shape awkward_shape(Random& random, std::size_t rank, std::size_t most);

template <class T>
NDArray vector_of(std::vector<T> values) {
  const Shape shape{values.size()};
  return {shape, std::move(values)};
}

std::vector<Wide> widened(const NDArray& array);

/// The same shape, type and bytes.
bool identical(const NDArray& a, const NDArray& b);

/// A folder that is removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return text_of(path_ / path_of(name)); }

  /// Returns the file's path.
  std::string write(const std::string& name,
                    const std::string& contents) const;  // NOLINT(modernize-use-nodiscard)

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& path);

}  // namespace ndcl::test
