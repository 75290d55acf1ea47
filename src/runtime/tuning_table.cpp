#include "runtime/tuning_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "runtime/cache_folders.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::size_t max_file_bytes = std::size_t{4} << 20;
constexpr int max_nesting = 16;

Json parse(const fs::path& file) {
  if (fs::file_size(file) > max_file_bytes)
    throw Error("it is larger than " + format_bytes(max_file_bytes));
  return Json::parse(std::ifstream(file), [](int depth, auto /*event*/, const Json& /*value*/) {
    if (depth > max_nesting) throw Error(fmt::format("it nests deeper than {}", max_nesting));
    return true;
  });
}

/// Names that this release does not know are kept, for the release that wrote them.
void check_value(const std::string& name, const Json& value) {
  const std::vector<std::size_t> allowed = tuning_candidates(name);
  if (!value.is_number_unsigned() ||
      (!allowed.empty() && std::ranges::count(allowed, value.get<std::size_t>()) == 0)) {
    throw Error(fmt::format("{} cannot be {:.40}", name, value.dump()));
  }
}

}  // namespace

TuningTable::TuningTable(fs::path file) : file_(std::move(file)) {
  std::error_code absent;
  if (!fs::exists(file_, absent)) return;
  try {
    read();
  } catch (const std::exception& error) {
    devices_.clear();
    problem_ = fmt::format(
        "the tuning table '{}' is ignored: {:.200}; tune the device again, or delete it",
        text_of(file_), error.what());
  }
}

void TuningTable::read() {
  const Json table = parse(file_);
  if (table.at("version") != format_version) {
    throw Error(fmt::format("its version is {}, and this ndcl reads {}", table.at("version").dump(),
                            format_version));
  }
  for (const Json& device : table.at("devices").get_ref<const Json::array_t&>()) {
    TuningValues& values = devices_[{device.at("platform"), device.at("name")}];
    for (const auto& [name, value] : device.at("values").get_ref<const Json::object_t&>()) {
      check_value(name, value);
      values[name] = value;
    }
  }
}

TuningValues& TuningTable::values_for(const Device& device) {
  return devices_[{device.platform, device.name}];
}

void TuningTable::save() const {
  Json table{{"version", format_version}, {"devices", Json::array()}};
  for (const auto& [device, values] : devices_) {
    table["devices"].push_back(
        {{"platform", device.first}, {"name", device.second}, {"values", values}});
  }
  std::error_code error;
  fs::create_directories(file_.parent_path(), error);
  AtomicFile replacement(file_);
  std::ofstream file(replacement.path());
  file << table.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  file.close();
  if (!file) refuse_incomplete(file_, std::generic_category().message(errno));
  const fs::path kept = fs::path(file_) += ".old";
  if (!problem_.empty() && !fs::copy_file(file_, kept, fs::copy_options::overwrite_existing, error))
    refuse_write(kept, error.message());
  replacement.commit();
}

fs::path default_tuning_file() {
  if (const std::string file = system::environment("NDCL_TUNING_FILE"); !file.empty())
    return path_of(file);
  const fs::path folder = user_folder("XDG_CONFIG_HOME", system::settings_folder());
  return folder.empty() ? folder : folder / "tuning.json";
}

}  // namespace ndcl::detail
