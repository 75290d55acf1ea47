// Each batch is labelled on its own, and the host joins the labels that meet at their faces. A
// second trip labels the batches again, and looks up the numbers of the whole.

#include <numeric>

#include "data/host_cast.hpp"
#include "ops/measure/bit_rows.hpp"
#include "ops/measure/components.hpp"

namespace ndcl::detail {
namespace {

/// The labels of all batches, one after another from 1. 0 is the outside.
class JoinedLabels {
 public:
  [[nodiscard]] std::size_t count() const { return parents_.size() - 1; }

  void add(std::size_t labels) {
    const std::size_t first = parents_.size();
    parents_.resize(first + labels);
    std::iota(parents_.begin() + static_cast<std::ptrdiff_t>(first), parents_.end(), first);
  }

  void unite(std::size_t a, std::size_t b) {
    const auto [earlier, later] = std::minmax({root_of(a), root_of(b)});
    parents_[later] = earlier;
  }

  /// For each label, that of its component: from 1 in their order, and 0 for the outside.
  std::vector<std::size_t> numbered() && {
    for (std::size_t label = 1, count = 0; label < parents_.size(); ++label)
      parents_[label] = parents_[label] == label ? ++count : parents_[parents_[label]];
    return std::move(parents_);
  }

 private:
  std::size_t root_of(std::size_t label) {
    while (parents_[label] != label) label = parents_[label] = parents_[parents_[label]];
    return label;
  }

  std::vector<std::size_t> parents_{0};
};

/// Numbers the components of one batch.
class Labelling final : public Process {
 public:
  explicit Labelling(Components work, bool is_seeded = false)
      : work_(std::move(work)), is_seeded_(is_seeded) {
    work_.output = DType::int32;
  }

  [[nodiscard]] std::string text() const override { return work_.name; }
  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override {
    return {input.shape, work_.output};
  }

 private:
  void build(PlanBuilder& builder) const override {
    Components work = work_;
    if (is_seeded_) {
      work.seeds = BitRows(builder.spec().shape).packed_aside(builder, "x == 2");
      builder.add({"", DType::boolean, "x == 1"});
    }
    work.add_to(builder);
  }

  Components work_;
  bool is_seeded_;
};

/// Labels the two faces as one array, and unites what lies in each of its components.
void join_faces(const CLapp& app, const Components& work, const Shape& shape,
                const std::vector<std::size_t>& faces, JoinedLabels& joined) {
  const NDArray marks(shape, std::vector<bool>(faces.begin(), faces.end()));
  const NDArray found =
      Labelling({work.name, work.axes, work.connectivity, DType::int32}).run(app, marks);
  std::vector<std::size_t> firsts(faces.size() + 1);
  for (std::size_t i = 0; const cl_int component : found.read<cl_int>()) {
    const std::size_t label = faces[i++];
    if (label > 0 && firsts[component] > 0) joined.unite(firsts[component], label);
    firsts[component] = label;
  }
}

}  // namespace

void Components::run(Batches& batches, const std::optional<Pipeline>& seeding) const {
  const Shape& shape = batches.input().spec.shape;
  const std::size_t axis = std::max<std::size_t>(1, shape.significant_rank()) - 1;
  const std::size_t face = shape.stride(axis);
  const bool is_joined = std::ranges::count(axes, axis) > 0;
  Components within = *this;
  const bool is_open = std::erase(within.open_axes, axis) > 0;
  const BatchCut cut{.axis = axis, .own_bytes = sizeof(cl_int) + 2 * size_of(output)};
  const Pipeline labelling = seeding ? *seeding | Labelling(within, true) : Labelling(within);

  JoinedLabels joined;
  std::vector<std::size_t> firsts;
  std::vector<std::size_t> faces(2 * face);
  batches.for_each(labelling, cut, [&](const Batch& batch) {
    const NDArray found = std::move(batch.run().at(""));
    const auto labels = found.read<cl_int>();
    const std::size_t first = firsts.emplace_back(joined.count());
    joined.add(std::max(has_outside ? 1 : 0, *std::ranges::max_element(labels)));
    if (has_outside) joined.unite(first + 1, 0);
    const auto take_face = [&](std::size_t place, std::size_t side, bool is_end) {
      for (std::size_t i = 0; i < face; ++i) {
        const std::size_t label = labels[place * face + i];
        faces[side * face + i] = label > 0 ? first + label : 0;
        if (is_end && is_open) joined.unite(faces[side * face + i], 0);
      }
    };
    take_face(0, 1, batch.first == 0);
    if (is_joined && batch.first > 0)
      join_faces(batches.app(), *this, shape.with(axis, 2), faces, joined);
    take_face(batch.count - 1, 0, batch.first + batch.count == shape[axis]);
  });

  firsts.push_back(joined.count());
  const std::vector<std::size_t> numbers = std::move(joined).numbered();
  check_count(std::ranges::max(numbers));
  KernelSet set = writing_kernels(batches.app(), 0);
  auto first = firsts.begin();
  batches.for_each(labelling, cut, [&](const Batch& batch) {
    std::vector<std::uint64_t> own(&numbers[*first], &numbers[first[1]] + 1);
    ++first;
    own.front() = has_outside ? 1 : 0;
    if (seeding) std::ranges::transform(own, own.begin(), std::logical_not());
    const NDArray found = std::move(batch.run().at(""));
    NDArray result(found.shape(), output);
    set.launch(batches.app(), "look_up_labels", found.count(), found,
               cast_on_host({Shape{own.size()}, own}, output), overwrite(result), found.count());
    batches.write("", axis, batch.first, result);
  });
}

}  // namespace ndcl::detail
