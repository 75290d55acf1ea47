// A TIFF file as numbered series, by whichever convention its description follows.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/formats.hpp"
#include "io/location.hpp"
#include "io/tiff/descriptions.hpp"
#include "io/variable_choice.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_series = 10'000;

using SeriesMakers = std::vector<std::function<Series()>>;

Series plain_stack(std::vector<PageAt> pages) {
  const Page& first = pages.front().page();
  return {{axes_of_pages(first.kind, {{Axis::z, pages.size() * first.depth}})}, std::move(pages)};
}

/// tifffile describes each series on its first page. Others are told apart by their kind of page.
std::vector<Series> series_in(const std::vector<PageAt>& pages) {
  std::vector<Series> all;
  std::vector<bool> is_plain;
  for (auto at = pages.begin(); at != pages.end();) {
    const Page& page = at->page();
    const std::optional<Layout> layout = parse_shaped(page);
    const std::size_t planes = layout ? layout->count() / page.kind.count() : 1;
    // Frames that were appended one by one, each with a shape of its own, are a stack too.
    if (layout && (planes > 1 || pages.size() == 1)) {
      const auto last = at + std::min(pages.end() - at, static_cast<std::ptrdiff_t>(planes));
      const auto end = std::find_if(
          at + 1, last, [](const PageAt& next) { return parse_shaped(next.page()).has_value(); });
      all.push_back({*layout, {at, end}});
      is_plain.push_back(false);
      at = end;
    } else {
      std::size_t i = 0;
      while (i < all.size() &&
             !(is_plain[i] && page.depth == 1 && all[i].pages.front().page().kind == page.kind))
        ++i;
      if (i == all.size()) {
        all.emplace_back();
        is_plain.push_back(page.depth == 1);
      }
      all[i].pages.push_back(*at++);
    }
    if (all.size() > max_series)
      refuse_read(pages.front().file->path, fmt::format("it has more than {} series", max_series));
  }
  for (Series& series : all) {
    if (series.layout.axes.empty()) series = plain_stack(std::move(series.pages));
  }
  return all;
}

/// The name of the file's convention, and its series.
std::pair<std::string, SeriesMakers> interpret(const std::shared_ptr<const PageFile>& file) {
  if (is_ome(file->pages.front().description)) {
    if (SeriesMakers images = parse_ome(file); !images.empty())
      return {"OME-TIFF", std::move(images)};
  }
  std::vector<PageAt> pages;
  for (std::size_t index = 0; index < file->pages.size(); ++index) {
    if (!file->pages[index].is_reduced) pages.push_back({file, index});
  }
  if (pages.empty())
    refuse_read(file->path,
                "it has only thumbnails; convert it to OME-TIFF with bfconvert, of Bio-Formats");
  std::vector<Series> all = series_in(pages);
  const std::optional<Layout> imagej = parse_imagej(pages.front().page(), all.front().pages.size());
  if (imagej) all.front().layout = *imagej;
  SeriesMakers makers;
  for (Series& series : all) makers.emplace_back([series = std::move(series)] { return series; });
  return {imagej ? "ImageJ TIFF" : "TIFF", std::move(makers)};
}

/// None if all its pages are in that file.
std::vector<Location> files_of_set(const Series& series,
                                   const std::shared_ptr<const PageFile>& file) {
  std::set<const PageFile*> seen{file.get()};
  std::vector<Location> others;
  for (const PageAt& at : series.pages) {
    if (seen.insert(at.file.get()).second) others.push_back({at.file->path, ""});
  }
  return others;
}

}  // namespace

Contents list_tiff(const std::filesystem::path& path) {
  const auto file = std::make_shared<const PageFile>(path);
  const auto [format, makers] = interpret(file);
  Contents contents{{format, {}}, {}};
  std::vector<std::function<StoredArray()>> arrays;
  for (const auto& make : makers) {
    const std::string name = makers.size() == 1 ? "" : std::to_string(arrays.size() + 1);
    try {
      const Series series = make();
      StoredArray array = open_series(series, format);
      array.sources = files_of_set(series, file);
      contents.spans_files |= !array.sources.empty();
      array.name = name;
      contents.info.variables.push_back(
          {name, array.spec.shape, array.spec.dtype, "numeric", array.geometry});
      arrays.emplace_back([array = std::move(array)] { return array; });
    } catch (const FileError&) {
      if (makers.size() == 1) throw;
      contents.info.variables.push_back({name, {}, {}, "unreadable"});
      arrays.emplace_back(
          [error = std::current_exception()]() -> StoredArray { std::rethrow_exception(error); });
    }
  }
  contents.open = [path, arrays, all = contents.info.variables](const std::string& name) {
    if (arrays.size() == 1 && (name.empty() || name == "1")) return arrays.front()();
    const auto found = std::ranges::find(all, name, &VariableInfo::name);
    if (found != all.end()) return arrays[found - all.begin()]();
    if (arrays.size() == 1) refuse_read(path, "it holds one series; leave the name out");
    refuse_variable(
        path, name.empty() ? "it holds several series" : fmt::format("it has no series '{}'", name),
        all);
  };
  return contents;
}

}  // namespace ndcl
