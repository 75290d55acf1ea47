#include "io/ismrmrd/readouts.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>
#include <unsupported/Eigen/FFT>

namespace ndcl {
namespace {

using Value = std::complex<float>;
/// A column for each coil.
using Lines = Eigen::MatrixXcf;

/// Keeps a dead coil from being amplified without bound.
constexpr float ridge = 1e-5F;

Lines lines_of(const Readout& readout, std::size_t coils) {
  return Eigen::Map<const Lines, 0, Eigen::OuterStride<>>(
      readout.samples, static_cast<Eigen::Index>(readout.count), static_cast<Eigen::Index>(coils),
      Eigen::OuterStride<>(static_cast<Eigen::Index>(readout.coil_stride)));
}

/// What the lines are multiplied by, from the right. Empty without noise to go by.
Lines whitening_for(const Readouts& readouts) {
  const auto coils = static_cast<Eigen::Index>(readouts.encoded[3]);
  Lines covariance = Lines::Zero(coils, coils);
  Eigen::Index samples = 0;
  for (const Readout& scan : readouts.noise) {
    const Lines lines = lines_of(scan, readouts.encoded[3]);
    covariance += Lines(lines.adjoint()) * lines;
    samples += lines.rows();
  }
  const float power = covariance.trace().real() / static_cast<float>(coils);
  if (!std::isnormal(power) || samples < coils) return {};
  covariance *= 1 / power;
  covariance.diagonal().array() += ridge;
  return covariance.llt().matrixU().solve(Lines::Identity(coils, coils));
}

/// Crops a line's field of view to its middle, between centred unitary transforms.
class Narrowing {
 public:
  Narrowing(std::size_t length, std::size_t width)
      : wide_(length), narrow_(width), image_(length) {}

  const std::vector<Value>& operator()(const Value* line, const Readout& readout) {
    const std::size_t length = wide_.size();
    const std::size_t width = narrow_.size();
    const std::size_t first = readout.position[0];
    std::ranges::fill(wide_, Value{});
    std::copy_n(line, readout.count, &wide_[first]);
    if (width == length) return wide_;

    std::rotate(wide_.data(), &wide_[length / 2], wide_.data() + length);
    fft_.inv(image_.data(), wide_.data(), static_cast<Eigen::Index>(length));
    std::copy_n(image_.data() + length - width / 2, width / 2, &image_[width - width / 2]);
    narrow_[0] = image_[0];
    if (width > 1) fft_.fwd(narrow_.data(), image_.data(), static_cast<Eigen::Index>(width));
    std::rotate(narrow_.data(), narrow_.data() + width - width / 2, narrow_.data() + width);

    // The transforms have spread the values into what a partial echo lacks.
    const float scale = std::sqrt(static_cast<float>(length) / static_cast<float>(width));
    for (std::size_t i = 0; i < width; ++i)
      narrow_[i] *= i * length / width - first < readout.count ? scale : 0;
    return narrow_;
  }

 private:
  Eigen::FFT<float> fft_;
  std::vector<Value> wide_;
  std::vector<Value> narrow_;
  std::vector<Value> image_;
};

}  // namespace

void assemble(const Readouts& readouts, Value* kspace) {
  const Shape shape = readouts.encoded.with(0, readouts.width);
  const auto start_of = [&](const Readout& readout) {
    Position position = readout.position;
    position[0] = 0;
    return shape.index_of(position);
  };
  std::map<std::size_t, float> repeats;
  for (const Readout& readout : readouts.imaging) ++repeats[start_of(readout)];

  const Lines whitening = whitening_for(readouts);
  Narrowing narrow(readouts.encoded[0], readouts.width);
  std::fill_n(kspace, shape.count(), Value{});
  for (const Readout& readout : readouts.imaging) {
    Lines lines = lines_of(readout, shape[3]);
    if (whitening.size() > 0) lines = lines * whitening;
    const std::size_t start = start_of(readout);
    const float share = 1 / repeats[start];
    for (std::size_t coil = 0; coil < shape[3]; ++coil) {
      Value* target = kspace + start + coil * shape.stride(3);
      for (const Value value : narrow(lines.data() + coil * readout.count, readout))
        *target++ += share * value;
    }
  }
}

}  // namespace ndcl
