#include "io/mat/elements.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "io/elements.hpp"
#include "io/mat/types.hpp"

namespace ndcl {
namespace {

constexpr std::size_t word_bytes = 4;

/// Only damage puts a number into a class that cannot hold it, and casting that is undefined.
template <class To, class From>
To as_class(From number) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (!(number > static_cast<From>(Limits::min()))) return Limits::min();
    if (number >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(number);
}

/// Writes every `step`th component.
void spread(DType stored, std::span<const std::byte> from, DType component, std::byte* to,
            std::size_t step) {
  dispatch(stored, [&]<class From>(From /*unused*/) {
    dispatch(component, [&]<class To>(To /*unused*/) {
      if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
        const auto* const numbers = reinterpret_cast<const From*>(from.data());
        auto* const values = reinterpret_cast<To*>(to);
        const std::size_t count = from.size() / sizeof(From);
        const std::size_t stride = std::is_floating_point_v<To> ? step : 1;
        for (std::size_t i = 0; i < count; ++i) values[i * stride] = as_class<To>(numbers[i]);
      }
    });
  });
}

}  // namespace

std::size_t MatElements::word() {
  std::array<char, word_bytes> bytes{};
  read(std::as_writable_bytes(std::span(bytes)));
  return number_in({bytes.data(), bytes.size()}, order_);
}

MatElement MatElements::next() {
  const std::size_t first = word();
  // Up to four bytes of data share the tag.
  const bool is_small = first >> 16 != 0;
  const std::size_t bytes = is_small ? first >> 16 : word();
  if (is_small && bytes > word_bytes) fail();
  return {first & 0xffff, bytes, position(),
          position() + (is_small ? word_bytes : round_up(bytes, mat_tag_bytes))};
}

MatElement MatElements::after(const MatElement& element) {
  skip_to(element.end);
  return next();
}

std::string MatElements::text(const MatElement& element) {
  // In pieces, so that a false length takes no more memory than there are bytes.
  constexpr std::size_t piece = std::size_t{1} << 16;
  std::string data;
  if (!has_room(element.bytes)) fail();
  while (is_good() && data.size() < element.bytes) {
    const std::size_t done = data.size();
    data.resize(std::min(element.bytes, done + piece));
    read(std::as_writable_bytes(std::span(data)).subspan(done));
  }
  skip_to(element.end);
  return is_good() ? data : "";
}

std::vector<std::size_t> MatElements::words(const MatElement& element) {
  if (element.type != miINT32 && element.type != miUINT32) fail();
  const std::string data = text(element);
  std::vector<std::size_t> numbers(data.size() / word_bytes);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = number_in(std::string_view(data).substr(i * word_bytes, word_bytes), order_);
  return numbers;
}

std::size_t MatElements::count_of(const MatElement& element) {
  const std::optional<DType> stored = dtype_stored_as(element.type);
  return stored ? element.bytes / size_of(*stored) : 0;
}

void MatElements::read_numbers(const MatElement& element, DType dtype, std::span<std::byte> values,
                               bool are_imaginary) {
  if (values.empty()) return;
  const std::optional<DType> stored = dtype_stored_as(element.type);
  if (!stored || position() + values.size() / size_of(dtype) * size_of(*stored) >
                     element.start + element.bytes)
    return fail();
  if (*stored == (dtype == DType::boolean ? DType::uint8 : dtype)) {
    read(values);
    return to_native_order(values, size_of(dtype), order_);
  }

  constexpr std::size_t chunk = std::size_t{1} << 15;
  const DType component = real_of(dtype);
  while (is_good() && !values.empty()) {
    const std::size_t count = std::min(chunk, values.size() / size_of(dtype));
    stored_.resize(count * size_of(*stored));
    read(stored_);
    to_native_order(stored_, size_of(*stored), order_);
    spread(*stored, stored_, component, &values[are_imaginary ? size_of(component) : 0],
           is_complex(dtype) ? 2 : 1);
    values = values.subspan(count * size_of(dtype));
  }
}

}  // namespace ndcl
