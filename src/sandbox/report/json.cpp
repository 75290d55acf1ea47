#include "sandbox/report/json.hpp"

namespace ndcl {
namespace detail {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json fields_of(const KernelTiming& timing) {
  return {{"seconds", timing.seconds},
          {"spread_seconds", timing.spread_seconds},
          {"runs", timing.runs},
          {"bytes_per_second", timing.bytes_per_second},
          {"copy_bytes_per_second", timing.copy_bytes_per_second}};
}

Json fields_of(const KernelWork& work) {
  return {{"bytes", work.bytes},
          {"single_operations", work.single_operations},
          {"double_operations", work.double_operations},
          {"integer_operations", work.integer_operations},
          {"functions", work.functions}};
}

Json fields_of(const KernelResources& resources) {
  return {{"kernel", resources.kernel},
          {"target", resources.target},
          {"registers", or_null(resources.registers)},
          {"spilled_bytes", or_null(resources.spilled_bytes)},
          {"private_bytes", or_null(resources.private_bytes)},
          {"local_bytes", resources.local_bytes},
          {"wavefront", resources.wavefront}};
}

Json fields_of(const KernelProfile& profile) {
  Json json{{"main_limit", profile.main_limit},
            {"findings", Json::array()},
            {"groups", profile.groups},
            {"simulated_groups", profile.simulated_groups},
            {"group_items", profile.group_items},
            {"instructions", profile.instructions},
            {"seconds", profile.seconds},
            {"work", fields_of(profile.work)},
            {"loaded_bytes", profile.loaded_bytes},
            {"stored_bytes", profile.stored_bytes},
            {"limits", fields_of(profile.limits)},
            {"launch_seconds", profile.launch_seconds},
            {"resources", fields_of(profile.resources)},
            {"lines", Json::array()}};
  for (const auto& [kind, text, cost] : profile.findings)
    json["findings"].push_back({{"kind", name_of(kind)}, {"text", text}, {"cost", cost}});
  for (const LineProfile& line : profile.lines) {
    json["lines"].push_back({{"place", line.place},
                             {"text", line.text},
                             {"global_loads", line.global_loads},
                             {"global_stores", line.global_stores},
                             {"local_loads", line.local_loads},
                             {"local_stores", line.local_stores},
                             {"coalescing", or_null(line.coalescing)},
                             {"bank_conflicts", or_null(line.bank_conflicts)},
                             {"divergence", or_null(line.divergence)}});
  }
  return json;
}

Json grid_of(const KernelLaunch& launch) {
  const auto lengths = [](const Shape& shape) { return std::vector(shape.begin(), shape.end()); };
  return {{"kernel", launch.signature},
          {"global", lengths(launch.global)},
          {"local", launch.local ? Json(lengths(*launch.local)) : Json()}};
}

}  // namespace

Json json_of(const Variant& variant) {
  Json json{{"values", variant.values}, {"rank", variant.rank}};
  json.update(variant.timing ? fields_of(*variant.timing) : Json{{"rejection", variant.rejection}});
  return json;
}

Variant variant_from(const Json& json) {
  Variant variant{
      json.at("values").get<std::map<std::string, std::string>>(), {}, json.value("rejection", "")};
  if (json.contains("seconds")) {
    variant.timing = KernelTiming{json.at("seconds"), json.at("spread_seconds"), json.at("runs"),
                                  json.at("bytes_per_second"), json.at("copy_bytes_per_second")};
  }
  return variant;
}

std::string text_of_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace detail

std::string to_json(const KernelReport& report) {
  using detail::Json;
  Json json{{"passed", report.passed()}, {"device", report.device}};
  json.update(detail::grid_of(report.launches.empty() ? KernelLaunch() : report.launches.front()));
  json.update({{"printed", report.printed},
               {"warnings", report.warnings},
               {"notes", report.notes},
               {"faults", report.faults},
               {"build_seconds", report.build_seconds},
               {"comparisons", Json::array()},
               {"launches", Json::array()}});
  for (const auto& [parameter, matches, error, description] : report.comparisons)
    json["comparisons"].push_back({{"output", parameter},
                                   {"matches", matches},
                                   {"error", error},
                                   {"description", description}});
  for (const KernelLaunch& launch : report.launches) {
    Json own = detail::grid_of(launch);
    own.update({{"passes", launch.passes}, {"seconds", launch.seconds}});
    if (launch.profile && report.timing) own["profile"] = detail::fields_of(*launch.profile);
    json["launches"].push_back(std::move(own));
  }
  if (report.timing) json.update(detail::fields_of(*report.timing));
  return detail::text_of_json(json);
}

std::string to_json(const KernelTuning& tuning) {
  detail::Json json{{"variants", detail::Json::array()}, {"untried", tuning.untried}};
  for (const Variant& variant : tuning.variants)
    json["variants"].push_back(detail::json_of(variant));
  return detail::text_of_json(json);
}

std::string to_json(const KernelResources& resources) {
  return detail::text_of_json(detail::fields_of(resources));
}

}  // namespace ndcl
