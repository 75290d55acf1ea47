#include "motion/squares_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <cmath>

#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

constexpr int most_steps = 100;
/// In elements of a level: the last step at the finest, that at the others, and the longest.
constexpr double final_step = 0.002;
constexpr double coarse_step = 0.02;
constexpr double longest_step = 1.5;
/// Of the reference.
constexpr double least_overlap = 0.02;

}  // namespace

/// What a frame's fit remembers.
struct SquaresFit::Course {
  Trial trial;
  Pace pace{};
};

/// The steps at one level of the pyramids.
class SquaresFit::Level {
 public:
  Level(const SquaresFit& fit, std::size_t level, const std::vector<Comparison::Sums>& products)
      : fit_(fit),
        generators_(generators_for(fit.model_, fit.reference_.grid())),
        movements_(std::ssize(generators_)),
        to_place_(fit.reference_.grid().centred() * fit.reference_.to_finest(level)),
        tolerance_(level == 0 ? final_step : coarse_step),
        weight_(products.front()(Comparison::weight_sum)) {
    const Shape& shape = fit.reference_.at(level).shape();
    for (int axis = 0; axis < 3; ++axis) {
      from_half_lengths_(axis, axis) = static_cast<double>(shape[axis]) / 2;
      from_half_lengths_(axis, 3) = static_cast<double>(shape[axis] - 1) / 2;
    }
    constexpr Eigen::Index intensities = 2;
    basis_ = Eigen::MatrixXd::Zero(Comparison::columns, movements_ + intensities);
    for (Eigen::Index i = 0; i < movements_; ++i)
      basis_.col(i).head(12) = in_elements(generators_[i]).reshaped();
    basis_.bottomRightCorner(intensities, intensities).setIdentity();

    Eigen::MatrixXd all(Comparison::columns, Comparison::columns);
    for (int i = 0; i < Comparison::columns; ++i)
      all.col(i) = products[i].head(Comparison::columns);
    variance_ = all(12, 12) / weight_ - std::pow(all(12, 13) / weight_, 2);
    curvature_ = basis_.transpose().lazyProduct(all).eval().lazyProduct(basis_);
    // What the reference cannot show, such as a shift along its stripes, stays as it is.
    Eigen::MatrixXd damped = curvature_;
    for (Eigen::Index i = 0; i < movements_; ++i)
      damped(i, i) += 1e-9 * all.trace() * basis_.col(i).squaredNorm();
    solver_.compute(damped);
  }

  [[nodiscard]] bool shows_anything() const { return variance_ > 0; }

  /// Takes a step, and says whether the frame needs more.
  bool advance(Course& course, Result& result, const Comparison::Sums& sums) const {
    FrameMotion& motion = result.motion;
    const double overlap = sums(Comparison::weight_sum) / weight_;
    if (!(overlap > least_overlap)) {
      motion.failure = "does not overlap the reference";
      return false;
    }
    Eigen::VectorXd step =
        solver_.solve(basis_.transpose().lazyProduct(sums.head(Comparison::columns)) / overlap);
    const double power = sums(Comparison::square_sum) / sums(Comparison::weight_sum);
    Trial& trial = course.trial;
    trial.scale += step(movements_);
    trial.offset += step(movements_ + 1);
    step.tail(2).setZero();
    result.finest_likeness = variance_ * trial.scale * trial.scale / power;
    result.best_likeness = std::max(result.best_likeness, result.finest_likeness);
    step /= trial.scale;
    course.pace.follow(curvature_, step);

    double& pace = course.pace.factor;
    Affine change = Affine::Zero();
    for (Eigen::Index i = 0; i < movements_; ++i) change += pace * step(i) * generators_[i];
    const double length = in_elements(change).cwiseAbs().rowwise().sum().maxCoeff();
    if (length > longest_step) {
      change *= longest_step / length;
      pace *= longest_step / length;
    }
    if (std::isfinite(length)) motion.movement *= finite_movement(change, fit_.model_).inverse();
    motion.failure = length < tolerance_ ? "" : "does not converge";
    if (!(result.finest_likeness > least_likeness && trial.scale > 0))
      motion.failure = "does not resemble the reference";
    if (is_distorted(motion.movement)) motion.failure = "would be distorted beyond recognition";
    return length >= tolerance_ && std::isfinite(length);
  }

