#include "data/header_fields.hpp"

#include <memory>

namespace ndcl::detail {

const Fields& Fields::of(const Geometry& geometry) {
  static const Fields none;
  return geometry.header.fields_ ? *geometry.header.fields_ : none;
}

void Fields::edit_nifti(Geometry& geometry, const std::function<void(NiftiFields&)>& edit) {
  Fields fields = of(geometry);
  if (!fields.nifti) return;
  edit(*fields.nifti);
  fields.put_into(geometry);
}

void Fields::put_into(Geometry& geometry) const {
  geometry.header.fields_ = std::make_shared<const Fields>(*this);
}

}  // namespace ndcl::detail
