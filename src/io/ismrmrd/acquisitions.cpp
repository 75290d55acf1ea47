// libismrmrd is not used, since its reader ignores a read that fails, as for a wrong checksum, and
// then crashes.

#include "io/ismrmrd/acquisitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "io/hdf5.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

using Head = RawReadout::Head;
using Counters = RawReadout::Counters;

struct Record {
  Head head;
  hvl_t traj;
  hvl_t data;
};

template <class T>
void add_field(hid_t compound, const char* name, std::size_t offset) {
  if constexpr (std::is_arithmetic_v<T>) {
    H5Tinsert(compound, name, offset, hdf5::Id(hdf5::new_type(dtype_of<T>)));
  } else {
    const hdf5::Id number = hdf5::new_type(dtype_of<typename T::value_type>);
    const hsize_t length = std::tuple_size_v<T>;
    H5Tinsert(compound, name, offset, hdf5::Id(H5Tarray_create2(number, 1, &length)));
  }
}

#define NDCL_FIELD(compound, Struct, name) \
  add_field<decltype(Struct::name)>(compound, #name, offsetof(Struct, name))

/// The fields that ndcl uses, which HDF5 finds by their names. The caller owns the type.
hid_t new_record_type() {
  const hdf5::Id counters = H5Tcreate(H5T_COMPOUND, sizeof(Counters));
  NDCL_FIELD(counters, Counters, kspace_encode_step_1);
  NDCL_FIELD(counters, Counters, kspace_encode_step_2);
  NDCL_FIELD(counters, Counters, average);
  NDCL_FIELD(counters, Counters, slice);
  NDCL_FIELD(counters, Counters, contrast);
  NDCL_FIELD(counters, Counters, phase);
  NDCL_FIELD(counters, Counters, repetition);
  NDCL_FIELD(counters, Counters, set);
  NDCL_FIELD(counters, Counters, user);

  const hdf5::Id head = H5Tcreate(H5T_COMPOUND, sizeof(Head));
  NDCL_FIELD(head, Head, flags);
  NDCL_FIELD(head, Head, number_of_samples);
  NDCL_FIELD(head, Head, active_channels);
  NDCL_FIELD(head, Head, discard_pre);
  NDCL_FIELD(head, Head, discard_post);
  NDCL_FIELD(head, Head, center_sample);
  NDCL_FIELD(head, Head, encoding_space_ref);
  NDCL_FIELD(head, Head, scan_counter);
  NDCL_FIELD(head, Head, trajectory_dimensions);
  NDCL_FIELD(head, Head, position);
  NDCL_FIELD(head, Head, read_dir);
  NDCL_FIELD(head, Head, phase_dir);
  NDCL_FIELD(head, Head, slice_dir);
  H5Tinsert(head, "idx", offsetof(Head, idx), counters);

  const hid_t record = H5Tcreate(H5T_COMPOUND, sizeof(Record));
  H5Tinsert(record, "head", offsetof(Record, head), head);
  H5Tinsert(record, "traj", offsetof(Record, traj), hdf5::Id(H5Tvlen_create(H5T_NATIVE_FLOAT)));
  H5Tinsert(record, "data", offsetof(Record, data), hdf5::Id(H5Tvlen_create(H5T_NATIVE_FLOAT)));
  return record;
}

#undef NDCL_FIELD

/// Frees the samples that HDF5 has allocated.
struct RecordBatch {
  explicit RecordBatch(std::size_t count) : records(count) {}
  RecordBatch(const RecordBatch&) = delete;
  RecordBatch& operator=(const RecordBatch&) = delete;
  ~RecordBatch() {
    for (const Record& record : records) {
      H5free_memory(record.traj.p);
      H5free_memory(record.data.p);
    }
  }

  std::vector<Record> records;
};

[[noreturn]] void refuse_acquisition(hsize_t index) {
  throw UsageError(fmt::format("it is damaged near acquisition {}; copy or save it again", index));
}

}  // namespace

void for_each_readout(hid_t file, const std::string& group,
                      const std::function<void(RawReadout)>& take) {
  constexpr hsize_t batch_size = 16;
  const std::string name = group + "/data";
  if (H5Lexists(file, name.c_str(), H5P_DEFAULT) <= 0) return;
  const hdf5::Id dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  const hdf5::Id in_file = H5Dget_space(dataset);
  const hdf5::Id type = new_record_type();
  if (H5Sget_simple_extent_ndims(in_file) != 1 || !hdf5::finds_every_chunk(dataset))
    refuse_acquisition(0);

  const hsize_t count = H5Sget_simple_extent_npoints(in_file);
  for (hsize_t first = 0; first < count; first += batch_size) {
    const hsize_t length = std::min(batch_size, count - first);
    RecordBatch batch(length);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, nullptr, &length, nullptr);
    if (H5Dread(dataset, type, hdf5::Id(H5Screate_simple(1, &length, nullptr)), in_file,
                H5P_DEFAULT, batch.records.data()) < 0)
      refuse_acquisition(first);
    for (const auto& [head, traj, data] : batch.records) {
      const std::size_t samples = std::size_t{head.number_of_samples} * head.active_channels;
      const std::size_t coordinates =
          std::size_t{head.number_of_samples} * head.trajectory_dimensions;
      if (data.len < 2 * samples) refuse_acquisition(first);
      const auto* const values = static_cast<const std::complex<float>*>(data.p);
      const auto* const points = static_cast<const float*>(traj.p);
      take({head,
            {values, values + samples},
            {points, points + (traj.len < coordinates ? 0 : coordinates)}});
    }
  }
}

}  // namespace ndcl
