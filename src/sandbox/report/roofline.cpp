#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ndcl/core/error.hpp"
#include "ndcl/sandbox/sandbox.hpp"

namespace ndcl {
namespace {

constexpr double plot_left = 70;
constexpr double plot_right = 690;
constexpr double plot_top = 40;
constexpr double plot_bottom = 380;
constexpr std::array dot_colours{"#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

struct Roof {
  const char* name;
  double KernelWork::*kind;
};
constexpr std::array roofs{Roof{"single precision", &KernelWork::single_operations},
                           Roof{"double precision", &KernelWork::double_operations},
                           Roof{"integers", &KernelWork::integer_operations},
                           Roof{"divisions and functions", &KernelWork::functions}};

std::string as_xml(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_special = letter == '<' || letter == '>' || letter == '&';
    safe += is_special ? fmt::format("&#{};", static_cast<int>(letter))
                       : std::string(1, letter >= 0 && letter < ' ' ? ' ' : letter);
  }
  return safe;
}

/// Whole powers of ten, along an axis of the picture.
struct Decades {
  double first = HUGE_VAL;
  double last = -HUGE_VAL;

  void hold(double value) {
    first = std::min(first, std::floor(std::log10(value) - 0.2));
    last = std::max(last, std::ceil(std::log10(value) + 0.2));
  }
  [[nodiscard]] double at(double value, double from, double to) const {
    return from + (to - from) * (std::log10(value) - first) / (last - first);
  }
};

/// A launch, by the kind of operation that takes most of its time.
struct Dot {
  explicit Dot(const KernelProfile& own) : profile(&own) {
    roof = &*std::ranges::max_element(roofs, {}, [&](const Roof& one) {
      return own.limits.*one.kind > 0 ? own.work.*one.kind / own.limits.*one.kind : 0;
    });
    // A copy has none, and is drawn with one for each work item.
    const double operations =
        std::max({own.work.*roof->kind, static_cast<double>(own.groups * own.group_items), 1.0});
    rate = operations / std::max(own.seconds, 1e-9) / 1e9;
    intensity = operations / std::max(own.work.bytes, 1.0);
    asked_intensity = operations / std::max(own.loaded_bytes + own.stored_bytes, 1.0);
  }

  const KernelProfile* profile;
  const Roof* roof;
  double rate;
  double intensity;
  double asked_intensity;
};

class Roofline {
 public:
  explicit Roofline(std::vector<Dot> dots)
      : dots_(std::move(dots)), limits_(dots_.front().profile->limits) {
    limits_.bytes = std::max(limits_.bytes, 1.0);
    for (const Dot& dot : dots_) {
      for (const double intensity :
           {dot.intensity, dot.asked_intensity, limits_.*dot.roof->kind / limits_.bytes})
        across_.hold(intensity);
      for (const double rate : {dot.rate, limits_.*dot.roof->kind / 1e9}) up_.hold(rate);
    }
  }

  std::string draw(const std::string& device) {
    add_text(plot_left, 24, "start", "Roofline on " + device,
             R"(font-size="15" font-weight="bold")");
    draw_axes();
    for (const Roof& roof : roofs) {
      if (std::ranges::count(dots_, &roof, &Dot::roof) > 0) draw_roof(roof);
    }
    double y = plot_bottom + 62;
    for (std::size_t i = 0; i < dots_.size(); ++i, y += 18)
      draw_dot(dots_[i], dot_colours.at(i % dot_colours.size()), y);
    add_text(plot_left, y, "start",
             "A full dot counts the bytes that must move, and a ring those that the code asks for.",
             R"(fill="#555")");
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{0}" viewBox="0 0 720 {0}" )"
        R"(font-family="sans-serif" font-size="12"><rect width="720" height="{0}" fill="white"/>{1}</svg>{2})",
        y + 14, body_, '\n');
  }

