#include "sandbox/tuning/tuning_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/atomic_file.hpp"
#include "io/location.hpp"
#include "ndcl/core/path.hpp"
#include "sandbox/binding/inputs.hpp"
#include "sandbox/report/json.hpp"

namespace ndcl::detail {
namespace {

constexpr std::string_view log_line_start = R"({"job":")";

/// FNV-1a, which is the same on every system.
class JobHash {
 public:
  void add(std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes)
      hash_ = (hash_ ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001B3;
  }
  void add(const std::string& text) {
    add(std::as_bytes(std::span(text.c_str(), text.size() + 1)));
  }

  void add(const std::map<std::string, KernelValue>& values) {
    for (const auto& [name, value] : values) {
      add(name + "=" + ParameterType<KernelValue>::format(value));
      if (!value.data) continue;
      const auto bytes = value.data->array().read<std::byte>();
      add({bytes.data(), bytes.size()});
    }
  }

  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", hash_); }

 private:
  std::uint64_t hash_ = 0xCBF29CE484222325;
};

/// Of all that a variant's time and verdict depend on, but the contents of its files of arrays.
std::string job_of(const KernelCall& call, const SandboxOptions& options) {
  JobHash hash;
  const Device device = select_device(options.device);
  hash.add(fmt::format("{} {} {} {} {}", device.name, device.driver, options.tolerance.value_or(-1),
                       options.absolute_tolerance.value_or(-1), options.timeout_seconds));
  hash.add(options.expect);
  for (const KernelCall& own : sequence_of(call)) {
    hash.add(expanded_text(own));
    hash.add(fmt::format("{} {} {} {} {} {} {} {}", own.name, own.defines, own.global, own.local,
                         own.build_options, own.row_major, own.repeat, own.swap));
    hash.add(own.arguments);
  }
  return hash.text();
}

}  // namespace

TuningLog::TuningLog(const std::string& path, const KernelCall& call, const SandboxOptions& options)
    : path_(path_of(path)) {
  if (path.empty()) return;
  job_ = job_of(call, options);
  std::ifstream old(path_);
  bool is_torn = false;
  for (std::string line; std::getline(old, line); is_torn = old.eof()) {
    if (!line.starts_with(log_line_start) && !log_line_start.starts_with(line))
      refuse_write(path_, "it holds something other than a log of tuning");
    try {
      const Json entry = Json::parse(line);
      if (entry.at("job") != job_) continue;
      Variant variant = variant_from(entry);
      earlier_[variant.values] = variant;
    } catch (const Json::exception&) {
      // A crash may leave half of a line.
      continue;
    }
  }
  file_.open(path_, std::ios::app);
  if (is_torn) file_ << '\n';
  if (!file_) refuse_write(path_, std::generic_category().message(errno));
}

void TuningLog::add(const Variant& variant) {
  if (job_.empty()) return;
  Json entry{{"job", job_}};
  entry.update(json_of(variant));
  entry.erase("rank");
  if (!(file_ << text_of_json(entry, -1) << '\n' << std::flush))
    refuse_write(path_, std::generic_category().message(errno));
}

}  // namespace ndcl::detail
