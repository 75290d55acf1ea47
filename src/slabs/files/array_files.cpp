// Arrays from files and to files.

#include "io/reader_state.hpp"
#include "io/saving.hpp"
#include "ndcl/array/creation.hpp"
#include "ndcl/array/files.hpp"
#include "ndcl/array/shaping.hpp"
#include "process/lazy/evaluation.hpp"
#include "process/lazy/layout.hpp"
#include "slabs/files/file_stamps.hpp"
#include "slabs/files/output_files.hpp"

namespace ndcl {
namespace {

const Team& lone_team() {
  static const Team team;
  return team;
}

/// In the folder for temporary files.
detail::Stashes temporary_stashes() {
  const auto make = [](const ArraySpec& spec) {
    return detail::stashes_beside(lone_team(),
                                  std::filesystem::temp_directory_path() / "ndcl-slabs")
        .make(spec);
  };
  return {detail::file_pattern(), make};
}

/// The array of those values.
Array array_in(const MemoryOrder& memory, const Array& values, const Geometry& geometry) {
  return (memory.is_own() ? values : detail::transposed(values, memory.places()))
      .with_geometry(geometry);
}

StoredArray best_of(const ArrayReader& reader) {
  return detail::ReaderState::of(reader).open().in_best_order();
}

}  // namespace

Array on_host(const ArrayReader& reader) {
  const StoredArray stored = detail::ReaderState::of(reader).open();
  return array_in(stored.best_order(), on_host(XData(stored.in_best_order().load())),
                  stored.geometry);
}

Array open(const CLapp& app, const std::string& location, const LoadOptions& options) {
  // The working directory may change before the values are read.
  Location place = parse_location(location);
  if (!place.path.empty()) place.path = absolute(place.path);
  const auto stamps = std::make_shared<detail::FileStamps>(place.path);
  const ArrayReader reader(to_string(place), options);
  const detail::ReaderState& state = detail::ReaderState::of(reader);
  for (const Location& source : state.sources) stamps->add(source.path);
  const MemoryOrder memory = state.stored.value().best_order();
  detail::StoredOp::Store store{memory.of_values(reader.info().spec),
                                [reader] { return best_of(reader).load(); },
                                [reader] { return detail::source_in(best_of(reader)); },
                                [stamps] { stamps->check(); },
                                temporary_stashes(),
                                static_cast<bool>(state.stored.value().read_part)};
  return array_in(memory, detail::array_of(lazy_of(std::move(store), std::make_shared<CLapp>(app))),
                  reader.info().geometry);
}

void save(const std::string& location, Array array, const SaveOptions& options,
          const std::string& name) {
  const ArrayWriter writer(location, options);
  const ArrayInfo info = detail::info_of(array);
  writer.check(info.spec.shape);
  check_keepable(writer.location(), name, options);
  const Axes axes = axes_in_memory(array);
  const MemoryOrder memory(array.shape(), {axes.begin(), axes.end()});
  array = array.with_geometry({});
  if (!memory.is_own()) array = detail::transposed(array, memory.axes());
  const auto save_whole = [&](const NDArray& values) {
    save_values(writer, values, memory, info.geometry, name);
  };
  // Values that are on no device open none.
  if (!state_of(array).lazy->app) return save_whole(array.values());

  const detail::LazyPointer lazy = detail::natural(Array(std::move(array)));
  const detail::Evaluation evaluation(std::span(&lazy, 1));
  if (evaluation.try_whole()) return save_whole(*values_of(lazy));

  detail::OutputFiles files(lone_team(), writer, info, name, memory);
  evaluation.stream(files.open([](const std::string& /*output*/) { return false; }),
                    detail::stashes_beside(lone_team(), files.neighbour()));
  files.commit();
}

}  // namespace ndcl
