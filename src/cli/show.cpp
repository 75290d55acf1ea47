#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "canvas.hpp"
#include "curves.hpp"
#include "file_options.hpp"
#include "ndcl/core/path.hpp"
#include "ndcl/io/location.hpp"
#include "overlay.hpp"
#include "overwriting.hpp"
#include "show.hpp"
#include "slices.hpp"

namespace ndcl::cli {
namespace {

constexpr std::size_t gap = 4;

/// The values that are black and white.
struct Window {
  double low = 0;
  double high = 1;

  [[nodiscard]] std::uint8_t grey(double value) const {
    const double share = (value / 2 - low / 2) / (high / 2 - low / 2);
    return share > 0 ? static_cast<std::uint8_t>(std::lround(UINT8_MAX * std::min(share, 1.0))) : 0;
  }
};

/// Half a percent at each end may saturate, so that a few outliers do not turn the rest black.
Window window_for(const Slices& slices, const Arguments& arguments) {
  if (arguments.has("--window")) {
    const auto ends = arguments.get<std::vector<double>>("--window", {});
    if (ends.size() != 2 || !std::isnormal(ends[1] - ends[0]) || ends[0] > ends[1])
      throw UsageError("--window takes LOW,HIGH with the low value first, as in 0,255");
    return {ends[0], ends[1]};
  }
  if (slices.part == Part::phase && !arguments.has("--log"))
    return {-std::numbers::pi, std::numbers::pi};
  std::vector<double> finite = slices.values;
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  if (finite.empty()) return {};
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(finite, finite.begin() + static_cast<std::ptrdiff_t>(rank));
    return finite[rank];
  };
  for (const std::size_t skipped : {finite.size() / 200, std::size_t{0}}) {
    const Window window{ranked(skipped), ranked(finite.size() - 1 - skipped)};
    if (window.low < window.high) return window;
  }
  return {std::min(finite[0], 0.0), finite[0] > 0 ? finite[0] : 1};
}

/// Similar windows become one, so that equal values look equal.
void share(Window& first, Window& second) {
  const Window both{std::min(first.low, second.low), std::max(first.high, second.high)};
  const double overlap = std::min(first.high, second.high) - std::max(first.low, second.low);
  if (overlap >= (both.high - both.low) / 3) first = second = both;
}

/// One input's slices in a grid, enlarged by a whole factor if they are small.
class Panel {
 public:
  Panel(Slices slices, const Arguments& arguments)
      : window(window_for(slices, arguments)),
        slices_(std::move(slices)),
        columns_(static_cast<std::size_t>(std::ceil(std::sqrt(slices_.shape[2])))),
        label_height_(slices_.labels.empty() ? 0 : Canvas::line_height) {
    constexpr double least_side = 384;
    constexpr double least_tile = 96;
    constexpr double most_side = 8192;
    const double aspect = std::clamp(slices_.aspect, 1.0 / 32, 32.0);
    const double height = static_cast<double>(slices_.shape[0]) * std::max(1.0, aspect);
    const double width = static_cast<double>(slices_.shape[1]) / std::min(1.0, aspect);
    const double side = std::max(height, width);
    const auto columns = static_cast<double>(columns_);
    const double zoom = std::min(std::ceil(std::max(least_tile, least_side / columns) / side),
                                 most_side / columns / side);
    const auto pixels = [zoom](double length) { return std::max(1L, std::lround(length * zoom)); };
    tile_ = {pixels(height), pixels(width)};
  }

  [[nodiscard]] std::size_t height() const {
    return (slices_.shape[2] + columns_ - 1) / columns_ * (label_height_ + tile_[0]);
  }
  [[nodiscard]] std::size_t width() const { return columns_ * (tile_[1] + gap) - gap; }

  [[nodiscard]] std::size_t frames() const { return slices_.shape[3]; }

