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
template <class A> void serialize(A& a, KernelCall& v) { a(v.file, v.name, v.arguments, v.defines, v.include, v.global, v.local, v.source); }
template <class A> void serialize(A& a, KernelRequest& v) { a(v.call, v.expect, v.tolerance, v.is_simulated, v.wants_outputs); }
template <class A> void serialize(A& a, KernelTiming& v) { a(v.seconds, v.spread_seconds, v.runs, v.bytes_per_second, v.copy_bytes_per_second); }
template <class A> void serialize(A& a, KernelOutput& v) { a(v.parameter, v.location, v.data); }
template <class A> void serialize(A& a, KernelComparison& v) { a(v.parameter, v.matches, v.error, v.description); }
template <class A> void serialize(A& a, PlanTrialRequest& v) { a(v.pipeline, v.inputs, v.values); }
template <class A> void serialize(A& a, PlanReport& v) { a(v.seconds, v.default_seconds, v.consulted, v.mismatch); }
template <class A> void serialize(A& a, Failure& v) { a(v.kind, v.message, v.number); }
// clang-format on

template <class A>
void serialize(A& a, KernelReport& v) {
  a(v.device, v.signature, v.global, v.local, v.notes, v.faults, v.comparisons, v.outputs,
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
namespace {

constexpr double forever = std::numeric_limits<double>::infinity();

}  // namespace

class LinkBuffer : public std::streambuf {
 public:
  explicit LinkBuffer(system::Link link) : link_(link) {}

  void wait_for_data(double seconds) const {
    const double milliseconds = seconds * 1e3;
    const bool is_endless = milliseconds >= std::numeric_limits<int>::max();
    if (!ndcl_is_readable(link_.handle, is_endless ? -1 : static_cast<int>(milliseconds)))
      throw ChannelLost(true);
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    if (!link_.send(bytes, count)) throw ChannelLost(false);
    return count;
  }

  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    if (!link_.receive(bytes, count)) throw ChannelLost(false);
    return count;
  }

  system::Link link_;
};

struct Channel::Ends {
  explicit Ends(system::Link link) : buffer(link) {}

  template <class Message>
  Message receive(double timeout_seconds) {
    buffer.wait_for_data(timeout_seconds);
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
  return ends_->receive<Request>(forever);
}

Reply Channel::receive_reply(double timeout_seconds) {
  return ends_->receive<Reply>(timeout_seconds);
}

}  // namespace ndcl::detail