 private:
  [[nodiscard]] double x_of(double intensity) const {
    return across_.at(intensity, plot_left, plot_right);
  }
  [[nodiscard]] double y_of(double rate) const { return up_.at(rate, plot_bottom, plot_top); }

  void add_line(double x1, double y1, double x2, double y2, std::string_view colour, double width) {
    body_ +=
        fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"/>)", x1,
                    y1, x2, y2, colour, width);
  }

  void add_text(double x, double y, std::string_view anchor, std::string_view text,
                std::string_view more = "") {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y,
                         anchor, more, as_xml(text));
  }

  void add_circle(double x, double y, std::string_view colour, std::string_view fill) {
    body_ += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" stroke="{}" stroke-width="2" fill="{}"/>)", x, y,
        colour, fill);
  }

  void draw_axes() {
    for (auto power = static_cast<int>(across_.first); power <= across_.last; ++power) {
      const double x = x_of(std::pow(10, power));
      add_line(x, plot_top, x, plot_bottom, "#ddd", 1);
      add_text(x, plot_bottom + 16, "middle", fmt::format("{:g}", std::pow(10, power)));
    }
    for (auto power = static_cast<int>(up_.first); power <= up_.last; ++power) {
      const double y = y_of(std::pow(10, power));
      add_line(plot_left, y, plot_right, y, "#ddd", 1);
      add_text(plot_left - 6, y + 4, "end", fmt::format("{:g}", std::pow(10, power)));
    }
    add_text((plot_left + plot_right) / 2, plot_bottom + 36, "middle", "operations for each byte");
    add_text(-(plot_top + plot_bottom) / 2, 16, "middle", "billions of operations a second",
             R"svg(transform="rotate(-90)")svg");
  }

  void draw_roof(const Roof& roof) {
    const double peak = limits_.*roof.kind / 1e9;
    const double bandwidth = limits_.bytes / 1e9;
    const double start = std::max(std::pow(10, across_.first), std::pow(10, up_.first) / bandwidth);
    const double ridge = peak / bandwidth;
    add_line(x_of(start), y_of(start * bandwidth), x_of(ridge), y_of(peak), "#222", 2);
    add_line(x_of(ridge), y_of(peak), plot_right, y_of(peak), "#222", 2);
    add_text(plot_right - 4, y_of(peak) - 6, "end", fmt::format("{}: {:.0f}", roof.name, peak));
    if (&roof == dots_.front().roof) {
      const double near_ridge = ridge / 1.6;
      add_text(x_of(near_ridge) - 10, y_of(near_ridge * bandwidth) - 4, "end",
               fmt::format("a copy: {:.0f} GB/s", bandwidth));
    }
  }

  void draw_dot(const Dot& dot, std::string_view colour, double legend_y) {
    const double y = y_of(dot.rate);
    add_line(x_of(dot.asked_intensity), y, x_of(dot.intensity), y, colour, 1);
    add_circle(x_of(dot.asked_intensity), y, colour, "white");
    add_circle(x_of(dot.intensity), y, colour, colour);
    add_circle(plot_left + 6, legend_y - 4, colour, colour);
    const double roof = std::min(limits_.*dot.roof->kind, dot.intensity * limits_.bytes) / 1e9;
    add_text(plot_left + 18, legend_y, "start",
             fmt::format("{}: {:.4g} ms, {:.0f}% of the roof for {}", dot.profile->resources.kernel,
                         1e3 * dot.profile->seconds, 100 * dot.rate / roof, dot.roof->name));
  }

  std::vector<Dot> dots_;
  KernelWork limits_;
  Decades across_;
  Decades up_;
  std::string body_;
};

}  // namespace

std::string roofline_svg(const KernelReport& report) {
  std::vector<Dot> dots;
  for (const KernelLaunch& launch : report.launches) {
    if (launch.profile) dots.emplace_back(*launch.profile);
  }
  if (dots.empty()) throw UsageError("a roofline needs a report with a profile");
  return Roofline(std::move(dots)).draw(report.device);
}

}  // namespace ndcl