  [[nodiscard]] std::string describe() const {
    std::vector<std::string> words = slices_.captions;
    if (slices_.part != Part::real) words.emplace_back(name_of(slices_.part));
    words.push_back(fmt::format("window {:.4g},{:.4g}", window.low, window.high));
    return fmt::format("{}", fmt::join(words, "  "));
  }

  void draw(Canvas& canvas, std::size_t top, std::size_t left, std::size_t frame) const {
    const Shape& shape = slices_.shape;
    const std::size_t first = frame % frames() * shape[2];
    for (std::size_t slice = 0; slice < shape[2]; ++slice) {
      const std::size_t row = top + slice / columns_ * (label_height_ + tile_[0]);
      const std::size_t column = left + slice % columns_ * (tile_[1] + gap);
      if (label_height_ > 0) canvas.write(row, column, tile_[1], slices_.labels[slice]);
      for (std::size_t x = 0; x < tile_[1]; ++x) {
        const double* const values =
            &slices_.values[((first + slice) * shape[1] + x * shape[1] / tile_[1]) * shape[0]];
        for (std::size_t y = 0; y < tile_[0]; ++y)
          canvas.set(row + label_height_ + y, column + x,
                     window.grey(values[y * shape[0] / tile_[0]]));
      }
      if (overlay) overlay->draw(canvas, first + slice, row + label_height_, column, tile_);
    }
  }

  Window window;
  std::optional<Overlay> overlay;

 private:
  Slices slices_;
  std::size_t columns_;
  std::size_t label_height_;
  Shape tile_;
};

/// A slice on its own has no caption.
NDArray draw(const std::vector<Panel>& panels, const std::vector<std::string>& inputs,
             bool has_captions, std::size_t frame) {
  const std::size_t top = has_captions ? 2 * Canvas::line_height : 0;
  const std::size_t pitch = panels.front().width() + 4 * gap;
  Canvas canvas(top + std::max(panels.front().height(), panels.back().height()),
                pitch * (panels.size() - 1) + panels.back().width());
  for (std::size_t i = 0; i < panels.size(); ++i) {
    panels[i].draw(canvas, top, i * pitch, frame);
    if (!has_captions) continue;
    canvas.write(0, i * pitch, panels[i].width(), text_of(path_of(inputs[i]).filename()));
    canvas.write(Canvas::line_height, i * pitch, panels[i].width(), panels[i].describe());
  }
  return std::move(canvas).finish();
}

/// An input with one frame stands still beside the other.
XData draw_movie(const std::vector<Panel>& panels, const std::vector<std::string>& inputs,
                 bool has_captions) {
  const std::size_t fewest = std::min(panels.front().frames(), panels.back().frames());
  const std::size_t frames = std::max(panels.front().frames(), panels.back().frames());
  if (frames == 1)
    throw UsageError("a movie needs an axis of frames beside the plane; write a PNG");
  if (fewest != 1 && fewest != frames)
    throw UsageError(fmt::format("the inputs have {} and {} frames", panels.front().frames(),
                                 panels.back().frames()));
  const std::size_t channels = panels.back().overlay ? 3 : 1;
  std::vector<std::uint8_t> pixels;
  Shape shape;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    // A frame without labels is grey.
    const auto picture = draw(panels, inputs, has_captions, frame).read<std::uint8_t>();
    shape = picture.shape();
    for (std::size_t i = 0; i < channels / shape[2]; ++i)
      pixels.insert(pixels.end(), picture.begin(), picture.end());
  }
  return {NDArray({shape[0], shape[1], channels, frames}, std::move(pixels)),
          {.axes = {Axis::y, Axis::x, Axis::channel, Axis::time}}};
}

/// MRC's viewers draw x across and y up, also for a stack that has no place in the world.
XData load_upright(const std::string& input, const LoadOptions& options) {
  XData data = load(input, options);
  Geometry geometry = data.geometry();
  if (format_name(parse_location(input).path) == "MRC" && !geometry.orientation)
    geometry.orientation.emplace();
  data.set_geometry(std::move(geometry));
  return data;
}