 private:
  /// A change of place as the kernel's columns have it: in elements, for places in half lengths.
  [[nodiscard]] Eigen::Matrix<double, 3, 4> in_elements(const Affine& change) const {
    return (to_place_.inverse() * change * to_place_ * from_half_lengths_).topRows(3);
  }

  const SquaresFit& fit_;
  std::vector<Affine> generators_;
  Eigen::Index movements_;
  Affine to_place_;
  Affine from_half_lengths_ = Affine::Identity();
  double tolerance_;
  double weight_;
  double variance_ = 0;
  /// The kernel's columns for each unknown.
  Eigen::MatrixXd basis_;
  Eigen::MatrixXd curvature_;
  Eigen::LDLT<Eigen::MatrixXd> solver_;
};

SquaresFit::SquaresFit(const CLapp& app, MotionModel model, const Shape& frames,
                       const FrameGrid& frame, const FrameGrid& reference,
                       std::optional<FrameGrid> mask)
    : model_(model),
      frames_(app, frames, frame, Pyramid::spacings_for(reference)),
      reference_(app, reference.shape, reference, Pyramid::spacings_for(reference)),
      mask_(std::move(mask)),
      to_frame_(reference.to_index_in(frame) * reference.centred().inverse()),
      comparison_(app, reference.rank, reference.shape) {}

std::size_t SquaresFit::scratch_bytes() const {
  return frames_.scratch_bytes() + reference_.scratch_bytes() + comparison_.scratch_bytes();
}

void SquaresFit::converge(const Stream& stream, std::size_t level, const Level& steps,
                          std::vector<Course>& courses, std::vector<Result>& results) {
  const Affine to_place = reference_.grid().centred() * reference_.to_finest(level);
  const Affine to_level = frames_.to_finest(level).inverse() * to_frame_;
  std::vector<Course*> open;
  open.reserve(courses.size());
  for (Course& course : courses) {
    course.pace = {};
    open.push_back(&course);
  }
  for (int step = 0; step < most_steps && !open.empty(); ++step) {
    std::vector<Trial> trials;
    trials.reserve(open.size());
    for (const Course* const course : open) {
      trials.emplace_back(course->trial).matrix =
          to_level * results[course->trial.frame].motion.movement * to_place;
    }
    const auto sums = comparison_.residual_sums(stream, frames_.at(level), trials);
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (!steps.advance(*open[i], results[trials[i].frame], sums[i])) open[i] = nullptr;
    }
    std::erase(open, nullptr);
  }
}

std::vector<SquaresFit::Result> SquaresFit::run(const Stream& stream, const NDArray& frames,
                                                const std::vector<ValueRange>& ranges,
                                                const NDArray& reference,
                                                ValueRange reference_range, const NDArray* mask,
                                                const Affine& start) {
  std::vector<Result> results;
  std::vector<Course> courses;
  for (const ValueRange& range : ranges) {
    if (range.flaw().empty()) courses.push_back({{results.size(), range, Affine::Identity()}});
    results.push_back({{start, range.flaw()}});
  }
  frames_.fill(stream, frames);
  reference_.fill(stream, reference);

  for (std::size_t level = reference_.levels(); level-- > 0;) {
    const Affine to_finest = reference_.to_finest(level);
    const Affine into_mask = reference_.grid().to_index_in(mask_.value_or(reference_.grid()));
    const Level steps(*this, level,
                      comparison_.set_reference(stream, reference_.at(level), reference_range, mask,
                                                into_mask * to_finest));
    if (!steps.shows_anything() && level == 0)
      throw SolverError("register: the reference shows nothing within the mask");
    if (steps.shows_anything()) converge(stream, level, steps, courses, results);
  }
  return results;
}

}  // namespace ndcl::detail
