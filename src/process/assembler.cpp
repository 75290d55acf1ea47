#include "process/assembler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fusion/merging.hpp"
#include "process/hooks.hpp"
#include "process/machine.hpp"
#include "process/map_pass.hpp"
#include "runtime/runtime.hpp"

namespace ndcl::detail {
namespace {

using fusion::Launch;
using fusion::TermId;
using fusion::Visit;

fusion::Prices prices_on(const CLapp& app) {
  const auto hundredths = [&](const char* name, std::size_t on_cpu, std::size_t on_gpu) {
    return static_cast<double>(tuned(app, name, is_cpu(app) ? on_cpu : on_gpu)) / 100;
  };
  return {hundredths("fusion.addition", 25, 12), hundredths("fusion.cached_read", 100, 80),
          is_cpu(app) ? 4e5 : 1e7};
}

/// The largest array that a cone reads, and at its own index if there is such a one.
std::optional<TermId> main_source(const fusion::Terms& terms, const fusion::Cone& cone) {
  const auto main = std::ranges::max_element(cone, {}, [&](const Visit& visit) {
    return std::tuple(visit.is_read, !visit.is_moved, terms[visit.term].spec.bytes());
  });
  return main != cone.end() && main->is_read ? std::optional(main->term) : std::nullopt;
}

std::string describe(const fusion::Terms& terms, const Launch& launch) {
  std::vector<std::string_view> parts;
  const auto add = [&](const fusion::Cone& cone) {
    for (TermId last = SIZE_MAX; const Visit& visit : cone) {
      if (!visit.is_read && std::exchange(last, visit.term) != visit.term)
        parts.emplace_back(terms[visit.term].description);
    }
  };
  add(launch.load);
  if (launch.middle) {
    parts.emplace_back(terms[launch.middle->first_pass].description);
    add(launch.middle->cone);
  }
  if (launch.pass) parts.emplace_back(terms[*launch.pass].description);
  add(launch.store);
  std::erase(parts, "");
  return parts.empty() ? "copy" : fmt::format("{}", fmt::join(parts, " + "));
}

}  // namespace

void Assembler::assemble(std::span<const TermId> wanted) {
  const fusion::Prices prices = prices_on(planner_.app_);
  const std::vector<Launch> launches = fusion::merge_passes(
      terms_, fusion::fuse(terms_, wanted, prices), wanted,
      [this](TermId first, TermId second) { return merged_maker(first, second) != nullptr; });
  Sweep::Setting setting{planner_.app_,
                         terms_,
                         prices,
                         launches,
                         last_uses(launches, wanted),
                         planner_.app_.device().max_work_group_size};
  update_in_place(launches, setting.last_uses);
  for (std::size_t next = 0; next < launches.size();) {
    if (const std::size_t maps = add_sweep(setting, next); maps > 0) {
      next += maps;
      continue;
    }
    const Launch& launch = launches[next++];
    PassRequest* const request = launch.pass ? &planner_.passes_.at(*launch.pass) : nullptr;
    if (request != nullptr && request->updates) add_copy(*request->updates, launch.outputs.front());
    const PassMaker make = request == nullptr ? make_map_pass
                           : launch.middle
                               ? merged_maker(launch.middle->first_pass, launch.pass.value())
                               : request->make;
    make ? add_hooked(launch, request, make) : add_plain(launch, *request);
  }
  if (launches.size() != 1 || launches.front().pass || wanted.size() != 1) return;
  const fusion::Cone& cone = launches.front().store;
  for (const Visit& visit : cone) {
    const auto is_moved = [&](const Visit& one) { return one.term == visit.term && one.is_moved; };
    if (visit.is_read && std::ranges::none_of(cone, is_moved))
      planner_.work_.replaceable_inputs.push_back(place_of(visit.term));
  }
}

PassMaker Assembler::merged_maker(TermId first, TermId second) const {
  const auto& make_after = planner_.passes_.at(second).make_after;
  return make_after ? make_after(planner_.passes_.at(first).work) : nullptr;
}

PlaceId Assembler::place_of(TermId term) {
  std::vector<Routine::Place>& places = planner_.work_.places;
  const auto [entry, is_new] = planner_.places_.try_emplace(term, places.size());
  if (is_new) places.push_back({terms_[term].spec});
  return entry->second;
}

std::vector<std::size_t> Assembler::last_uses(std::span<const Launch> launches,
                                              std::span<const TermId> wanted) const {
  std::vector<std::size_t> uses(terms_.size());
  for (std::size_t number = 0; number < launches.size(); ++number) {
    const Launch& launch = launches[number];
    for (const Visit& visit : fusion::joined(launch.load, launch.later())) {
      if (visit.is_read) uses[visit.term] = number;
    }
    if (!launch.pass) continue;
    for (const TermId input : terms_[*launch.pass].inputs) uses[input] = number;
  }
  for (const TermId term : wanted) uses[term] = SIZE_MAX;
  return uses;
}

std::optional<TermId> Assembler::replaceable_source(const Launch& launch) const {
  if (!planner_.passes_.at(launch.pass.value()).works_in_place) return std::nullopt;
  const std::optional<TermId> source = main_source(terms_, launch.load);
  if (!source) return std::nullopt;
  const fusion::Term& target = terms_[launch.outputs.front()];
  const auto is_moved = [&](const Visit& one) { return one.term == *source && one.is_moved; };
  const bool fits =
      terms_[*source].spec.dtype == target.spec.dtype && terms_[*source].count() == target.count();
  return fits && std::ranges::none_of(launch.load, is_moved) ? source : std::nullopt;
}

void Assembler::update_in_place(std::span<const Launch> launches,
                                std::span<const std::size_t> uses) {
  for (std::size_t number = launches.size(); number-- > 0;) {
    const Launch& launch = launches[number];
    if (!launch.pass) continue;
    const auto write_over = [&](TermId term, const fusion::Cone& meanwhile) {
      const auto reads = [=](const Visit& visit) { return visit.is_read && visit.term == term; };
      if (uses[term] == number && std::ranges::none_of(meanwhile, reads))
        planner_.places_.try_emplace(term, place_of(launch.outputs.front()));
    };
    if (const auto source = replaceable_source(launch)) write_over(*source, launch.later());
    if (const auto updated = planner_.passes_.at(*launch.pass).updates)
      write_over(*updated, fusion::joined(launch.load, launch.later()));
  }
}

void Assembler::add_copy(TermId from, TermId to) {
  if (place_of(from) == place_of(to)) return;
  const auto copy = [](const Stream& stream, const NDArray& source, NDArray& target) {
    const cl::Buffer values = source.buffer(stream);
    const cl::Buffer copied = target.buffer(stream, Access::overwrite);
    Runtime::of(stream)->recorder.issue({Activity::copy, "copy", source.bytes()},
                                        *Runtime::queue_of(stream), nullptr, clEnqueueCopyBuffer,
                                        values(), copied(), 0, 0, source.bytes());
  };
  const ArraySpec& spec = terms_[to].spec;
  add({}, {{}, {{place_of(from), spec.shape}}, {place_of(to), spec.shape}, {}}, {copy}, spec, spec);
}

std::size_t Assembler::add_sweep(Sweep::Setting& setting, std::size_t first) try {
  const std::optional<Sweep> sweep = Sweep::best_at(setting, first);
  if (!sweep) return 0;
  const Routine::Binding scratch = planner_.scratch(sweep->scratch());
  add_hooked(sweep->launch(), nullptr, [&](const CLapp& app, const Hooks& hooks) {
    return sweep->make(app, hooks, scratch.stand_in);
  });
  planner_.work_.passes.back().bindings.push_back(scratch);
  return sweep->maps();
} catch (const Sweep::LowerLimit& limit) {
  setting.group_limit = limit.items;
  return add_sweep(setting, first);
}

void Assembler::add_hooked(const Launch& launch, const PassRequest* request,
                           const PassMaker& make) {
  fusion::HookEnds ends{main_source(terms_, launch.load), launch.outputs.front(), {}, {}};
  const auto whole = [&](TermId term) {
    return Routine::Shaped{place_of(term), terms_[term].spec.shape};
  };
  Routine::Pass pass{{}, {}, whole(ends.target), {}};
  if (ends.source) pass.source = whole(*ends.source);
  Hooks::Slots slots{{}, planner_.numbers_};
  const auto bind = [&](TermId term, bool writes) {
    const auto [slot, is_new] = slots.arrays.try_emplace(term, std::make_shared<NDArray>());
    if (is_new) pass.bindings.push_back({slot->second, whole(term), writes});
  };
  for (const Visit& visit : launch.load) {
    if (visit.is_read && visit.term != ends.source) bind(visit.term, false);
  }
  for (const Visit& visit : launch.later()) {
    if (visit.is_read) bind(visit.term, false);
  }
  for (const TermId output : std::span(launch.outputs).subspan(1)) bind(output, true);
  const PassRequest* first = request;
  if (launch.middle) {
    for (const TermId output : launch.middle->outputs) bind(output, true);
    first = &planner_.passes_.at(launch.middle->first_pass);
  }

  const ArraySpec& written = terms_[ends.target].spec;
  if (request != nullptr) {
    for (const fusion::Value& input : first->inputs) ends.loads.push_back(input.term);
    for (const auto& [stand_in, value] : request->operands)
      pass.bindings.push_back({stand_in, {place_of(value.term), value.spec.shape}});
    for (std::size_t i = 1; i <= request->results.size(); ++i)
      ends.results.push_back(launch.pass.value() + i);
  }
  const Hooks hooks(
      terms_, launch, ends, request != nullptr ? first->inputs[0].spec.shape : written.shape,
      request != nullptr ? request->results[0].shape : written.shape, std::move(slots));
  const TermId read =
      main_source(terms_, request != nullptr ? launch.load : launch.store).value_or(ends.target);
  add(launch, std::move(pass),
      written.shape.count() > 0 ? make(planner_.app_, hooks) : PreparedPass{}, terms_[read].spec,
      written);
}

void Assembler::add_plain(const Launch& launch, PassRequest& request) {
  if (!request.ready.run) return;
  const auto shaped = [&](const fusion::Value& value) {
    return Routine::Shaped{place_of(value.term), value.spec.shape};
  };
  const fusion::Value result{launch.pass.value() + 1, request.results.front()};
  Routine::Pass pass{{}, shaped(request.inputs.front()), shaped(result), request.scratch};
  for (const auto& [stand_in, value] : request.operands)
    pass.bindings.push_back({stand_in, shaped(value)});
  add(launch, std::move(pass), std::move(request.ready), request.inputs.front().spec, result.spec);
}

void Assembler::add(const Launch& launch, Routine::Pass pass, PreparedPass prepared,
                    const ArraySpec& read, const ArraySpec& written) {
  Routine::Work& work = planner_.work_;
  pass.run = std::move(prepared.run);
  work.passes.push_back(std::move(pass));
  work.own_bytes += prepared.scratch_bytes;
  work.descriptions.push_back(
      {describe(terms_, launch), read, written, std::move(prepared.source)});
}

}  // namespace ndcl::detail
