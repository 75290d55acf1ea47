#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// What later modules keep for as long as a user's CLapp and its copies live. The Runtime cannot
/// own such things, since they own it. The CLapp that a Stream gives has no shelf.
struct Shelf {
  static Shelf* of(const CLapp& app) { return app.shelf_.get(); }

  std::mutex mutex;
  std::list<std::shared_ptr<void>> items;
};

}  // namespace ndcl::detail
