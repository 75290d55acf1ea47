#include "slabs/ends.hpp"

#include "runtime/runtime.hpp"

namespace ndcl::detail {
namespace {

/// A command on the bus takes as long as moving this many bytes. Shorter runs are gathered first.
constexpr std::size_t transfer_price = std::size_t{256} << 10;

Pattern host_pattern(const NDArray& array, const std::vector<CLapp>& apps) {
  const auto is_pinned = [&](const CLapp& app) { return array.is_pinned(app); };
  return std::ranges::any_of(apps, is_pinned) ? Pattern{{}, transfer_price} : memory_pattern();
}

bool goes_directly(const NDArray& array, const Stream& stream, const Part& part) {
  return array.is_pinned(stream) &&
         run_length(array.shape(), part) * size_of(array.dtype()) >= transfer_price;
}

/// Between a pinned array and a slab's buffer, with no copy on the host.
void transfer(Activity direction, const Stream& stream, const ArraySpec& spec, std::byte* values,
              const Part& part, const cl::Buffer& slab) {
  const std::size_t element = size_of(spec.dtype);
  for_each_run(spec.shape, part, [&](Run run) {
    Runtime::of(stream)->transfers.start(direction, *Runtime::queue_of(stream),
                                         {slab(), run.in_slab * element, run.length * element,
                                          values + run.in_array * element, true});
  });
}

void read_parts(const PartReader& read, const std::vector<Part>& parts, NDArray& slab) {
  const auto bytes = slab.overwrite<std::byte>();
  for (const Part& part : parts) read(part, bytes.data());
}

Source reading(Pattern pattern, PartReader read) {
  return {std::move(pattern),
          [read = std::move(read)](const Stream& /*stream*/, const std::vector<Part>& parts,
                                   NDArray& slab) { read_parts(read, parts, slab); }};
}

}  // namespace

Pattern file_pattern(AxisOrder order) {
  return {std::move(order), std::size_t{32} << 10};
}

Pattern memory_pattern() {
  return {{}, 512};
}

Pattern pattern_of(const StoredArray& stored) {
  return stored.read_part ? file_pattern(stored.order) : memory_pattern();
}

Source source_in(const NDArray& array, const std::vector<CLapp>& apps) {
  auto* const values = const_cast<std::byte*>(array.read<std::byte>().data());
  const auto fetch = [&array, values, read = reading_from(array)](
                         const Stream& stream, const std::vector<Part>& parts, NDArray& slab) {
    if (!goes_directly(array, stream, parts.front())) return read_parts(read, parts, slab);
    const cl::Buffer buffer = slab.buffer(stream, Access::overwrite);
    for (const Part& part : parts)
      transfer(Activity::upload, stream, array.spec(), values, part, buffer);
  };
  return {host_pattern(array, apps), fetch};
}

Target target_in(NDArray& array, const std::vector<CLapp>& apps) {
  std::byte* const values = array.overwrite<std::byte>().data();
  const auto deliver = [&array, values, write = writing_to(array)](
                           const Stream& stream, const Part& part, const NDArray& slab) {
    if (!goes_directly(array, stream, part)) return write(part, slab.read<std::byte>().data());
    transfer(Activity::download, stream, array.spec(), values, part, slab.buffer(stream));
    stream.finish();
  };
  return {host_pattern(array, apps), deliver};
}

Target table_in(NDArray& array) {
  return {memory_pattern(), [&array](const Stream& /*stream*/, const Part& /*part*/,
                                     const NDArray& table) { array = table.clone(); }};
}

Source source_in(const StoredArray& stored) {
  return reading(pattern_of(stored),
                 stored.read_part ? stored.read_part : reading_from(stored.load()));
}

Target target_in(const OutputFile& file, const ArraySpec& spec, const Room& room) {
  return {file_pattern(room.order),
          [write = writing_into(file, spec, room)](const Stream& /*stream*/, const Part& part,
                                                   const NDArray& slab) {
            write(part, slab.read<std::byte>().data());
          }};
}

}  // namespace ndcl::detail
