// A folder of numbered pictures, as a stack along a new last axis.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/location.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_planes = 1'000'000;

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

std::vector<fs::path> pictures_in(const fs::path& folder) {
  refuse_foreign(folder);
  std::vector<fs::path> pictures;
  fs::path other;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (text_of(entry.path().filename()).starts_with('.') || !entry.is_regular_file()) continue;
    const std::string_view format = format_name(entry.path());
    if (format == "TIFF" || format == "PNG") pictures.push_back(entry.path());
    other = entry.path();
    if (pictures.size() > max_planes)
      refuse_read(folder, fmt::format("it has more than {} pictures", max_planes));
  }
  if (error) refuse_read(folder, error.message());
  if (pictures.empty() && !other.empty()) refuse_foreign(other);
  if (pictures.empty())
    refuse_read(folder, "it is not a regular file, nor a folder of numbered TIFF or PNG planes");
  std::ranges::sort(pictures);
  return pictures;
}

/// By the one number in which their names differ, which must have no gap.
std::vector<fs::path> in_numbered_order(const fs::path& folder,
                                        const std::vector<fs::path>& sorted) {
  if (sorted.size() == 1) return sorted;
  const std::string first = text_of(sorted.front().filename());
  const std::string last = text_of(sorted.back().filename());
  auto start = static_cast<std::size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
  while (start > 0 && is_digit(first[start - 1])) --start;
  const auto end_in = [&](const std::string& name) {
    return std::min(name.size(), name.find_first_not_of("0123456789", start));
  };

  std::map<std::size_t, fs::path> numbered;
  for (const fs::path& path : sorted) {
    const std::string name = text_of(path.filename());
    const std::size_t end = end_in(name);
    if (end <= start || end - start > 18 || name.substr(end) != first.substr(end_in(first)) ||
        !numbered.emplace(std::stoull(name.substr(start, end - start)), path).second) {
      refuse_read(folder, fmt::format("'{}' and '{}' do not differ in just one number, as a "
                                      "stack's planes do; move each stack to a "
                                      "folder of its own",
                                      first, name == first ? last : name));
    }
  }
  std::vector<fs::path> planes;
  for (const auto& [number, path] : numbered) {
    if (const std::size_t expected = numbered.begin()->first + planes.size(); number != expected)
      refuse_read(
          folder,
          fmt::format("plane {} is missing, before '{}'; restore it, or number the planes again",
                      expected, text_of(path.filename())));
    planes.push_back(path);
  }
  return planes;
}

StoredArray open_plane(const fs::path& path) {
  return format_of(path)->list(path).open("");
}

}  // namespace

Contents list_planes(const fs::path& folder) {
  const std::vector<fs::path> pictures = pictures_in(folder);
  if (Contents set = format_of(pictures.front())->list(pictures.front()); set.spans_files)
    return set;
  const std::vector<fs::path> planes = in_numbered_order(folder, pictures);
  const StoredArray first = open_plane(planes.front());
  const auto open_like_first = [spec = first.spec, folder](const fs::path& path) {
    StoredArray plane = open_plane(path);
    if (plane.spec != spec) {
      refuse_read(folder,
                  fmt::format("'{}' is {}, and the first plane {}", text_of(path.filename()),
                              to_string(plane.spec), to_string(spec)));
    }
    return plane;
  };
  std::ranges::for_each(planes, open_like_first);

  const std::size_t axis = first.spec.shape.rank();
  StoredArray stack{"folder of " + first.format,
                    {first.spec.shape.with(axis, planes.size()), first.spec.dtype},
                    first.geometry};
  std::vector<Axis>& names = stack.geometry.axes;
  names.resize(axis);
  if (!first.geometry.spacing.empty()) stack.geometry.spacing.resize(axis + 1);
  names.push_back(!find_axis(names, Axis::z)      ? Axis::z
                  : !find_axis(names, Axis::time) ? Axis::time
                                                  : Axis::unknown);
  stack.read_part = [=](const Part& part, std::byte* slab) {
    for (std::size_t i = 0; i < part.shape[axis]; ++i) {
      Part own{part.shape.with(axis, 1), part.start, part.slab,
               part.offset + i * part.slab.stride(axis)};
      const StoredArray plane = open_like_first(planes[std::exchange(own.start.at(axis), 0) + i]);
      (plane.read_part ? plane.read_part : reading_from(plane.load()))(own, slab);
    }
  };
  return Contents::only(folder, std::move(stack));
}

}  // namespace ndcl
