#pragma once

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ndcl/core/dtype.hpp"

// What the formats in HDF5 share. Hold a Hdf5Scope around their use.

namespace ndcl {
class OutputFile;
}

namespace ndcl::hdf5 {

/// Owns any HDF5 identifier. That of a failed call is negative, and makes later calls fail too.
class Id {
 public:
  Id(hid_t id) : id_(id) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// The type of an element in memory, which the caller owns.
inline hid_t new_type(DType dtype, const char* real = "real", const char* imaginary = "imag") {
  const std::array parts{H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,
                         H5T_NATIVE_INT64,  H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  const hid_t part = parts.at(static_cast<std::size_t>(real_of(dtype)));
  if (!is_complex(dtype)) return H5Tcopy(part);
  const hid_t type = H5Tcreate(H5T_COMPOUND, size_of(dtype));
  H5Tinsert(type, real, 0, part);
  H5Tinsert(type, imaginary, size_of(dtype) / 2, part);
  return type;
}

/// Calls one of the functions that fill a buffer and return the length that it needs.
std::string text_from(const auto& get) {
  std::string text(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(text.data(), text.size() + 1);
  return text;
}

/// The caller owns it.
hid_t open_file(const std::filesystem::path& path, bool for_writing = false);

/// Whichever thread lets go of it last closes it, under the lock.
std::shared_ptr<const Id> shared_id(hid_t id);

/// The file that holds an object, which a link may have led to.
std::filesystem::path file_of(hid_t object);

/// The index of chunks has no checksum, and HDF5 reads zeros for a chunk that it cannot find there.
bool finds_every_chunk(hid_t dataset);

/// HDF5 reads zeros where nothing was written, so a small file can hold a large array.
bool promises_too_much(hid_t dataset);

/// Of a dataset.
std::size_t count_of(hid_t dataset);

/// Lets `write` add up to `bytes` of values to the temporary file. Throws FileError if that fails.
void write_into(const OutputFile& file, std::size_t bytes,
                const std::function<bool(const std::filesystem::path&)>& write);

/// The value of the attribute MATLAB_class.
inline std::string_view matlab_class_of(DType dtype) {
  if (dtype == DType::boolean) return "logical";
  if (is_integer(dtype)) return name_of(dtype);
  return real_of(dtype) == DType::float32 ? "single" : "double";
}

}  // namespace ndcl::hdf5
