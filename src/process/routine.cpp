#include "process/routine.hpp"

#include <algorithm>
#include <numeric>

#include "data/views.hpp"

namespace ndcl::detail {
namespace {

/// The first and the last pass that use a place.
struct Life {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;

  [[nodiscard]] bool meets(const Life& other) const {
    return first <= other.last && other.first <= last;
  }
};

std::vector<Life> lives_in(const Routine::Work& work) {
  std::vector<Life> lives(work.places.size());
  for (std::size_t pass = 0; pass < work.passes.size(); ++pass) {
    const auto use = [&](PlaceId place) {
      lives[place] = {std::min(lives[place].first, pass), pass};
    };
    use(work.passes[pass].source);
    use(work.passes[pass].target);
    for (const Routine::Binding& binding : work.passes[pass].bindings) use(binding.place);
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
  for (const PlaceId place : work_.outputs) memories_.push_back({spec(place).bytes(), {place}});

  std::vector<PlaceId> homeless;
  for (PlaceId place = 0; place < work_.places.size(); ++place) {
    arrays_[place] = work_.places[place].own.get();
    const bool is_port =
        std::ranges::count(work_.inputs, place) + std::ranges::count(work_.outputs, place) > 0;
    if (!is_port && arrays_[place] == nullptr && lives[place].first != SIZE_MAX)
      homeless.push_back(place);
  }
  // The small ones fit into the gaps of the large. Among equals, going back from the end needs no
  // more memories than there are places alive at once.
  std::ranges::sort(homeless, std::greater(), [&](PlaceId place) {
    return std::tuple(spec(place).bytes(), lives[place].last, place);
  });
  for (const PlaceId place : homeless) {
    const auto is_free = [&](const Memory& memory) {
      const bool is_output = std::cmp_less(&memory - memories_.data(), outputs.size());
      return (!is_output ||
              (spec(memory.places.front()) == spec(place) && spec(place).bytes() > 0)) &&
             std::ranges::none_of(memory.places,
                                  [&](PlaceId other) { return lives[other].meets(lives[place]); });
    };
    const auto found = std::ranges::find_if(memories_, is_free);
    (found != memories_.end() ? *found : memories_.emplace_back(Memory{spec(place).bytes(), {}}))
        .places.push_back(place);
  }
}

std::size_t Routine::scratch_bytes() const {
  std::size_t bytes = 0;
  for (const Memory& memory : std::span(memories_).subspan(outputs.size())) bytes += memory.bytes;
  return bytes;
}

void Routine::take_scratch(const Stream& stream) {
  for (const Memory& memory : std::span(memories_).subspan(outputs.size())) {
    NDArray scratch(work_.places[memory.places.front()].spec);
    static_cast<void>(scratch.buffer(stream, Access::overwrite));
    for (const PlaceId place : memory.places) {
      views_[place] = Views::start_of(scratch, work_.places[place].spec);
      arrays_[place] = &views_[place];
    }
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
  for (std::size_t issued = 0; issued < total; ++issued) {
    if (progress && issued > 0 && issued % 2 == 0) (*work_.pace)(stream, {issued - 2, total});
    run_pass(stream, work_.passes[issued]);
  }
}

void Routine::run_pass(const Stream& stream, const Pass& pass) {
  if (arrays_[pass.target]->count() == 0 && !work_.places[pass.target].is_table) return;
  const auto let_go = [](const Pass* done) {
    for (const Binding& binding : done->bindings) *binding.stand_in = NDArray();
  };
  const std::unique_ptr<const Pass, decltype(let_go)> in_any_case(&pass);
  for (const auto& [stand_in, place, writes] : pass.bindings) {
    const NDArray& array = *arrays_[place];
    *stand_in = writes ? Views::start_of(array, array.spec()) : Views::of(array);
  }
  const auto write = [&](NDArray& target) { pass.run(stream, *arrays_[pass.source], target); };
  NDArray& target = *arrays_[pass.target];
  work_.places[pass.target].is_table ? write(target) : Views::fill_by(target, write);
}

}  // namespace ndcl::detail
