#include "io/ismrmrd/header.hpp"

#include <fmt/format.h>

#include <memory>
#include <pugixml.hpp>

#include "io/hdf5.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t most_header_bytes = std::size_t{64} << 20;
/// The counters have 16 bits.
constexpr unsigned longest_matrix = 65536;

/// Empty unless it is one string, of either kind and in either character set.
std::string header_text(hid_t file, const std::string& name) {
  const hdf5::Id dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  const hdf5::Id type = H5Dget_type(dataset);
  if (H5Tget_class(type) != H5T_STRING || hdf5::count_of(dataset) != 1) return "";
  if (H5Tis_variable_str(type) <= 0) {
    if (H5Tget_size(type) > most_header_bytes) return "";
    std::string text(H5Tget_size(type), '\0');
    H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data());
    return text.substr(0, text.find('\0'));
  }
  char* letters = nullptr;
  H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<void*>(&letters));
  const std::unique_ptr<char, herr_t (*)(void*)> owner(letters, H5free_memory);
  return letters != nullptr ? letters : "";
}

ScanHeader::Space space_in(const pugi::xml_node& node) {
  ScanHeader::Space space{};
  for (std::size_t axis = 0; const char* const name : {"x", "y", "z"}) {
    space.matrix.at(axis) =
        std::clamp(node.child("matrixSize").child(name).text().as_uint(), 1U, longest_matrix);
    const double field = node.child("fieldOfView_mm").child(name).text().as_double();
    space.field.at(axis++) = std::isnormal(field) && field > 0 ? field : 0;
  }
  return space;
}

bool is_parameter_zero(const pugi::xml_node& root, std::string_view name) {
  const pugi::xml_node found = root.find_node([&](const pugi::xml_node& node) {
    return node.name() == std::string_view("userParameterLong") && node.child_value("name") == name;
  });
  return found.child("value").text().as_int(1) == 0;
}

ScanHeader header_of(const pugi::xml_node& root, const pugi::xml_node& encoding) {
  const auto centre = [&](const char* limit) -> std::optional<long> {
    const pugi::xml_node node = encoding.child("encodingLimits").child(limit).child("center");
    return node ? std::optional(node.text().as_int()) : std::nullopt;
  };
  const std::string_view trajectory = encoding.child_value("trajectory");
  const std::string_view mode = encoding.child("parallelImaging").child_value("calibrationMode");
  const pugi::xml_node wanted = encoding.child("reconSpace");
  return {space_in(encoding.child("encodedSpace")),
          space_in(wanted ? wanted : encoding.child("encodedSpace")),
          {std::nullopt, centre("kspace_encoding_step_1"), centre("kspace_encoding_step_2")},
          trajectory == "cartesian" || trajectory.empty(),
          trajectory == "epi",
          mode == "separate" || mode == "external",
          {false, is_parameter_zero(root, "ChopY"), is_parameter_zero(root, "ChopZ")}};
}

}  // namespace

std::vector<ScanHeader> ScanHeader::read(hid_t file, const std::string& group) {
  const std::string text = header_text(file, group + "/xml");
  if (text.empty()) throw UsageError(fmt::format("it has no ISMRMRD header in {}/xml", group));
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed =
          document.load_string(text.c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
      !parsed)
    throw UsageError(fmt::format("its ISMRMRD header is damaged: {}", parsed.description()));
  const pugi::xml_node root = document.document_element();
  std::vector<ScanHeader> headers;
  for (const pugi::xml_node& encoding : root.children("encoding"))
    headers.push_back(header_of(root, encoding));
  if (!root.child("encoding").child("encodedSpace")) throw UsageError("its header has no encoding");
  return headers;
}

}  // namespace ndcl
