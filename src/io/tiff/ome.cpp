// OME-XML, which says which page of which file is each plane of each image.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/tiff/descriptions.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

using XmlNode = pugi::xml_node;

constexpr std::size_t max_xml_bytes = std::size_t{256} << 20;
constexpr std::size_t max_ome_planes = std::size_t{1} << 24;
constexpr std::string_view plane_letters = "CZT";
constexpr std::array plane_axes{Axis::channel, Axis::z, Axis::time};
constexpr const char* micrometre = "\u00b5m";

// In the orders of DType, SpaceUnit and TimeUnit.
constexpr std::array ome_types{"uint8",  "int8",    "int16",         "int32", "",
                               "uint8",  "uint16",  "uint32",        "",      "float",
                               "double", "complex", "double-complex"};
constexpr std::array ome_lengths{"pixel", "m", "mm", micrometre, "nm", "\u00c5"};
constexpr std::array ome_times{"", "s", "ms", "\u00b5s", "", "", ""};

/// Under any prefix.
std::vector<XmlNode> children(const XmlNode& parent, std::string_view name) {
  std::vector<XmlNode> found;
  for (const XmlNode& node : parent.children()) {
    const std::string_view own = node.name();
    if (own.substr(own.find(':') + 1) == name) found.push_back(node);
  }
  return found;
}

XmlNode child(const XmlNode& parent, std::string_view name) {
  const std::vector<XmlNode> all = children(parent, name);
  return all.empty() ? XmlNode() : all.front();
}

std::size_t count_at(const XmlNode& node, const std::string& name, std::size_t otherwise) {
  return node.attribute(name.c_str()).as_ullong(otherwise);
}

/// The XML, and the files that it names.
class OmeSet {
 public:
  explicit OmeSet(std::shared_ptr<const PageFile> file) : own_(std::move(file)) {
    load(own_->pages.front().description);
    uuid_ = root().attribute("UUID").value();
    const XmlNode elsewhere = child(root(), "BinaryOnly");
    if (!elsewhere) return;
    const fs::path path = beside(elsewhere.attribute("MetadataFile").value());
    if (format_name(path) == "TIFF") {
      load(PageFile(path).pages.front().description);
    } else {
      const InputFile companion(path);
      load(companion.text(0, std::min(companion.size(), max_xml_bytes + 1)));
    }
  }

  [[nodiscard]] XmlNode root() const { return child(document_, "OME"); }

  /// The file that a TiffData element means.
  std::shared_ptr<const PageFile> file_of(const XmlNode& data) {
    const XmlNode uuid = child(data, "UUID");
    const std::string name = uuid.attribute("FileName").value();
    // A file that was renamed still has its UUID.
    if (!uuid || name == text_of(own_->path.filename()) ||
        (!uuid_.empty() && uuid_ == uuid.child_value()) || has_one_file())
      return own_;
    std::shared_ptr<const PageFile>& file = others_[name];
    if (!file) file = std::make_shared<const PageFile>(beside(path_of(name)));
    return file;
  }

  [[noreturn]] void refuse(std::string_view cause) const { refuse_read(own_->path, cause); }

 private:
  void load(std::string_view text) {
    if (text.size() > max_xml_bytes) refuse("its OME-XML is longer than 256 MiB");
    const pugi::xml_parse_result result = document_.load_buffer(text.data(), text.size());
    if (!result || !root())
      refuse(fmt::format("its OME-XML is damaged ({}); save it again", result.description()));
  }

  [[nodiscard]] fs::path beside(const fs::path& name) const {
    if (name.empty() || name.is_absolute() || std::ranges::count(name, "..") > 0)
      refuse(
          fmt::format("its OME-XML names '{}', which is no file within its folder", text_of(name)));
    fs::path path = own_->path.parent_path() / name;
    if (!is_regular_file(path))
      refuse(fmt::format(
          "it is one of a set of files, of which '{}' is missing; put them all in one folder",
          text_of(name)));
    return path;
  }

  bool has_one_file() {
    if (!names_.empty()) return names_.size() == 1;
    for (const XmlNode& image : children(root(), "Image")) {
      for (const XmlNode& data : children(child(image, "Pixels"), "TiffData"))
        names_.insert(child(data, "UUID").attribute("FileName").value());
    }
    return names_.size() == 1;
  }

