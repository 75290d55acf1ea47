#pragma once

#include <algorithm>
#include <cstddef>
#include <iosfwd>
#include <memory>
#include <utility>
#include <vector>

#include "ndcl/core/shape.hpp"
#include "ndcl/data/host_view.hpp"
#include "ndcl/runtime/argument.hpp"
#include "ndcl/runtime/stream.hpp"

namespace ndcl::detail {
class Storage;
struct Views;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

/// What a host view can show: the array's own element type, or std::byte for its raw bytes.
template <class T>
concept Viewable = Element<T> || std::same_as<T, std::byte>;

template <class T>
concept OpenCLImage = std::same_as<T, cl::Image1D> || std::same_as<T, cl::Image2D> ||
    std::same_as<T, cl::Image3D> || std::same_as<T, cl::Image2DArray>;

/// Where an array lies in a caller's buffer, in bytes. A row is along axis 0, and a slice along the
/// axes 0 and 1. A pitch of 0 leaves no gap.
struct BufferLayout {
  std::size_t offset = 0;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

/// A dense array with mirrors on the host, in a cl::Buffer and in a cl::Image, each made on first
/// use. Every access says whether it reads, overwrites or updates, and values follow on their own.
///
/// An array is on one CLapp at a time and moves when another uses it. Threads may share it as they
/// would a std::vector: any number may read, and frames that do not overlap may be written.
class NDArray {
 public:
  /// An array without elements. A moved-from one has none either, and any access to it throws.
  NDArray() = default;

  /// Zeros. No memory is taken until they are used.
  NDArray(const Shape& shape, DType dtype);
  explicit NDArray(const ArraySpec& spec) : NDArray(spec.shape, spec.dtype) {}

  /// Takes over a vector of `shape.count()` elements; move it in and nothing is copied.
  template <Element T>
  NDArray(const Shape& shape, std::vector<T> values) : NDArray(shape, dtype_of<T>) {
    check_count(values.size());
    if constexpr (std::same_as<T, bool>) {
      std::ranges::copy(values, overwrite<bool>().begin());
    } else {
      const auto owner = std::make_shared<std::vector<T>>(std::move(values));
      adopt({owner, reinterpret_cast<std::byte*>(owner->data())});
    }
  }

  /// Zeros with another array's shape and type. `clone` takes the values as well.
  static NDArray like(const NDArray& other) { return NDArray(other.spec()); }

  /// Zeros whose host mirror is page-locked, so that transfers are fast and do not block.
  static NDArray pinned(const Stream& stream, const Shape& shape, DType dtype);

  /// Works in the caller's memory, which must outlive the array and its frames. That holds the
  /// latest values after a host access and once they are gone. You may write to it whenever it
  /// holds them and no device is at work on it, so each launch or run uploads it anew.
  /// `borrow(...).clone()` copies once instead.
  template <class T>
  requires Element<std::remove_const_t<T>>
  static NDArray borrow(const Shape& shape, T* values) {
    return borrow_host({shape, dtype_of<std::remove_const_t<T>>}, values, std::is_const_v<T>);
  }

  /// The same for a buffer in the stream's context, which holds the latest values after `buffer`.
  /// Write to it on the stream's queue. With gaps, or at an offset that no sub-buffer can have,
  /// kernels work on a dense copy on the device.
  static NDArray borrow(const Stream& stream, const Shape& shape, DType dtype,
                        const cl::Buffer& values, const BufferLayout& layout = {});

  /// The same for an image, which holds the latest values after `image` or `buffer`. The array has
  /// the numbers that are stored, and several channels on a first axis. A kernel that declares an
  /// image gets this one if it has a single channel, of floats or plain integers.
  static NDArray borrow(const Stream& stream, const cl::Image& values);

  NDArray(NDArray&& other) noexcept;
  /// Takes the other's storage. To set the values of a frame, see `copy_from`.
  NDArray& operator=(NDArray&& other) & noexcept;
  ~NDArray() = default;

  [[nodiscard]] const ArraySpec& spec() const& { return spec_; }
  [[nodiscard]] ArraySpec spec() const&& { return spec_; }
  [[nodiscard]] const Shape& shape() const& { return spec_.shape; }
  [[nodiscard]] Shape shape() const&& { return spec_.shape; }
  [[nodiscard]] DType dtype() const { return spec_.dtype; }
  [[nodiscard]] std::size_t count() const { return shape().count(); }
  [[nodiscard]] std::size_t bytes() const { return spec_.bytes(); }
  /// Bits in one element.
  [[nodiscard]] std::size_t bit_depth() const { return 8 * size_of(dtype()); }

  /// Host access. Each waits for the device as far as needed, and throws UsageError for a wrong T.
  /// A pointer or span into a view is valid only as long as the view.
  template <Viewable T>
  [[nodiscard]] HostView<const T> read() const {
    return view<const T>(Access::read);
  }
  template <Viewable T>
  [[nodiscard]] HostView<T> overwrite() {
    return view<T>(Access::overwrite);
  }
  template <Viewable T>
  [[nodiscard]] HostView<T> update() {
    return view<T>(Access::update);
  }

  /// A copy of the values, with axis 0 varying fastest.
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const {
    const HostView<const T> values = read<T>();
    return std::vector<T>(values.begin(), values.end());
  }

