#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ndcl/io/files.hpp"
#include "sandbox/binding/scope.hpp"

namespace ndcl::detail {

using SharedData = std::shared_ptr<const XData>;

/// What a call says about one array.
struct ArrayRequest {
  /// Throws UsageError for an unfit NAME.shape, NAME.dtype or NAME.seed.
  ArrayRequest(const KernelCall& call, const std::string& parameter, Scope& scope);

  std::string name;
  std::optional<Shape> shape;
  /// It is float32 if NAME.dtype is float16.
  std::optional<DType> dtype;
  bool is_half;
  std::optional<std::uint32_t> seed;
};

/// Whether text is numbers with commas between them.
bool is_list(const std::string& text);

/// Whether text is random, zeros, random:SHAPE or zeros:SHAPE.
bool is_generated(const std::string& text);

/// Whether a value names a file without a header, which NAME.shape and NAME.dtype describe.
bool is_raw_file(const KernelValue& value);

/// Makes the arrays of one call after another, and keeps those that the next may want again.
class Inputs {
 public:
  /// Lets go of all that the last call did not use.
  void start_call();

  /// From memory, a file, a list of numbers or a generator. The last two get the type of `like`,
  /// and a generator without lengths also its shape.
  SharedData fetch(const KernelValue& value, const ArrayRequest& request,
                   const std::optional<Shape>& like_shape, DType like_dtype, Scope& scope);

  /// The shape of a value that is surely an array, whatever the kernel declares.
  std::optional<Shape> shape_of(const KernelValue& value, const ArrayRequest& request,
                                Scope& scope);

  SharedData file(const std::string& location, const LoadOptions& options = {});
  SharedData convert(const SharedData& data, const ArraySpec& spec);

  /// Calls `make` unless the same was made of `origin` before.
  SharedData derive(const SharedData& origin, const std::string& key,
                    const std::function<XData()>& make);

 private:
  using Key = std::pair<SharedData, std::string>;
  std::map<Key, SharedData> used_;
  std::map<Key, SharedData> kept_;
};

}  // namespace ndcl::detail
