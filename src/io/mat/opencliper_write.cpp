#include <fmt/format.h>

#include <algorithm>

#include "io/formats.hpp"
#include "io/mat/opencliper.hpp"
#include "io/mat/write.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl::opencliper {
namespace {

/// Further time axes follow.
enum Slot { height, width, depth, coil, time };

/// Puts an array and its companions, which have the same axes, into the file's order.
class Arranger {
 public:
  Arranger(const Location& location, const NDArray& array, const std::vector<Axis>& axes,
           bool is_kspace)
      : path_(location.path), has_coils_(is_kspace || find_axis(axes, Axis::coil)) {
    // A trajectory needs one axis more.
    std::vector<Axis> roles{Axis::y, Axis::x, Axis::z, Axis::time};
    roles.resize(Shape::max_rank - 2);
    const bool names_coil = find_axis(axes, Axis::coil).has_value();
    if (names_coil) roles.insert(roles.begin() + coil, Axis::coil);
    const auto order = order_by_role(array.shape(), axes, roles);
    if (!order || std::ranges::any_of(array.shape(), [](std::size_t n) { return n > UINT32_MAX; }))
      refuse_write(path_, "OpenCLIPER's layout holds up to 14 axes, each shorter than 2^32");
    order_ = *order;
    if (!names_coil) order_.insert(order_.begin() + coil, no_axis);
    shape_ = reordered(array.shape(), order_);
    has_depth_ = shape_[depth] != 1;
    if (!location.name.empty() && location.name != name())
      refuse_write(path_, fmt::format("OpenCLIPER's layout calls this array {}, not {}", name(),
                                      location.name));
  }

  void make_room_for(const NDArray& maps) { has_depth_ |= maps.shape()[order_[depth]] != 1; }

  [[nodiscard]] std::vector<NamedValues> data_and_dims(const NDArray& array) const {
    const std::size_t time_end = std::max<std::size_t>(time + 1, shape_.significant_rank());
    std::vector<std::size_t> dims{has_depth_ ? 3U : 2U, 1, has_coils_ ? shape_[coil] : 0,
                                  time_end - time};
    dims.insert(dims.end(), shape_.begin() + time, shape_.begin() + time_end);
    dims.insert(dims.end(), {shape_[width], shape_[height]});
    if (has_depth_) dims.push_back(shape_[depth]);

    std::vector<NamedValues> variables;
    variables.push_back(
        {dims_name,
         values_in({{1, dims.size()}, std::vector<std::uint32_t>(dims.begin(), dims.end())})});
    variables.push_back({name(), arranged(array, shape_, has_coils_)});
    return variables;
  }

  [[nodiscard]] NamedValues maps(const NDArray& maps) const {
    const Shape shape = reordered(maps.shape(), order_);
    if (shape.stride(time) != maps.count())
      refuse_write(path_, "OpenCLIPER's layout holds one set of coil maps for all frames");
    return {maps_name, arranged(maps, shape, true)};
  }

  [[nodiscard]] NamedValues masks(const NDArray& mask) const {
    const Shape own = reordered(mask.shape(), order_);
    if (own[width] != 1 || own[depth] != 1) {
      Values samples = arranged(mask, shape_.with(coil, 1), false);
      samples.spec.dtype = DType::uint8;
      return {masks_name, std::move(samples)};
    }
    const Values rows =
        rearranged(mask, order_, shape_.with(width, 1).with(depth, 1).with(coil, 1));
    std::vector<std::uint32_t> flags(rows.view.size());
    std::ranges::transform(rows.view, flags.begin(),
                           [](std::byte flag) { return std::to_integer<std::uint32_t>(flag); });
    const Shape shape{shape_[height], flags.size() / std::max<std::size_t>(1, shape_[height])};
    return {masks_name, values_in({shape, std::move(flags)})};
  }

  [[nodiscard]] NamedValues trajectories(const NDArray& trajectory) const {
    AxisOrder order{0};
    std::vector<std::size_t> lengths{trajectory.shape()[0]};
    for (std::size_t slot = 0; slot < order_.size(); ++slot) {
      if (!is_stored(slot, false)) continue;
      order.push_back(order_[slot] + 1);
      lengths.push_back(shape_[slot]);
    }
    return {trajectories_name, rearranged(trajectory, order, Shape(lengths))};
  }

 private:
  [[nodiscard]] std::string name() const { return has_coils_ ? kdata_name : xdata_name; }

  [[nodiscard]] bool is_stored(std::size_t slot, bool has_coils) const {
    return (slot != depth || has_depth_) && (slot != coil || has_coils);
  }

  [[nodiscard]] Values arranged(const NDArray& array, const Shape& shape, bool has_coils) const {
    Values values = rearranged(array, order_, shape);
    Shape& stored = values.spec.shape = {};
    for (std::size_t slot = 0; slot < order_.size(); ++slot) {
      if (is_stored(slot, has_coils)) stored = stored.with(stored.rank(), shape[slot]);
    }
    return values;
  }

  const std::filesystem::path& path_;
  bool has_coils_;
  bool has_depth_ = false;
  AxisOrder order_;
  /// The data's lengths in every slot.
  Shape shape_;
};

/// Arrays of the layout that stayed from before would be taken to belong to the new ones.
void write_layout(const Location& location, const std::vector<NamedValues>& variables,
                  const SaveOptions& options) {
  const Replacing replacing = replacing_at(location, options);
  if (replacing == Replacing::array && exists(location.path) && !is_empty(location.path)) {
    constexpr std::array<std::string_view, 5> names{xdata_name, kdata_name, maps_name, masks_name,
                                                    trajectories_name};
    for (const VariableInfo& old : inspect(text_of(location.path)).variables) {
      if (std::ranges::count(names, old.name) > 0 && old.shape.count() > 0 &&
          std::ranges::count(variables, old.name, &NamedValues::name) == 0)
        refuse_loss(location.path, fmt::format("its {} belongs to other data", old.name),
                    replacing);
    }
  }
  save_mat(location.path, variables, replacing, options);
}

}  // namespace

void save(const Location& location, const NDArray& array, const std::vector<Axis>& axes,
          bool is_kspace, const std::vector<XData>& companions, const SaveOptions& options) {
  std::vector<NamedValues> variables =
      Arranger(location, array, axes, is_kspace).data_and_dims(array);
  for (const XData& companion : companions)
    variables.push_back({companion.name(), values_in(companion.array())});
  write_layout(location, variables, options);
}

void save(const Location& location, const KData& data, const SaveOptions& options) {
  Arranger arranger(location, data.array(), data.axes(), true);
  if (data.maps()) arranger.make_room_for(*data.maps());
  std::vector<NamedValues> variables = arranger.data_and_dims(data.array());
  if (data.maps()) variables.push_back(arranger.maps(*data.maps()));
  if (data.mask()) variables.push_back(arranger.masks(with_tidy_flags(*data.mask())));
  if (data.trajectory()) variables.push_back(arranger.trajectories(*data.trajectory()));
  write_layout(location, variables, options);
}

}  // namespace ndcl::opencliper