  /// Device access for your own OpenCL calls. Issue them on the stream's queue before the next
  /// access to the array, and ask again each time. An empty array's buffer is null.
  [[nodiscard]] cl::Buffer buffer(const Stream& stream) const;
  [[nodiscard]] cl::Buffer buffer(const Stream& stream, Access access);

  /// The same as an image. Axis 0 is its width, axis 1 its height and axis 2 its depth or layer.
  /// One more axis, the last or else the first, has up to four channels. A complex value has two.
  template <OpenCLImage Image>
  [[nodiscard]] Image image(const Stream& stream) const {
    return image_for<Image>(stream, Access::read);
  }
  template <OpenCLImage Image>
  [[nodiscard]] Image image(const Stream& stream, Access access) {
    return image_for<Image>(stream, access);
  }

  /// Start a transfer that a later access would otherwise wait for. Never needed for correctness.
  void upload(const Stream& stream) const;
  void download(const Stream& stream) const;

  /// Views along the last axis that share this array's storage. `frame` drops that axis and
  /// `frames` keeps it. The last axis counts here even if its length is 1. A view of a const array
  /// can only be read.
  [[nodiscard]] NDArray frame(std::size_t index);
  [[nodiscard]] NDArray frame(std::size_t index) const;
  [[nodiscard]] NDArray frames(std::size_t first, std::size_t count);
  [[nodiscard]] NDArray frames(std::size_t first, std::size_t count) const;

  /// Copies the values of an array of the same shape and type, on whichever side they are.
  /// `stack.frame(i).copy_from(image)` sets a frame.
  void copy_from(const NDArray& source);
  [[nodiscard]] NDArray clone() const;

  /// A stack of `count` copies along a new last axis, made on the device from one upload.
  [[nodiscard]] NDArray replicate(const Stream& stream, std::size_t count) const;

  /// Sets every element. T must be the array's type.
  template <Element T>
  void fill(T value) {
    check_type(dtype_of<T>);
    fill_bytes(&value);
  }

  /// Gives the same elements another shape.
  void reshape(const Shape& shape);

  /// Moves to new storage of another shape. Positions that both have keep their values, and the
  /// others are zero. Frames taken earlier keep the old storage.
  void resize(const Shape& shape);

  /// Whether it was made by `pinned`, for the device of this stream.
  [[nodiscard]] bool is_pinned(const Stream& stream) const;

  /// Whether any element is also the other array's.
  [[nodiscard]] bool overlaps(const NDArray& other) const;

  operator Argument() const { return as_argument(Access::read); }
  operator Argument() { return as_argument(Access::update); }

 private:
  friend Argument overwrite(NDArray& array);
  friend struct detail::Views;

  template <class T>
  HostView<T> view(Access access) const {
    if constexpr (std::same_as<std::remove_const_t<T>, std::byte>) {
      return {open_host(access), Shape{bytes()}};
    } else {
      check_type(dtype_of<std::remove_const_t<T>>);
      return {open_host(access), shape()};
    }
  }

  template <class Image>
  Image image_for(const Stream& stream, Access access) const {
    using detail::ImageType;
    const ImageType type = std::same_as<Image, cl::Image1D>   ? ImageType::image1d
                           : std::same_as<Image, cl::Image2D> ? ImageType::image2d
                           : std::same_as<Image, cl::Image3D> ? ImageType::image3d
                                                              : ImageType::image2d_array;
    return Image(place_for_owner(stream, access, {.is_image = true, .image_type = type})(), true);
  }

  static NDArray borrow_host(const ArraySpec& spec, const void* values, bool is_read_only);
  void adopt(std::shared_ptr<std::byte> values);
  void check_count(std::size_t count) const;
  void check_type(DType wanted) const;
  /// Throws if it is not allowed.
  void begin_access(Access access) const;
  void fill_bytes(const void* element);
  [[nodiscard]] std::shared_ptr<std::byte> open_host(Access access) const;
  [[nodiscard]] cl::Memory place(const Stream& stream, Access access,
                                 detail::Placement placement) const;
  /// The same, with the memory that it borrows brought up to date.
  [[nodiscard]] cl::Memory place_for_owner(const Stream& stream, Access access,
                                           detail::Placement placement) const;
  [[nodiscard]] NDArray slice(std::size_t first, std::size_t count, bool is_read_only) const;
  [[nodiscard]] Argument as_argument(Access access) const;

  ArraySpec spec_{Shape{0}, DType::float32};
  /// Null for an empty array.
  std::shared_ptr<detail::Storage> storage_;
  std::size_t offset_ = 0;
  bool is_read_only_ = false;
  bool may_have_longer_buffer_ = false;
  /// Whether its owner may have changed the memory since the last access.
  bool is_lent_ = false;
  bool is_moved_from_ = false;
};

/// As an argument of a launch: the kernel writes every element, so the old ones are not uploaded.
Argument overwrite(NDArray& array);
inline Argument overwrite(NDArray&& frame) {
  return overwrite(frame);
}

/// Prints shape, type and the first and last few values.
std::ostream& operator<<(std::ostream& out, const NDArray& array);

}  // namespace ndcl
#pragma GCC visibility pop
