#pragma once

#include <nlohmann/json.hpp>

#include "ndcl/sandbox/tuner.hpp"

namespace ndcl::detail {

using Json = nlohmann::ordered_json;

Json json_of(const Variant& variant);
/// Throws Json::exception.
Variant variant_from(const Json& json);

/// On one line if the indent is negative. What a kernel prints need not be valid UTF-8.
std::string text_of_json(const Json& json, int indent = 2);

}  // namespace ndcl::detail