ExitStatus show_arrays(const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.list("FILE");
  const std::string output = inputs.back();
  inputs.pop_back();
  if (inputs.empty() || inputs.size() > 2 ||
      (format_name(path_of(output)) != "PNG" && !is_movie(arguments)))
    throw UsageError(
        "show takes one or two inputs and then the picture: ndcl show IN [IN2] OUT.png, or OUT.gif "
        "for a movie");
  if (arguments.has("--movie") && !is_movie(arguments))
    throw UsageError("a movie is a GIF; write OUT.gif");
  check_replaceable(path_of(output));
  const LoadOptions options = load_options(arguments, inputs);

  std::vector<std::string> sources = inputs;
  if (arguments.has("--labels")) sources.push_back(arguments.text("--labels"));
  for (const std::string& input : sources) {
    if (share_a_file(parse_location(input).path, path_of(output)))
      throw UsageError(
          fmt::format("the picture would replace the input '{}'; give it another name", input));
  }
  // After two inputs, it cannot be meant as another.
  Overwriting(arguments).confirm({path_of(output), ""}, {},
                                 inputs.size() == 1 ? inputs : std::vector<std::string>());

  std::vector<Panel> panels;
  panels.reserve(inputs.size());
  for (const std::string& input : inputs) {
    const XData data = load_upright(input, options);
    if (const std::size_t columns = data.geometry().columns.size();
        columns > 0 && inputs.size() == 1 && !arguments.has("--plane") && !is_movie(arguments)) {
      save(output, draw_curves(data));
      fmt::print(stderr, "wrote {} (a curve for each of {} columns)\n", output, columns);
      return done;
    }
    panels.emplace_back(Slices(data, arguments), arguments);
    if (arguments.has("--labels") && &input == &inputs.back())
      panels.back().overlay.emplace(load_upright(arguments.text("--labels"), {}), data, arguments);
  }
  share(panels.front().window, panels.back().window);
  const bool has_captions = inputs.size() > 1 || arguments.has("--montage");
  is_movie(arguments) ? save(output, draw_movie(panels, inputs, has_captions))
                      : save(output, draw(panels, inputs, has_captions, 0));
  fmt::print(stderr, "wrote {} ({})\n", output, panels.front().describe());
  return done;
}

}  // namespace

void show_array(const XData& data, const std::string& output) {
  const auto& [shape, dtype] = data.array().spec();
  if (dtype == DType::uint8 && shape.significant_rank() == 3 && (shape[2] == 3 || shape[2] == 4)) {
    save(output, XData(data.array().clone(), {.axes = {Axis::y, Axis::x, Axis::channel}}));
    fmt::print(stderr, "wrote {} (in colour)\n", output);
    return;
  }
  Arguments none;
  none["FILE"] = {output};
  std::vector<Panel> panels;
  panels.emplace_back(Slices(data, none), none);
  save(output, draw(panels, {}, false, 0));
  fmt::print(stderr, "wrote {} ({})\n", output, panels.front().describe());
}

Command show_command() {
  return {"show", "Make a picture or a movie of slices, or the curves of a table",
          Overwriting::with_options(with_load_options(
              {{"FILE", Option::all_remaining,
                "IN OUT.png, or IN IN2 OUT.png for two side by side; OUT.gif is a movie"},
               {"--plane", Option::optional,
                "The axes that run down and across, by number or name; by default the first two"},
               {"--at", Option::optional,
                "Where on the others, as in 2=7 or z=7,time=0; by default the middle"},
               {"--montage", Option::optional, "Show all slices along this axis"},
               {"--movie", Option::optional,
                "The axis that a GIF runs along; by default time, or else the last"},
               {"--part", Option::optional,
                "magnitude, phase, real or imag; by default magnitude if complex"},
               {"--labels", Option::optional,
                "An array of labels to draw in colour over the last input"},
               {"--log", Option::flag, "Show log10 of the absolute values"},
               {"--window", Option::optional,
                "LOW,HIGH for black and white; by default from the values"}})),
          show_arrays};
}

}  // namespace ndcl::cli
