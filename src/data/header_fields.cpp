#include "data/header_fields.hpp"

#include <memory>

namespace ndcl::detail {

const Fields& Fields::of(const Geometry& geometry) {
  static const Fields none;
  return geometry.header.fields_ ? *geometry.header.fields_ : none;
}

void Fields::edit(Geometry& geometry, const std::function<void(Fields&)>& change) {
  if (!geometry.header.fields_) return;
  Fields fields = of(geometry);
  change(fields);
  fields.put_into(geometry);
}

void Fields::edit_nifti(Geometry& geometry, const std::function<void(NiftiFields&)>& change) {
  edit(geometry, [&](Fields& fields) {
    if (fields.nifti) change(*fields.nifti);
  });
}

void Fields::put_into(Geometry& geometry) const {
  geometry.header.fields_ = std::make_shared<const Fields>(*this);
}

}  // namespace ndcl::detail
