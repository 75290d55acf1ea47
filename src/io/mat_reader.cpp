#include "io/mat_reader.hpp"

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/location.hpp"
#include "io/variable_choice.hpp"

namespace ndcl {

std::string MatReader::default_name() const {
  if (tree_.is_partial())
    refuse_variable(path_, "part of it is damaged or of a kind that ndcl cannot read",
                    tree_.list());
  return default_variable(path_, tree_.list());
}

NDArray MatReader::read(const std::string& name) const {
  const MatNode* const variable = tree_.find(name);
  if (variable == nullptr)
    refuse_variable(path_, fmt::format("it has no variable '{}'", name), tree_.list());
  const VariableInfo& info = variable->info;
  if (!info.dtype) {
    refuse_variable(path_, fmt::format("'{}' is not a numeric array ({})", name, info.kind),
                    tree_.list());
  }

  const auto refuse = [&](const std::string& detail) {
    refuse_read(path_,
                fmt::format("the values of '{}' are truncated or damaged{}; copy or save it again",
                            name, detail.empty() ? "" : " (" + detail + ")"));
  };
  if (variable->promises_too_much)
    refuse(fmt::format("the file is too small for {} elements", to_string(info.shape)));
  const auto read_values = [&](std::span<std::byte> bytes) {
    const bool is_read = variable->read(bytes);
    if (const std::string error = scope_.take_error(); !is_read || !error.empty()) refuse(error);
  };
  StoredArray stored;
  stored.spec = {info.shape, *info.dtype};
  stored.read = read_values;
  return stored.load();
}

}  // namespace ndcl
