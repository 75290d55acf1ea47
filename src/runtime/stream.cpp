#include "ndcl/runtime/stream.hpp"

#include "ndcl/runtime/clapp.hpp"
#include "runtime/check.hpp"
#include "runtime/runtime.hpp"

namespace ndcl {

void Event::wait() const {
  if (handle_() != nullptr) check(clWaitForEvents(1, &handle_()), "work on the device");
}

bool Event::is_done() const {
  if (handle_() == nullptr) return true;
  return query<cl_int>(clGetEventInfo, handle_(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

cl::CommandQueue detail::make_queue(const cl::Context& context, const Device& device,
                                    bool profile) {
  const cl_command_queue_properties properties = profile ? CL_QUEUE_PROFILING_ENABLE : 0;
  return cl::CommandQueue(
      create("creating a queue", clCreateCommandQueue, context(), device.handle(), properties));
}

Event detail::Queue::mark() const {
  cl::Event event;
  check(clEnqueueMarkerWithWaitList(handle(), 0, nullptr, &event()), "marking a stream");
  // Another queue may wait for the event only once its own has been flushed.
  check(clFlush(handle()), "starting a stream");
  return Event(event);
}

void detail::Queue::wait_for(const Event& event) const {
  if (event.handle()() == nullptr) return;
  check(clEnqueueBarrierWithWaitList(handle(), 1, &event.handle()(), nullptr), "ordering streams");
}

void detail::Queue::finish() const {
  check(clFinish(handle()), "work on the device");
}

Event Stream::mark() const {
  return queue_->mark();
}

void Stream::wait_for(const Event& event) const {
  queue_->wait_for(event);
}

void Stream::finish() const {
  queue_->finish();
}

CLapp Stream::app() const {
  return CLapp(runtime_->main_stream());
}

const cl::CommandQueue& Stream::queue() const {
  return queue_->handle;
}

}  // namespace ndcl
