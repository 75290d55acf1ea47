#include "io/datasets/packing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/promotion.hpp"
#include "io/datasets/attributes.hpp"

namespace ndcl::hdf5 {
namespace {

bool is_double(hid_t dataset, const char* name) {
  if (H5Aexists(dataset, name) <= 0) return false;
  return dtype_in(Id(H5Aget_type(Id(H5Aopen(dataset, name, H5P_DEFAULT))))) == DType::float64;
}

template <class T>
void unpack_each(const Packing& packing, std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    T value;
    std::memcpy(&value, &bytes[at], sizeof(T));
    const double number = value;
    value = std::ranges::count(packing.missing, number) > 0
                ? NAN
                : static_cast<T>(number * packing.scale + packing.offset);
    std::memcpy(&bytes[at], &value, sizeof(T));
  }
}

}  // namespace

std::optional<Packing> Packing::of(hid_t dataset, DType stored) {
  if (stored == DType::boolean || is_complex(stored)) return std::nullopt;
  const std::vector<double> scale = numbers_in(dataset, "scale_factor");
  const std::vector<double> offset = numbers_in(dataset, "add_offset");
  // A factor for each axis is that of a pyramid's level.
  Packing packing{stored, scale.size() == 1 ? scale.front() : 1,
                  offset.size() == 1 ? offset.front() : 0, numbers_in(dataset, "_FillValue")};
  for (const double number : numbers_in(dataset, "missing_value"))
    packing.missing.push_back(number);
  std::erase_if(packing.missing, [](double number) { return std::isnan(number); });
  for (double& number : packing.missing) {
    if (stored == DType::float32) number = static_cast<float>(number);
  }
  if (packing.scale == 1 && packing.offset == 0) {
    if (is_integer(stored) || packing.missing.empty()) return std::nullopt;
    return packing;
  }
  const bool is_wide = is_double(dataset, "scale_factor") || is_double(dataset, "add_offset");
  packing.dtype = is_wide ? DType::float64 : averaging_type(stored);
  return packing;
}

void Packing::unpack(std::span<std::byte> bytes) const {
  (dtype == DType::float32 ? unpack_each<float> : unpack_each<double>)(*this, bytes);
}

}  // namespace ndcl::hdf5
