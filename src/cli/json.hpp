#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace ndcl::cli {

using Json = nlohmann::ordered_json;

/// Names in files and from drivers need not be valid UTF-8.
inline void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace ndcl::cli
