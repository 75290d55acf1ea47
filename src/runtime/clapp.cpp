#include "ndcl/runtime/clapp.hpp"

#include "ndcl/core/error.hpp"
#include "runtime/device_list.hpp"
#include "runtime/runtime.hpp"
#include "runtime/shelf.hpp"
#include "runtime/source.hpp"

namespace ndcl {
namespace {

using detail::Runtime;

Stream open(const Device& device, const AppOptions& options) {
  const cl::Context context(create("opening " + device.name, clCreateContext, nullptr, 1,
                                   &device.handle(), nullptr, nullptr));
  const cl::CommandQueue queue = detail::make_queue(context, device, options.profile);
  return std::make_shared<Runtime>(device, context, queue, options)->main_stream();
}

Stream adopt(const cl::CommandQueue& queue, const AppOptions& options) {
  if (queue() == nullptr) throw UsageError("cannot adopt a null queue");
  const auto properties =
      query<cl_command_queue_properties>(clGetCommandQueueInfo, queue(), CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw UsageError(
        "cannot adopt an out-of-order queue; give ndcl an in-order one in the same context");
  }
  if (options.profile && (properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
    throw UsageError("cannot profile on this queue; create it with CL_QUEUE_PROFILING_ENABLE");
  }
  const Device device =
      describe_device(query<cl_device_id>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE));
  const cl::Context context(query<cl_context>(clGetCommandQueueInfo, queue(), CL_QUEUE_CONTEXT),
                            true);
  return std::make_shared<Runtime>(device, context, queue, options)->main_stream();
}

std::shared_ptr<detail::Shelf> new_shelf(const Stream& stream) {
  auto shelf = std::make_shared<detail::Shelf>();
  Runtime::of(stream)->shelf = shelf;
  return shelf;
}

}  // namespace

CLapp::CLapp() : CLapp(select_device()) {}

CLapp::CLapp(const AppOptions& options) : CLapp(select_device(), options) {}

CLapp::CLapp(const Device& device, const AppOptions& options)
    : stream_(open(device, options)), shelf_(new_shelf(stream_)) {}

CLapp::CLapp(const cl::CommandQueue& queue, const AppOptions& options)
    : stream_(adopt(queue, options)), shelf_(new_shelf(stream_)) {}

const Device& CLapp::device() const& {
  return Runtime::of(stream_)->device;
}

const cl::Context& CLapp::context() const& {
  return Runtime::of(stream_)->context;
}

const std::vector<std::string>& CLapp::warnings() const& {
  return Runtime::of(stream_)->warnings;
}

Stream CLapp::new_stream() const {
  return Runtime::of(stream_)->new_stream();
}

void CLapp::finish() const {
  Runtime::of(stream_)->finish();
}

Program CLapp::load(const std::filesystem::path& path, const Defines& defines,
                    const std::string& options) const {
  return {stream_, Runtime::of(stream_)->programs.get(expand_path(path, defines), options)};
}

Program CLapp::compile(std::string_view source, const Defines& defines,
                       const std::string& options) const {
  return {stream_, Runtime::of(stream_)->programs.get(expand_source(source, defines), options)};
}

Counters CLapp::counters() const {
  Counters counters = Runtime::of(stream_)->recorder.counters();
  counters.held_bytes = Runtime::of(stream_)->pool.held_bytes();
  return counters;
}

std::vector<ProfileEntry> CLapp::take_profile() const {
  return Runtime::of(stream_)->recorder.take_profile();
}

void CLapp::trim_pool() const {
  if (shelf_) {
    const std::scoped_lock lock(shelf_->mutex);
    shelf_->items.clear();
  }
  Runtime::of(stream_)->pool.trim();
}

}  // namespace ndcl
