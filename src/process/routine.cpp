#include "process/routine.hpp"

#include <algorithm>
#include <map>

#include "data/views.hpp"

namespace ndcl::detail {
namespace {

/// The first and the last pass that use a place.
struct Life {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
};

/// The lives of the places in one memory.
class Timetable {
 public:
  [[nodiscard]] bool is_free(const Life& life) const {
    const auto next = first_by_last_.lower_bound(life.first);
    return next == first_by_last_.end() || next->second > life.last;
  }
  void add(const Life& life) { first_by_last_[life.last] = life.first; }

 private:
  std::map<std::size_t, std::size_t> first_by_last_;
};

std::vector<Life> lives_in(const Routine::Work& work) {
  std::vector<Life> lives(work.places.size());
  for (std::size_t pass = 0; pass < work.passes.size(); ++pass) {
    const auto use = [&](PlaceId place) {
      lives[place] = {std::min(lives[place].first, pass), pass};
    };
    const auto& [run, source, target, bindings] = work.passes[pass];
    if (source) use(source->place);
    use(target.place);
    for (const Routine::Binding& binding : bindings) use(binding.array.place);
  }
  for (const PlaceId place : work.outputs) lives[place].last = SIZE_MAX;
  return lives;
}

}  // namespace

Routine::Routine(Work work)
    : inputs(work.inputs.size()),
      outputs(work.outputs.size()),
      work_(std::move(work)),
      views_(work_.places.size()),
      arrays_(work_.places.size()) {
  const std::vector<Life> lives = lives_in(work_);
  const auto spec = [&](PlaceId place) -> const ArraySpec& { return work_.places[place].spec; };
  std::vector<Timetable> timetables(outputs.size());
  std::vector<bool> is_port(work_.places.size());
  for (const PlaceId place : work_.inputs) is_port[place] = true;
  for (const PlaceId place : work_.outputs) {
    is_port[place] = true;
    timetables[memories_.size()].add(lives[place]);
    memories_.push_back({spec(place).bytes(), {place}});
  }

  std::vector<PlaceId> homeless;
  for (PlaceId place = 0; place < work_.places.size(); ++place) {
    arrays_[place] = work_.places[place].own.get();
    if (!is_port[place] && arrays_[place] == nullptr && lives[place].first != SIZE_MAX)
      homeless.push_back(place);
  }
  // The small ones fit into the gaps of the large. Among equals, going back from the end needs no
  // more memories than there are places alive at once.
  std::ranges::sort(homeless, std::greater(), [&](PlaceId place) {
    return std::tuple(spec(place).bytes(), lives[place].last, place);
  });
  for (const PlaceId place : homeless) {
    const auto takes = [&](std::size_t memory) {
      const ArraySpec& own = spec(memories_[memory].places.front());
      const bool fits = own.dtype == spec(place).dtype && own.bytes() == spec(place).bytes();
      return (memory >= outputs.size() || (fits && own.bytes() > 0)) &&
             timetables[memory].is_free(lives[place]);
    };
    std::size_t memory = 0;
    while (memory < memories_.size() && !takes(memory)) ++memory;
    if (memory == memories_.size()) {
      memories_.push_back({spec(place).bytes(), {}});
      timetables.emplace_back();
    }
    memories_[memory].places.push_back(place);
    timetables[memory].add(lives[place]);
  }
}

std::size_t Routine::scratch_bytes() const {
  std::size_t bytes = 0;
  for (const Memory& memory : std::span(memories_).subspan(outputs.size())) bytes += memory.bytes;
  return bytes;
}

void Routine::take_scratch(const Stream& stream) {
  for (std::size_t number = 0; const ArraySpec& spec : scratch_specs()) {
    NDArray scratch(spec);
    static_cast<void>(scratch.buffer(stream, Access::overwrite));
    borrow_scratch(number++, scratch);
  }
}

std::vector<ArraySpec> Routine::scratch_specs() const {
  std::vector<ArraySpec> specs;
  for (const Memory& memory : std::span(memories_).subspan(outputs.size()))
    specs.push_back(work_.places[memory.places.front()].spec);
  return specs;
}

void Routine::borrow_scratch(std::size_t number, NDArray& array) {
  for (const PlaceId place : memories_[outputs.size() + number].places) {
    views_[place] = Views::start_of(array, work_.places[place].spec);
    arrays_[place] = &views_[place];
  }
}

void Routine::give_back_scratch() {
  for (NDArray& view : views_) view = {};
}

void Routine::run(const Stream& stream) {
  std::vector<NDArray> given(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    arrays_[work_.inputs[i]] = &(given[i] = Views::of(*inputs[i]));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (const PlaceId place : memories_[i].places) arrays_[place] = outputs[i];
  }
  const std::size_t total = work_.passes.size();
  Event reached;
  // What has been issued cannot be taken back, so stay only a little ahead of the device.
  *work_.pace = [&](const Stream& own, const Progress& now) {
    if (!progress && !round_progress) return;
    std::exchange(reached, own.mark()).wait();
    (progress ? progress : round_progress)(now);
  };
  // So few passes would never wait for a mark, which costs a CPU as much as a launch.
  const bool is_paced = progress && total > 4;
  for (std::size_t issued = 0; issued < total; ++issued) {
    if (is_paced && issued > 0 && issued % 2 == 0) (*work_.pace)(stream, {issued - 2, total});
    run_pass(stream, work_.passes[issued]);
  }
}

NDArray Routine::view_of(const Shaped& array, bool writes) const {
  NDArray view = writes ? Views::whole(*arrays_[array.place]) : Views::of(*arrays_[array.place]);
  view.reshape(array.shape);
  return view;
}

void Routine::run_pass(const Stream& stream, const Pass& pass) {
  const bool gives_table = work_.places[pass.target.place].is_table;
  if (pass.target.shape.count() == 0 && !gives_table) return;
  const auto let_go = [](const Pass* done) {
    for (const Binding& binding : done->bindings) *binding.stand_in = NDArray();
  };
  const std::unique_ptr<const Pass, decltype(let_go)> in_any_case(&pass);
  for (const auto& [stand_in, array, writes] : pass.bindings) *stand_in = view_of(array, writes);
  const NDArray source = pass.source ? view_of(*pass.source, false) : NDArray();
  const auto write = [&](NDArray& target) { pass.run(stream, source, target); };
  if (gives_table) return write(*arrays_[pass.target.place]);
  NDArray target = view_of(pass.target, true);
  Views::fill_by(target, write);
}

}  // namespace ndcl::detail
