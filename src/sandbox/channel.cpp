#include "sandbox/channel.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <iostream>

namespace cereal {

using namespace ndcl;
using namespace ndcl::detail;

// clang-format off
template <class A> void serialize(A& a, ArraySpec& v) { a(v.shape, v.dtype); }
template <class A> void serialize(A& a, Orientation& v) { a(v.origin, v.directions, v.world); }
template <class A> void serialize(A& a, Geometry& v) { a(v.axes, v.spacing, v.orientation, v.space_unit, v.time_unit, v.columns, v.channels); }
template <class A> void serialize(A& a, KernelValue& v) { a(v.text, v.data); }
template <class A> void serialize(A& a, KernelCall& v) { a(v.file, v.name, v.arguments, v.defines, v.include, v.global, v.local, v.source, v.more_files, v.build_options, v.row_major, v.repeat, v.swap, v.then); }
template <class A> void serialize(A& a, KernelRequest& v) { a(v.call, v.task, v.expect, v.tolerance, v.absolute_tolerance, v.arrays, v.launch, v.prefers_pairs, v.hopeless_seconds); }
template <class A> void serialize(A& /*archive*/, Proceed& /*empty*/) {}
template <class A> void serialize(A& a, KernelResources& v) { a(v.kernel, v.target, v.registers, v.spilled_bytes, v.private_bytes, v.local_bytes, v.wavefront); }
template <class A> void serialize(A& a, KernelWork& v) { a(v.bytes, v.single_operations, v.double_operations, v.integer_operations, v.functions); }
template <class A> void serialize(A& a, LineProfile& v) { a(v.place, v.text, v.global_loads, v.global_stores, v.local_loads, v.local_stores, v.coalescing, v.bank_conflicts, v.divergence); }
template <class A> void serialize(A& a, KernelFinding& v) { a(v.kind, v.text, v.cost); }
template <class A> void serialize(A& a, KernelProfile& v) { a(v.groups, v.simulated_groups, v.group_items, v.instructions, v.seconds, v.work, v.loaded_bytes, v.stored_bytes, v.limits, v.launch_seconds, v.resources, v.lines, v.findings, v.main_limit); }
template <class A> void serialize(A& a, KernelLaunch& v) { a(v.signature, v.global, v.local, v.passes, v.seconds, v.profile); }
template <class A> void serialize(A& a, KernelTiming& v) { a(v.seconds, v.spread_seconds, v.runs, v.bytes_per_second, v.copy_bytes_per_second); }
template <class A> void serialize(A& a, KernelOutput& v) { a(v.parameter, v.location, v.data); }
template <class A> void serialize(A& a, KernelComparison& v) { a(v.parameter, v.matches, v.error, v.description); }
template <class A> void serialize(A& a, PlanTrialRequest& v) { a(v.pipeline, v.inputs, v.values); }
template <class A> void serialize(A& a, PlanReport& v) { a(v.seconds, v.default_seconds, v.consulted, v.mismatch); }
template <class A> void serialize(A& a, Failure& v) { a(v.kind, v.message, v.number); }
// clang-format on

template <class A>
void serialize(A& a, KernelReport& v) {
  a(v.device, v.launches, v.warnings, v.build_seconds, v.notes, v.faults, v.comparisons, v.outputs,
    v.timing);
}

template <class A>
void save(A& a, const Shape& shape) {
  a(std::vector(shape.begin(), shape.end()));
}

template <class A>
void load(A& a, Shape& shape) {
  std::vector<std::size_t> lengths;
  a(lengths);
  shape = Shape(lengths);
}

template <class A>
void save(A& a, const XData& data) {
  const auto bytes = data.array().read<std::byte>();
  a(data.array().spec(), data.geometry(), data.name(), binary_data(bytes.data(), bytes.size()));
}

template <class A>
void load(A& a, XData& data) {
  ArraySpec spec;
  Geometry geometry;
  std::string name;
  a(spec, geometry, name);
  data = XData(NDArray(spec), geometry, name);
  a(binary_data(data.array().overwrite<std::byte>().data(), spec.bytes()));
}

}  // namespace cereal

namespace ndcl::detail {

class LinkBuffer : public std::streambuf {
 public:
  explicit LinkBuffer(system::Link link) : link_(link) {}

  [[nodiscard]] bool has_data_within(int milliseconds) const {
    return ndcl_is_readable(link_.handle, milliseconds);
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    if (!link_.send(bytes, count)) throw ChannelLost();
    return count;
  }

  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    if (!link_.receive(bytes, count)) throw ChannelLost();
    return count;
  }

  system::Link link_;
};

struct Channel::Ends {
  explicit Ends(system::Link link) : buffer(link) {}

  template <class Message>
  Message receive() {
    Message message;
    in(message);
    return message;
  }

  LinkBuffer buffer;
  std::iostream stream{&buffer};
  cereal::BinaryOutputArchive out{stream};
  cereal::BinaryInputArchive in{stream};
};

Channel::Channel(system::Link link) : ends_(std::make_unique<Ends>(link)) {}
Channel::~Channel() = default;

void Channel::send(const Request& request) {
  ends_->out(request);
}

void Channel::send(const Reply& reply) {
  ends_->out(reply);
}

Request Channel::receive_request() {
  return ends_->receive<Request>();
}

std::optional<Reply> Channel::receive_reply(int milliseconds) {
  if (!ends_->buffer.has_data_within(milliseconds)) return std::nullopt;
  return ends_->receive<Reply>();
}

}  // namespace ndcl::detail