  std::shared_ptr<const PageFile> own_;
  pugi::xml_document document_;
  std::string uuid_;
  std::set<std::string> names_;
  std::map<std::string, std::shared_ptr<const PageFile>> others_;
};

/// The length of a further axis, such as a lifetime's, that is folded into C, Z or T; or 1.
std::size_t folded_length(const XmlNode& root, const XmlNode& image, char letter) {
  for (const XmlNode& reference : children(image, "AnnotationRef")) {
    const XmlNode annotation =
        child(root, "StructuredAnnotations")
            .find_child_by_attribute("ID", reference.attribute("ID").value());
    const XmlNode along =
        child(child(child(annotation, "Value"), "Modulo"), fmt::format("ModuloAlong{}", letter));
    if (!along) continue;
    const double steps =
        (along.attribute("End").as_double() - along.attribute("Start").as_double()) /
        along.attribute("Step").as_double(1);
    const std::size_t count = steps >= 0 && steps < max_ome_planes ? std::lround(steps) + 1 : 1;
    return std::max(count, children(along, "Label").size());
  }
  return 1;
}

/// `lengths` are those along `letters`, counted in pages.
std::vector<PageAt> pages_of(OmeSet& set, const XmlNode& pixels, std::string_view letters,
                             const Shape& lengths) {
  if (lengths.count() == 0 || lengths.count() > max_ome_planes)
    set.refuse(fmt::format("its OME-XML describes {} planes, and the most is {}", lengths.count(),
                           max_ome_planes));
  std::map<std::size_t, PageAt> found;
  std::size_t named = 0;
  for (const XmlNode& data : children(pixels, "TiffData")) {
    const std::shared_ptr<const PageFile> file = set.file_of(data);
    std::size_t plane = 0;
    for (std::size_t i = 0; i < letters.size(); ++i)
      plane += std::min(count_at(data, fmt::format("First{}", letters[i]), 0), max_ome_planes) *
               lengths.stride(i);
    std::size_t count =
        count_at(data, "PlaneCount",
                 count_at(data, "NumPlanes", data.attribute("IFD").empty() ? SIZE_MAX : 1));
    for (std::size_t index = count_at(data, "IFD", 0);
         count > 0 && index < file->pages.size() && plane < lengths.count(); --count, ++named)
      found[plane++] = {file, index++};
    if (named > 2 * lengths.count()) set.refuse("its OME-XML names its planes over and over");
  }
  if (found.size() < lengths.count()) {
    set.refuse(
        fmt::format("it has {} of the {} planes that its OME-XML promises; it is truncated, or its "
                    "acquisition was cut short",
                    found.size(), lengths.count()));
  }
  std::vector<PageAt> pages;
  pages.reserve(found.size());
  for (const auto& [plane, page] : found) pages.push_back(page);
  return pages;
}

Series series_of(OmeSet& set, const XmlNode& image) {
  const XmlNode pixels = child(image, "Pixels");
  const std::string_view order = pixels.attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order.substr(2), plane_letters))
    set.refuse(fmt::format("its OME-XML has the DimensionOrder '{}'; save it again", order));
  const std::string_view letters = order.substr(2);
  const XmlNode first = child(pixels, "TiffData");
  const std::vector<Page>& some = set.file_of(first)->pages;
  const std::size_t samples =
      some[std::min(count_at(first, "IFD", 0), some.size() - 1)].kind.samples;

  Shape lengths;
  std::vector<StoredAxis> planes;
  for (const char letter : letters) {
    std::size_t length = count_at(pixels, fmt::format("Size{}", letter), 1);
    if (letter == 'C' && length % samples == 0) length /= samples;
    lengths = lengths.with(lengths.rank(), length);
    const std::size_t folded = folded_length(set.root(), image, letter);
    if (length % folded == 0) planes.push_back({Axis::unknown, folded});
    planes.push_back({plane_axes.at(plane_letters.find(letter)),
                      length % folded == 0 ? length / folded : length});
  }
  std::vector<PageAt> pages = pages_of(set, pixels, letters, lengths);
  Layout layout{axes_of_pages(pages.front().page().kind, planes)};
  const auto measure = [&](Axis axis, const std::string& name, const char* unit) {
    if (const pugi::xml_attribute size = pixels.attribute(name.c_str()))
      layout.measure(axis, size.as_double(),
                     pixels.attribute((name + "Unit").c_str()).as_string(unit));
  };
  layout.has_lookup_table = true;
  measure(Axis::x, "PhysicalSizeX", micrometre);
  measure(Axis::y, "PhysicalSizeY", micrometre);
  measure(Axis::z, "PhysicalSizeZ", micrometre);
  measure(Axis::time, "TimeIncrement", "s");
  for (const XmlNode& channel : children(pixels, "Channel"))
    layout.channels.emplace_back(channel.attribute("Name").value());
  if (std::ranges::all_of(layout.channels, &std::string::empty)) layout.channels.clear();
  return {std::move(layout), std::move(pages)};
}

}  // namespace

