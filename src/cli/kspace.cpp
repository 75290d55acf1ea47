#include "cli/kspace.hpp"

#include <fmt/format.h>

#include "cli/file_options.hpp"
#include "cli/overwriting.hpp"
#include "cli/progress.hpp"
#include "data/axes.hpp"
#include "data/host_cast.hpp"
#include "io/arrangement.hpp"
#include "io/array_file.hpp"
#include "mri/layout.hpp"
#include "mri/mask.hpp"
#include "ndcl/mri/coils.hpp"
#include "ndcl/mri/encoding.hpp"

namespace ndcl::cli {
namespace {

/// Every way to give the lengths, in order, to axes that have them.
void find_placings(std::span<const std::size_t> lengths, const Shape& whole, std::size_t axis,
                   const Shape& placed, std::vector<Shape>& found) {
  if (lengths.empty()) return found.push_back(placed);
  for (; axis < whole.rank(); ++axis) {
    if (whole[axis] == lengths.front())
      find_placings(lengths.subspan(1), whole, axis + 1, placed.with(axis, lengths.front()), found);
  }
}

/// A mask or maps on the k-space's axes: by their names, as they are if that fits, or else by their
/// lengths. KData refuses what is left.
NDArray aligned(XData companion, const KData& kspace, bool are_names_trusted,
                std::string_view what) {
  NDArray& array = companion.array();
  const Shape shape = array.shape();
  const std::vector<Axis> axes = detail::map_axes(kspace.axes());
  const std::vector<std::size_t> places = long_axes(shape);
  const std::vector<Axis>& own = companion.geometry().axes;
  const auto is_shared = [&](std::size_t axis) {
    return axis < own.size() && own[axis] != Axis::unknown && find_axis(axes, own[axis]);
  };
  if (are_names_trusted && !places.empty() && std::ranges::all_of(places, is_shared)) {
    AxisOrder order;
    for (const Axis name : axes)
      order.push_back(name == Axis::unknown ? no_axis : find_axis(own, name).value_or(no_axis));
    NDArray moved(reordered(shape, order), array.dtype());
    std::ranges::copy(rearranged(array, order, moved.shape()).bytes(),
                      moved.overwrite<std::byte>().begin());
    return moved;
  }

  // The last length may count sets of maps.
  const std::size_t last = places.empty() ? 1 : shape[places.back()];
  const Shape whole =
      kspace.array().shape().with(axes.size() - 1, std::min(last, Encoding::max_sets));
  if (std::ranges::all_of(places, [&](std::size_t axis) { return shape[axis] == whole[axis]; }))
    return std::move(array);
  std::vector<std::size_t> lengths(shape.begin(), shape.end());
  std::erase(lengths, 1);
  std::vector<Shape> placings;
  find_placings(lengths, kspace.array().shape(), 0, {}, placings);
  if (placings.empty() && what == "maps") find_placings(lengths, whole, 0, {}, placings);
  if (placings.size() > 1) {
    throw UsageError(fmt::format(
        "the {} ({}) could lie along several axes of the k-space ({}); save it as {} or {}", what,
        to_string(shape), to_string(kspace.array().shape()), to_string(placings[0]),
        to_string(placings[1])));
  }
  if (!placings.empty()) array.reshape(placings.front());
  return std::move(array);
}

/// The variable of a MAT file that holds the array, whether or not the location names it.
std::string variable_read(const Location& in) {
  const std::string name = in.name.empty() ? ArrayFile(in.path, {}).open("").name : in.name;
  return name.substr(0, name.find_first_of(".({"));
}

}  // namespace

std::vector<Option> KspaceFiles::around(std::vector<Option> options) {
  options.insert(
      options.begin(),
      {{"KSPACE", Option::required, "Cartesian k-space, PATH or PATH:NAME"},
       {"OUT", Option::required, "The output; PATH:NAME keeps the file's other variables"},
       {"--axes", Option::optional,
        "What each axis is, as in x,y,coil; also z, time, slice and echo"},
       {"--mask", Option::optional, "Which samples were acquired; by default those that are not 0"},
       {"--coils", Option::optional, "First compress the coils to this many"}});
  return with_save_options(with_load_options(std::move(options)));
}

KspaceFiles::KspaceFiles(const Arguments& arguments)
    : arguments_(arguments),
      out_(parse_location(arguments.text("OUT"))),
      save_options_(save_options(arguments)) {
  check_writable(out_, save_options_);
  protect("KSPACE", "k-space");
  protect("--mask", "mask");
}

void KspaceFiles::confirm() {
  Overwriting(arguments_)
      .confirm(out_, variables_for("", save_options_), arguments_.list("KSPACE"));
  start_ = std::chrono::steady_clock::now();
}

void KspaceFiles::protect(const std::string& option, std::string_view what) const {
  const Location in = parse_location(arguments_.text(option));
  if (!arguments_.has(option) || !share_a_file(in.path, out_.path)) return;
  if (!out_.name.empty() && out_.name != variable_read(in)) return;
  throw UsageError(fmt::format(
      "OUT would replace the {}; give another file, or PATH:NAME with a new name", what));
}

KData KspaceFiles::load(PartReader* samples) const {
  const auto given = arguments_.get<std::vector<Axis>>("--axes", {});
  KData kspace = [&] {
    const auto [path, name] = parse_location(arguments_.text("KSPACE"));
    const ArrayFile file(path, load_options(arguments_, arguments_.list("KSPACE")));
    const StoredArray stored = file.open(name);
    const std::vector<Axis> axes = kspace_axes(stored.spec.shape, stored.geometry.axes, given);
    const bool has_slices = stored.spec.shape[find_axis(axes, Axis::slice).value_or(no_axis)] > 1;
    if (samples == nullptr || !stored.read_part || !has_slices || !is_complex(stored.spec.dtype) ||
        arguments_.has("--coils"))
      return file.load_kdata(name, given);
    *samples = stored.read_part;
    return KData(NDArray(stored.spec), axes);
  }();
  if (arguments_.has("--mask")) {
    const NDArray mask =
        aligned(ndcl::load(arguments_.text("--mask")), kspace, given.empty(), "mask");
    // A mask may repeat itself for each coil. Compacting it would hide any other wrong length.
    const std::size_t coil = find_axis(kspace.axes(), Axis::coil).value_or(Shape::max_rank - 1);
    const bool has_coils =
        mask.shape()[coil] > 1 && mask.shape()[coil] == kspace.length(Axis::coil);
    kspace.set_mask(NDArray(has_coils ? mask.shape().with(coil, 1) : mask.shape(), DType::boolean));
    kspace.set_mask(detail::compact_mask(cast_on_host(mask, DType::boolean)));
  }
  return kspace;
}

KData KspaceFiles::prepare(const CLapp& app, KData kspace, const std::string& maps) const {
  const std::size_t all = kspace.length(Axis::coil);
  const std::size_t coils = arguments_.get("--coils", all, {.min = 1});
  std::optional<XData> given;
  if (!maps.empty()) given = ndcl::load(maps);
  const auto add_maps = [&] {
    if (!given) return;
    kspace.set_maps(
        as_complex(aligned(std::move(*given), kspace, !arguments_.has("--axes"), "maps")));
    given.reset();
  };
  // Maps from `ndcl maps --coils` are those of the compressed coils already.
  const std::size_t coil_axis = find_axis(kspace.axes(), Axis::coil).value_or(0);
  if (given && given->length(Axis::coil) != coils && given->array().shape()[coil_axis] != coils)
    add_maps();
  if (coils != all) kspace = compress_coils(app, kspace, coils);
  add_maps();
  return kspace;
}

void KspaceFiles::save(const XData& result, const std::string& workers) const {
  ProgressLine::show("");
  ndcl::save(arguments_.text("OUT"), result, save_options_);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  fmt::print(stderr, "wrote {} ({}) in {:.2f} s on {}\n", arguments_.text("OUT"),
             to_string(result.array().spec()), elapsed.count(), workers);
}

}  // namespace ndcl::cli
