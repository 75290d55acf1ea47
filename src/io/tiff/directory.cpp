#include "io/tiff/directory.hpp"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"

namespace ndcl {
namespace {

template <class T>
std::string native_bytes(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof(T)};
}

/// The last convergent of its continued fraction whose two numbers fit.
std::array<std::uint32_t, 2> nearest_fraction(double value) {
  constexpr double most = UINT32_MAX;
  value = std::clamp(value, 1 / (most - 1), most);
  std::array<double, 2> before{0, 1};
  std::array<double, 2> fraction{1, 0};
  for (double rest = value; fraction[0] / fraction[1] != value;) {
    const double whole = std::floor(rest);
    const std::array next{whole * fraction[0] + before[0], whole * fraction[1] + before[1]};
    if (!(next[0] <= most && next[1] <= most)) break;
    before = std::exchange(fraction, next);
    rest = 1 / (rest - whole);
  }
  return {static_cast<std::uint32_t>(fraction[0]), static_cast<std::uint32_t>(fraction[1])};
}

}  // namespace

TiffDirectories::TiffDirectories(std::string_view description) {
  fields_[TIFFTAG_IMAGEDESCRIPTION] = {TIFF_ASCII, description.size() + 1,
                                       std::string(description) + '\0'};
}

void TiffDirectories::set_short(std::uint16_t tag, std::size_t value, std::size_t times) {
  set_shorts(tag, std::vector(times, static_cast<std::uint16_t>(value)));
}

void TiffDirectories::set_shorts(std::uint16_t tag, std::span<const std::uint16_t> values) {
  fields_[tag] = {TIFF_SHORT,
                  values.size(),
                  {reinterpret_cast<const char*>(values.data()), values.size_bytes()}};
}

void TiffDirectories::set_long(std::uint16_t tag, std::size_t value) {
  fields_[tag] = {TIFF_LONG, 1, native_bytes(static_cast<std::uint32_t>(value))};
}

void TiffDirectories::set_rational(std::uint16_t tag, double value) {
  fields_[tag] = {TIFF_RATIONAL, 1, native_bytes(nearest_fraction(value))};
}

std::string TiffDirectories::bytes(std::span<const Strip> strips, std::size_t following) const {
  std::string classic = bytes_with<std::uint32_t>(strips);
  return classic.size() + following <= UINT32_MAX ? classic : bytes_with<std::uint64_t>(strips);
}

template <class Offset>
std::string TiffDirectories::bytes_with(std::span<const Strip> strips) const {
  constexpr bool is_big = sizeof(Offset) == 8;
  constexpr std::size_t word = sizeof(Offset);
  using EntryCount = std::conditional_t<is_big, std::uint64_t, std::uint16_t>;
  const auto offset = [](std::size_t number) { return native_bytes(static_cast<Offset>(number)); };
  std::map<std::uint16_t, Field> fields = fields_;
  fields[TIFFTAG_STRIPOFFSETS] = {is_big ? TIFF_LONG8 : TIFF_LONG, 1, ""};
  fields[TIFFTAG_STRIPBYTECOUNTS] = fields[TIFFTAG_STRIPOFFSETS];
  const auto directory_bytes = [&] {
    return sizeof(EntryCount) + fields.size() * (4 + 2 * word) + word;
  };

  std::string file = std::endian::native == std::endian::little ? "II" : "MM";
  file += is_big ? native_bytes(std::array<std::uint16_t, 3>{TIFF_VERSION_BIG, word, 0})
                 : native_bytes(std::uint16_t{TIFF_VERSION_CLASSIC});
  file += offset(file.size() + word);
  // What does not fit into an entry follows the first directory, and all pages share it.
  std::string apart;
  for (auto& [tag, field] : fields) {
    if (field.values.size() > word) {
      const std::size_t place = file.size() + directory_bytes() + apart.size();
      apart += std::exchange(field.values, offset(place));
      apart.resize(round_up(apart.size(), 2));
    }
    field.values.resize(word);
  }
  for (const Strip& strip : strips) {
    fields[TIFFTAG_STRIPOFFSETS].values = offset(strip.offset);
    fields[TIFFTAG_STRIPBYTECOUNTS].values = offset(strip.bytes);
    file += native_bytes(static_cast<EntryCount>(fields.size()));
    for (const auto& [tag, field] : fields)
      file.append(native_bytes(std::array{tag, field.type}) + offset(field.count)) += field.values;
    file += offset(&strip == &strips.back() ? 0 : file.size() + word + apart.size());
    file += std::exchange(apart, {});
    fields.erase(TIFFTAG_IMAGEDESCRIPTION);
  }
  // Aligned values can be mapped into memory.
  file.resize(round_up(file.size(), 16));
  return file;
}

}  // namespace ndcl
