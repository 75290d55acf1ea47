#pragma once

#include <array>
#include <optional>

#include "data/image_format.hpp"
#include "data/range_set.hpp"
#include "ndcl/runtime/argument.hpp"
#include "runtime/runtime.hpp"

namespace ndcl::detail {

/// Part of a storage's buffer in the form that a kernel asks for: an image, a sub-buffer, or a
/// separate buffer where the part is not aligned for one. Or a caller's memory that is no dense
/// buffer.
class Satellite {
 public:
  /// As OpenCL's rectangles, in bytes.
  struct Rectangle {
    std::size_t offset;
    std::array<std::size_t, 3> region;
    std::size_t row_pitch;
    std::size_t slice_pitch;

    [[nodiscard]] bool is_dense() const {
      return (region[1] == 1 || row_pitch == region[0]) &&
             (region[2] == 1 || slice_pitch == region[0] * region[1]);
    }
  };

  static Satellite lent(const cl::Buffer& buffer, const Rectangle& rectangle);
  static Satellite lent(const cl::Image& image, const ImageContents& contents);
  static Satellite image(Runtime& runtime, ByteRange range, const ArraySpec& spec,
                         Placement placement);
  static Satellite sub_buffer(const cl::Buffer& parent, ByteRange range);
  static Satellite separate_buffer(Runtime& runtime, ByteRange range);

  [[nodiscard]] bool is_image(const ArraySpec& spec, Placement placement) const {
    return serves_kernels_ && image_type_ == placement.image_type && image_spec_ == spec &&
           image_values_ == placement.image_values;
  }
  [[nodiscard]] bool is_sub_buffer() const { return is_sub_buffer_; }
  [[nodiscard]] bool is_separate_buffer() const { return !is_sub_buffer_ && !image_type_; }

  [[nodiscard]] ByteRange range() const { return range_; }
  [[nodiscard]] const cl::Memory& memory() const { return memory_; }

  void copy_from(Runtime& runtime, const Queue& queue, const cl::Buffer& parent) const;
  void copy_to(Runtime& runtime, const Queue& queue, const cl::Buffer& parent);

  /// `newest` means that no other mirror has these values. A sub-buffer has no state of its own.
  enum class State { stale, current, newest };
  State state = State::stale;

 private:
  Satellite(ByteRange range, cl::Memory memory) : range_(range), memory_(std::move(memory)) {}
  [[nodiscard]] std::array<std::size_t, 3> region() const;
  void repack(Runtime& runtime, const Queue& queue, const cl::Buffer& parent,
              const char* kernel) const;

  ByteRange range_;
  cl::Memory memory_;
  bool is_sub_buffer_ = false;
  bool serves_kernels_ = true;
  std::optional<Rectangle> rectangle_;
  std::optional<ImageType> image_type_;
  ArraySpec image_spec_;
  ImageValues image_values_ = ImageValues::plain;
  Shape pixels_;
  /// Set if the channels lie otherwise in the image than in the array, or are more.
  std::optional<ImageLayout> repacked_;
  /// Holds an image's pixels on their way, where they cannot be copied directly.
  cl::Buffer staging_;
};

}  // namespace ndcl::detail
