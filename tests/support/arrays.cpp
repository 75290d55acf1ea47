#include "support/arrays.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace ndcl::test {

std::size_t pick(Random& random, std::size_t low, std::size_t high) {
  return low + random() % (high - low + 1);
}

std::vector<DType> all_types() {
  std::vector<DType> types;
  for (std::size_t i = 0; i < names_of(DType{}).size(); ++i) types.push_back(static_cast<DType>(i));
  return types;
}

NDArray random_array(Random& random, const Shape& shape, DType dtype) {
  NDArray array(shape, dtype);
  const auto real = [&] { return static_cast<double>(random() >> 11) * 0x1p-53 * 200 - 50; };
  dispatch(dtype, [&]<class T>(T /*unused*/) {
    for (T& value : array.overwrite<T>()) {
      if constexpr (std::is_same_v<T, bool>) {
        value = random() % 2 == 1;
      } else if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(random());
      } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(real());
      } else {
        value = T(std::complex<double>{real(), real()});
      }
    }
  });
  return array;
}

void sprinkle(Random& random, NDArray& array, std::initializer_list<float> specials) {
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    if constexpr (!std::is_integral_v<T>) {
      const auto values = array.update<T>();
      for (std::size_t i = 0; i <= values.size() / 200; ++i) {
        values[pick(random, 0, values.size() - 1)] = pick_from(random, specials);
      }
    }
  });
}

std::vector<Border> random_borders(Random& random, std::size_t rank) {
  std::vector<Border> borders(rank);
  for (Border& border : borders) border = static_cast<Border>(pick(random, 0, 5));
  return borders;
}

Shape awkward_shape(Random& random, std::size_t rank, std::size_t most) {
  for (;;) {
    Shape shape;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      shape = shape.with(
          axis, pick_from<std::size_t>(random, {1, 2, 2, 3, 4, 5, 7, 8, 11, 16, 17, 31, 32, 37}));
    }
    if (shape.count() <= most) return shape;
  }
}

std::vector<Wide> widened(const NDArray& array) {
  return dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    const auto view = array.read<T>();
    return std::vector<Wide>(view.begin(), view.end());
  });
}

bool identical(const NDArray& a, const NDArray& b) {
  return a.spec() == b.spec() && std::ranges::equal(a.read<std::byte>(), b.read<std::byte>());
}

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() /
            ("ndcl-test-" + std::to_string(std::random_device()()))) {
  std::filesystem::create_directory(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& contents) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return *this / name;
}

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace ndcl::test
