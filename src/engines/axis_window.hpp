#pragma once

#include "ndcl/engines/window.hpp"

namespace ndcl {

/// Gives a caller's windows one for each axis. Throws UsageError for one that is too long.
void complete(std::string_view step, Windows& windows);

/// Drops the places that a border which shrinks leaves out of every window.
void trim_to_shape(Windows& windows, const Shape& shape);

/// Whether any window meets a border that shrinks.
bool shrinks(const Windows& windows);

}  // namespace ndcl