bool is_ome(std::string_view description) {
  const std::size_t end = description.find_last_not_of(" \t\r\n") + 1;
  return description.substr(0, end).ends_with("OME>") ||
         description.substr(0, 4096).find("<OME ") != std::string_view::npos;
}

std::vector<std::function<Series()>> parse_ome(const std::shared_ptr<const PageFile>& file) {
  const auto set = std::make_shared<OmeSet>(file);
  std::vector<std::function<Series()>> images;
  for (const XmlNode& image : children(set->root(), "Image")) {
    if (!child(child(image, "Pixels"), "TiffData").empty())
      images.emplace_back([=] { return series_of(*set, image); });
  }
  return images;
}

bool fits_ome(DType dtype) {
  return dtype != DType::int64 && dtype != DType::uint64;
}

std::string format_ome(const Hyperstack& stack) {
  const auto& [spec, geometry, samples] = stack;
  const auto add = [](XmlNode parent, const char* name,
                      const std::vector<std::pair<std::string, std::string>>& attributes) {
    XmlNode node = parent.append_child(name);
    for (const auto& [key, value] : attributes) node.append_attribute(key.c_str()) = value.c_str();
    return node;
  };
  using enum Hyperstack::Slot;
  std::vector<std::pair<std::string, std::string>> attributes{
      {"ID", "Pixels:0"},
      {"DimensionOrder", "XYCZT"},
      {"Type", ome_types.at(static_cast<std::size_t>(spec.dtype))},
      {"Interleaved", samples > 1 ? "true" : "false"}};
  for (const Hyperstack::Slot slot : {columns, rows, channels, slices, frames}) {
    const char letter = std::string_view("YXCZT")[slot];
    attributes.emplace_back(fmt::format("Size{}", letter), std::to_string(spec.shape[slot]));
    const std::string name =
        slot == frames ? "TimeIncrement" : fmt::format("PhysicalSize{}", letter);
    const std::string unit = slot == frames
                                 ? ome_times.at(static_cast<std::size_t>(geometry.time_unit))
                                 : ome_lengths.at(static_cast<std::size_t>(geometry.space_unit));
    const std::optional<double> spacing = known_spacing(geometry, slot);
    if (slot == channels || unit.empty() || !spacing) continue;
    attributes.emplace_back(name, fmt::format("{}", *spacing));
    attributes.emplace_back(name + "Unit", unit);
  }

  pugi::xml_document document;
  const XmlNode root =
      add(document, "OME",
          {{"xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06"}, {"Creator", "ndcl"}});
  const XmlNode pixels = add(add(root, "Image", {{"ID", "Image:0"}}), "Pixels", attributes);
  for (std::size_t i = 0; i < spec.shape[channels] / samples; ++i) {
    XmlNode channel =
        add(pixels, "Channel",
            {{"ID", fmt::format("Channel:0:{}", i)}, {"SamplesPerPixel", std::to_string(samples)}});
    if (i < geometry.channels.size())
      channel.append_attribute("Name") = geometry.channels[i].c_str();
  }
  add(pixels, "TiffData", {{"IFD", "0"}, {"PlaneCount", std::to_string(stack.pages())}});
  std::ostringstream text;
  text << R"(<?xml version="1.0" encoding="UTF-8"?>)";
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace ndcl
