#include "fft/transform.hpp"

#include <algorithm>

#include "fft/factors.hpp"
#include "fft/line_transform.hpp"
#include "fft/tables.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// One launch of kernels/fft/modulate.cl.
class Modulation {
 public:
  /// Of a line.
  struct Side {
    std::size_t length;
    std::size_t origin = 0;
  };

  Modulation(const CLapp& app, const Lines& lines, Side from, Side to)
      : kernel_(app.compile("#include <ndcl/fft/modulate.cl>",
                            {{"REAL", opencl_type(real_of(lines.dtype))},
                             {"PART", opencl_type(real_of(lines.dtype))}})
                    .kernel("modulate")),
        layout_{lines.inner, lines.count() * to.length, from, to} {}

  /// `factors` may be empty.
  void run(const Stream& stream, const NDArray& input, NDArray& output, const NDArray& factors,
           double sign_before = 1, double sign_after = 1, double scale = 1) {
    kernel_.launch(stream, in_groups(layout_.count, 128, kernel_), input, overwrite(output),
                   layout_, factors, sign_before, sign_after, scale);
  }

 private:
  Kernel kernel_;
  struct {
    std::size_t inner;
    std::size_t count;
    Side from;
    Side to;
  } layout_;
};

/// The transform of lines whose length has a prime factor too large for any tile; see `chirp`.
class ChirpConvolution {
 public:
  ChirpConvolution(const CLapp& app, const Lines& lines, std::size_t size,
                   const FourierTransform::Lender& lend)
      : size_(size),
        chirp_(roots_as(chirp(lines.length), lines.dtype)),
        spectrum_({size}, lines.dtype),
        padded_spec_{{lines.inner, size, lines.outer}, lines.dtype},
        padded_(lend(padded_spec_)),
        transformed_(lend(padded_spec_)),
        transform_(app, padded_spec_, {1}, false, lend),
        pad_(app, lines, {lines.length, lines.origin}, {size}),
        filter_(app, lines, {size}, {size}),
        crop_(app, lines, {size}, {lines.length, lines.origin}) {
    chirp_.upload(app);
    FourierTransform(app, spectrum_.spec(), {0})
        .forward(app, roots_as(chirp_filter(lines.length, size), lines.dtype), spectrum_);
  }

  void run(const Stream& stream, const NDArray& input, NDArray& output, double sign, double scale) {
    pad_.run(stream, input, *padded_, chirp_, sign);
    transform_.forward(stream, *padded_, *transformed_, 1 / static_cast<double>(size_));
    filter_.run(stream, *transformed_, *padded_, spectrum_);
    transform_.inverse(stream, *padded_, *transformed_);
    crop_.run(stream, *transformed_, output, chirp_, 1, sign, scale);
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    return chirp_.bytes() + spectrum_.bytes() + transform_.scratch_bytes();
  }

 private:
  std::size_t size_;
  NDArray chirp_;
  NDArray spectrum_;
  ArraySpec padded_spec_;
  std::shared_ptr<NDArray> padded_;
  std::shared_ptr<NDArray> transformed_;
  FourierTransform transform_;
  Modulation pad_;
  Modulation filter_;
  Modulation crop_;
};

}  // namespace

FourierTransform::FourierTransform(const CLapp& app, const ArraySpec& spec,
                                   const std::vector<std::size_t>& axes, bool is_centered,
                                   Lender lend) {
  if (!lend) {
    lend = [&](const ArraySpec& wanted) {
      auto array = std::make_shared<NDArray>(wanted);
      static_cast<void>(array->buffer(app, Access::overwrite));
      scratch_bytes_ += array->bytes();
      return array;
    };
  }
  const Shape& shape = spec.shape;
  for (const std::size_t axis : axes) {
    add_axis(app,
             {spec.dtype, shape.stride(axis), 1, shape[axis],
              shape.count() / shape.stride(axis + 1), is_centered ? shape[axis] / 2 : 0},
             lend);
  }
  if (!std::all_of(passes_.begin() + 1, passes_.end(), std::mem_fn(&Pass::works_in_place)))
    spare_ = lend(spec);
}

bool FourierTransform::works_in_place() const {
  return std::ranges::all_of(passes_, &Pass::works_in_place);
}

void FourierTransform::add_axis(const CLapp& app, const Lines& axis, const Lender& lend) {
  const std::vector<std::size_t> lengths = LineTransform::split(app, axis);
  if (lengths.empty()) return add_convolution(app, axis, lend);
  if (lengths.size() == 1) return add_lines(app, axis);

  if (axis.origin > 0) add_shift(app, axis, axis.origin, 0);
  Lines lines{axis.dtype, axis.inner, axis.length, 1, axis.outer};
  for (const std::size_t length : lengths) {
    lines.inner *= std::exchange(lines.length, length);
    lines.rest /= length;
    add_lines(app, lines);
  }
  if (axis.origin > 0) add_shift(app, axis, 0, axis.origin);
}

void FourierTransform::add_lines(const CLapp& app, const Lines& lines) {
  const auto transform = std::make_shared<LineTransform>(app, lines);
  scratch_bytes_ += transform->table_bytes();
  passes_.push_back({std::bind_front(&LineTransform::run, transform), lines.rest == 1});
}

void FourierTransform::add_shift(const CLapp& app, const Lines& axis, std::size_t from,
                                 std::size_t to) {
  const auto shift = std::make_shared<Modulation>(app, axis, Modulation::Side{axis.length, from},
                                                  Modulation::Side{axis.length, to});
  passes_.push_back({[shift](const Stream& stream, const NDArray& input, NDArray& output,
                             double /*sign*/, double scale) {
                       shift->run(stream, input, output, {Shape{0}, input.dtype()}, 1, 1, scale);
                     },
                     false});
}

void FourierTransform::add_convolution(const CLapp& app, const Lines& axis, const Lender& lend) {
  const auto convolution =
      std::make_shared<ChirpConvolution>(app, axis, smooth_length(2 * axis.length - 1), lend);
  scratch_bytes_ += convolution->scratch_bytes();
  passes_.push_back({std::bind_front(&ChirpConvolution::run, convolution), true});
}

void FourierTransform::forward(const Stream& stream, const NDArray& input, NDArray& output,
                               double scale) {
  run(stream, input, output, 1, scale);
}

void FourierTransform::inverse(const Stream& stream, const NDArray& input, NDArray& output,
                               double scale) {
  run(stream, input, output, -1, scale);
}

void FourierTransform::run(const Stream& stream, const NDArray& input, NDArray& output, double sign,
                           double scale) {
  const NDArray* source = &input;
  for (auto pass = passes_.begin(); pass != passes_.end(); ++pass) {
    const auto moves = std::count_if(pass + 1, passes_.end(), std::not_fn(&Pass::works_in_place));
    NDArray& target = moves % 2 == 0 ? output : *spare_;
    pass->run(stream, *source, target, sign, std::exchange(scale, 1));
    source = &target;
  }
}

}  // namespace ndcl::detail
