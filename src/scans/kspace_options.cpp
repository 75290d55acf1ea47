#include "core/text.hpp"
#include "data/views.hpp"
#include "ndcl/scans/kspace_file.hpp"

namespace ndcl {
namespace {

ArrayReader reader_for(const ParameterValue& value) {
  const auto* const array = value.get_if<ParameterValue::Array>();
  if (array == nullptr) return ArrayReader(detail::text_for_parsing(value));
  return ArrayReader(XData(detail::Views::of((*array)->array()), (*array)->geometry()));
}

}  // namespace

void KspaceOptions::assign(const std::string& name, const ParameterValue& value) {
  if (!value.is_set()) return;
  const std::map<std::string, std::optional<ArrayReader>*> arrays{{"mask", &mask},
                                                                  {"maps", &maps},
                                                                  {"trajectory", &trajectory},
                                                                  {"density", &density},
                                                                  {"noise", &noise}};
  const auto set = [&]<class T>(T& field) { field = detail::from_value<T>(value, {.min = 1}); };
  blaming(name, [&] {
    if (arrays.contains(name)) {
      *arrays.at(name) = reader_for(value);
    } else if (name == "coils" || name == "spokes") {
      set(name == "coils" ? coils : spokes);
    } else if (name == "units") {
      set(units);
    } else if (name == "delays") {
      delays = detail::from_value<bool>(value, {});
    } else if (name == "size") {
      set(size);
    } else {
      throw UsageError("that is no option of k-space");
    }
  });
}

}  // namespace ndcl
