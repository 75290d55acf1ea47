#include "io/hdf5_scope.hpp"

#include <utility>

#if NDCL_WITH_HDF5
#include "io/hdf5.hpp"
#endif

namespace ndcl {
namespace {

std::recursive_mutex hdf5_mutex;

}  // namespace

#if NDCL_WITH_HDF5

Hdf5Scope::Hdf5Scope() : lock_(hdf5_mutex) {
  H5E_auto2_t outer = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &outer, &outer_handler_data_);
  outer_handler_ = reinterpret_cast<void (*)()>(outer);

  const H5E_auto2_t note = [](hid_t /*stack*/, void* first) {
    // The innermost call knows best what went wrong.
    const H5E_walk2_t take = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
      if (auto& noted = *static_cast<std::string*>(text); noted.empty()) {
        noted = hdf5::text_from([&](char* into, std::size_t size) {
          return H5Eget_msg(error->min_num, nullptr, into, size);
        });
      }
      return 0;
    };
    const hid_t errors = H5Eget_current_stack();
    H5Ewalk2(errors, H5E_WALK_UPWARD, take, first);
    return H5Eclose_stack(errors);
  };
  H5Eset_auto2(H5E_DEFAULT, note, &error_);
}

Hdf5Scope::~Hdf5Scope() {
  H5Eset_auto2(H5E_DEFAULT, reinterpret_cast<H5E_auto2_t>(outer_handler_), outer_handler_data_);
}

#else

Hdf5Scope::Hdf5Scope() : lock_(hdf5_mutex) {}
Hdf5Scope::~Hdf5Scope() = default;

#endif

std::string Hdf5Scope::take_error() {
  return std::exchange(error_, {});
}

}  // namespace ndcl
