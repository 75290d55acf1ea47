#pragma once

#include <ndcl/ndcl.hpp>

#include "core/text.hpp"
#include "runtime/runtime.hpp"

/// Takes tuning values as NAME=VALUE,NAME=VALUE, in place of all earlier ones.
inline void apply_setting(const ndcl::CLapp& app, std::string_view setting) {
  ndcl::detail::TuningValues values;
  for (const std::string_view word : ndcl::split(setting, ',')) {
    const std::vector<std::string_view> parts = ndcl::split(word, '=');
    if (parts.size() == 2) values[std::string(parts[0])] = std::stoul(std::string(parts[1]));
  }
  ndcl::detail::Runtime::of(app)->tuning.assign(values);
}
