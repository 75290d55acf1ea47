#include "ndcl/io/array_reader.hpp"

#include "data/views.hpp"
#include "io/array_file.hpp"
#include "io/reader_state.hpp"

namespace ndcl {

StoredArray detail::ReaderState::open() {
  if (data)
    return {"", info.spec, info.geometry, {}, reading_from(data->array()), {}, data->name()};
  const std::scoped_lock lock(mutex);
  if (!stored) stored = ArrayFile(location.path, options).open(location.name);
  if (stored->spec != info.spec || stored->best_order().axes() != best_order.axes())
    refuse_read(location.path, "it has changed since it was opened");
  StoredArray array = *stored;
  if (!array.read_part) stored.reset();
  return array;
}

ArrayReader::ArrayReader(const std::string& location, const LoadOptions& options)
    : state_(std::make_shared<detail::ReaderState>()) {
  const auto [path, name] = parse_location(location);
  const ArrayFile file(path, options);
  const StoredArray& stored = state_->stored.emplace(file.open(name));
  state_->location = {path, stored.name};
  state_->options = options;
  state_->info = {stored.spec, stored.geometry};
  state_->best_order = stored.best_order();
  state_->sources = stored.sources;
  state_->companions = file.companions_of(name);
}

ArrayReader::ArrayReader(XData data) : state_(std::make_shared<detail::ReaderState>()) {
  state_->location.name = data.name();
  state_->info = {data.array().spec(), data.geometry()};
  state_->data = std::move(data);
}

const Location& ArrayReader::location() const& {
  return state_->location;
}

const ArrayInfo& ArrayReader::info() const& {
  return state_->info;
}

XData ArrayReader::load() const {
  const std::optional<XData>& data = state_->data;
  if (!data) return state_->open().load_with_geometry();
  return {detail::Views::of(data->array()), data->geometry(), data->name()};
}

}  // namespace ndcl
