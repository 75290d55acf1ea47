#include "data/storage.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "ndcl/core/error.hpp"
#include "runtime/pocl_cache.hpp"

namespace ndcl::detail {
namespace {

/// Every kernel may count on this much, which is also what a std::vector has.
constexpr std::size_t min_buffer_alignment = 16;

bool is_aligned(const std::byte* pointer, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0;
}

cl_map_flags map_flags(Access access) {
  return access == Access::read ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
}

/// Whether it never works on a copy of the memory that a buffer wraps. The host then only has to
/// wait for it, and every command that it is spared would wake all its threads.
bool works_in_place(const Device& device) {
  return device.type == DeviceType::cpu && pocl::drives(device.platform);
}

}  // namespace

Storage::Storage(std::size_t bytes, HostMemory values, HostKind kind)
    : bytes_(bytes),
      is_borrowed_(kind == HostKind::borrowed),
      host_(std::move(values)),
      host_is_borrowed_(kind == HostKind::borrowed) {
  on_host_.add(whole());
}

Storage::Storage(std::size_t bytes, const Stream& stream, cl::Buffer values)
    : bytes_(bytes),
      is_borrowed_(true),
      runtime_(Runtime::of(stream)),
      buffer_(std::move(values)),
      buffer_is_borrowed_(true),
      owners_queue_(Runtime::queue_of(stream)),
      buffer_can_split_(query<cl_mem>(clGetMemObjectInfo, buffer_(), CL_MEM_ASSOCIATED_MEMOBJECT) ==
                        nullptr) {
  in_buffer_.add(whole());
  hazards_.assume_busy(owners_queue_, whole());
}

Storage::Storage(const Stream& stream, Satellite loan)
    : bytes_(loan.range().size()), is_borrowed_(true), owners_queue_(Runtime::queue_of(stream)) {
  attach(stream);
  loan_.emplace(std::move(loan)).state = Satellite::State::newest;
  hazards_.assume_busy(owners_queue_, whole());
}

Storage::~Storage() {
  if (!runtime_) return;
  const auto quietly = [](const auto& work) {
    try {
      work();
    } catch (const Error&) {
      return;
    }
  };
  // A destructor cannot report. A caller who must know reads the array before letting it go.
  quietly([&] {
    if (host_is_borrowed_) refresh_host(queue_for(whole()), whole());
    if (buffer_is_borrowed_) ready_buffer(runtime_->main_queue, whole(), Access::update);
    if (loan_) refresh(owners_queue_, *loan_);
  });
  // A device that has failed no longer uses the memory.
  quietly([&] {
    // The pool's own host memory goes back with its block, and without waiting for the device.
    if (block_ && block_->host) host_.reset();
    detach();
  });
}

void Storage::pin(const Stream& stream) {
  const Runtime& runtime = *Runtime::of(stream);
  if (runtime.device.shares_host_memory) return;
  host_ = allocate_pinned(runtime.context, *runtime.main_queue, bytes_);
  pinned_for_ = runtime.context();
}

std::vector<Storage::Address> Storage::addresses() {
  const std::scoped_lock lock(mutex_);
  std::vector<Address> found;
  const auto add_host = [&](const void* memory) {
    if (memory != nullptr) found.push_back({nullptr, reinterpret_cast<std::uintptr_t>(memory)});
  };
  add_host(host_.get());
  if (buffer_() == nullptr) return found;
  add_host(query<void*>(clGetMemObjectInfo, buffer_(), CL_MEM_HOST_PTR));
  auto* const parent = query<cl_mem>(clGetMemObjectInfo, buffer_(), CL_MEM_ASSOCIATED_MEMOBJECT);
  found.push_back({parent != nullptr ? parent : buffer_(),
                   query<std::size_t>(clGetMemObjectInfo, buffer_(), CL_MEM_OFFSET)});
  return found;
}

bool Storage::shares_memory(ByteRange range, Storage& other, ByteRange others_range) {
  if (!is_borrowed_ && !other.is_borrowed_) return false;
  const std::vector<Address> others = other.addresses();
  return std::ranges::any_of(addresses(), [&](const Address& own) {
    return std::ranges::any_of(others, [&](const Address& theirs) {
      return own.buffer == theirs.buffer &&
             ByteRange{own.start + range.begin, own.start + range.end}.overlaps(
                 {theirs.start + others_range.begin, theirs.start + others_range.end});
    });
  });
}

HostMemory Storage::open_host(ByteRange range, Access access) {
  const std::scoped_lock lock(mutex_);
  const bool writes = access != Access::read;
  if (!host_) host_ = allocate_host(bytes_);

  cl::Buffer mapped;
  void* mapping = nullptr;
  const QueuePtr queue = runtime_ ? queue_for(range) : nullptr;
  if (runtime_) {
    collect_satellites(queue, range, access);
    if (access != Access::overwrite)
      buffer_is_host_ ? refresh_buffer(queue, range) : refresh_host(queue, range);
    hazards_.use_on_host(range, writes);
  }
  if (buffer_is_host_ && works_in_place(runtime_->device)) {
    wait_for_device(queue, range, writes);
  } else if (buffer_is_host_) {
    mapped = buffer_;
    mapping = map(queue, range, access);
  } else if (access != Access::overwrite) {
    zero_unwritten_on_host(range);
  }
  if (writes) outdate(range);
  on_host_.add(range);
  if (buffer_is_host_) in_buffer_.add(range);

  const auto view = views_.insert(views_.end(), {range, writes});
  return {host_.get() + range.begin,
          [self = shared_from_this(), view, queue, mapped, mapping](std::byte* /*unused*/) {
            const std::scoped_lock closing(self->mutex_);
            if (mapping != nullptr) {
              clEnqueueUnmapMemObject(queue->handle(), mapped(), mapping, 0, nullptr, nullptr);
              if (self->buffer_() == mapped()) self->hazards_.assume_busy(queue, view->range);
            }
            self->views_.erase(view);
          }};
}

cl::Buffer Storage::buffer(const Stream& stream, ByteRange range, Access access) {
  const std::scoped_lock lock(mutex_);
  check_no_view(range, access);
  attach(stream);
  ready_buffer(Runtime::queue_of(stream), range, access);
  return buffer_;
}

cl::Memory Storage::place(const Stream& stream, ByteRange range, const ArraySpec& spec,
                          Access access, Placement placement) {
  const std::scoped_lock lock(mutex_);
  check_no_view(range, access);
  attach(stream);
  const QueuePtr& queue = Runtime::queue_of(stream);

  const bool fits_in_place = !placement.is_image &&
                             range.begin % runtime_->sub_buffer_alignment == 0 &&
                             (range == whole() || buffer_can_split_) &&
                             (!buffer_is_host_ || is_aligned(host_.get(), placement.alignment));
  if (fits_in_place) {
    ready_buffer(queue, range, access);
    if (range == whole() || (placement.may_be_longer && range.begin == 0)) return buffer_;
    return satellite_for(queue, range, spec, placement, true).memory();
  }

  const bool is_loan =
      loan_ && range == whole() && placement.is_image && loan_->is_image(spec, placement);
  if (loan_ && !is_loan) collect_satellites(queue, range, access);
  Satellite& satellite = is_loan ? *loan_ : satellite_for(queue, range, spec, placement, false);
  if (access != Access::overwrite) refresh(queue, satellite);
  hazards_.use_on(queue, range, access != Access::read);
  if (access != Access::read) {
    outdate(range);
    satellite.state = Satellite::State::newest;
  }
  return satellite.memory();
}

void Storage::forget_copies(ByteRange range) {
  const std::scoped_lock lock(mutex_);
  const auto is_written = [&](const OpenView& view) {
    return view.writes && view.range.overlaps(range);
  };
  if (!runtime_ || std::ranges::any_of(views_, is_written)) return;
  if (owners_queue_) hazards_.assume_busy(owners_queue_, range);
  if (loan_) {
    Satellite& loan = *loan_;
    if (loan.state == Satellite::State::stale) return;
    outdate(whole());
    loan.state = Satellite::State::newest;
    return;
  }
  for (const ByteRange part : (buffer_is_borrowed_ ? in_buffer_ : on_host_).within(range)) {
    (buffer_is_borrowed_ ? on_host_ : in_buffer_).remove(part);
    for_satellites(part, [](Satellite& satellite) { satellite.state = Satellite::State::stale; });
  }
}

void Storage::refresh_loan(const Stream& stream) {
  if (!loan_) return;
  const std::scoped_lock lock(mutex_);
  check_no_view(whole(), Access::read);
  attach(stream);
  refresh(Runtime::queue_of(stream), loan_.value());
}

void Storage::download(const Stream& stream, ByteRange range) {
  const std::scoped_lock lock(mutex_);
  if (!runtime_ || buffer_is_host_) return;
  refresh_host(runtime_ == Runtime::of(stream) ? Runtime::queue_of(stream) : queue_for(range),
               range);
}

std::optional<Stream> Storage::device_stream() {
  const std::scoped_lock lock(mutex_);
  return runtime_ ? std::optional(runtime_->main_stream()) : std::nullopt;
}

bool Storage::is_only_on_device(ByteRange range) {
  const std::scoped_lock lock(mutex_);
  return runtime_ && !on_host_.covers(range);
}

Storage::QueuePtr Storage::queue_for(ByteRange range) const {
  const QueuePtr writer = hazards_.writer_of(range);
  return writer ? writer : runtime_->main_queue;
}

void Storage::attach(const Stream& stream) {
  const std::shared_ptr<Runtime>& runtime = Runtime::of(stream);
  if (runtime_ == runtime) return;
  if (buffer_is_borrowed_ || loan_) {
    throw UsageError(
        "this array borrows a cl::Buffer or cl::Image of another CLapp; clone it to use it here");
  }
  if (runtime_) {
    refresh_host(queue_for(whole()), whole());
    detach();
  }

  const bool is_shared = runtime->device.shares_host_memory;
  // A GPU's kernels read whole vectors from where the driver's own buffers would begin.
  const std::size_t alignment = runtime->device.type == DeviceType::cpu
                                    ? min_buffer_alignment
                                    : runtime->sub_buffer_alignment;
  if (is_shared && host_ && is_aligned(host_.get(), alignment)) {
    buffer_ = runtime->pool.wrap(host_.get(), bytes_);
    buffer_is_host_ = true;
    in_buffer_ = on_host_;
    for (const OpenView& view : views_) {
      if (view.writes) in_buffer_.remove(view.range);
    }
  } else {
    block_ = {new Block(runtime->pool.take(bytes_, is_shared && !host_)), [runtime](Block* block) {
                runtime->pool.give_back(std::move(*block));
                delete block;
              }};
    buffer_ = block_->buffer;
    buffer_is_host_ = block_->host != nullptr;
    if (buffer_is_host_) host_ = HostMemory(block_, block_->host.get());
    for (const QueuePtr& queue : std::exchange(block_->busy_on, {})) {
      hazards_.assume_busy(queue, whole());
    }
  }
  runtime_ = runtime;
}

void Storage::detach() {
  hazards_.use_on_host(whole(), true);
  if (block_) block_->busy_on = hazards_.queues();
  if (buffer_is_host_ && host_) {
    for (const QueuePtr& queue : hazards_.queues()) queue->finish();
  }
  drop_satellites(whole());
  hazards_ = {};
  in_buffer_ = {};
  buffer_ = cl::Buffer();
  block_.reset();
  buffer_is_host_ = false;
  runtime_.reset();
}

void Storage::check_no_view(ByteRange range, Access access) const {
  for (const OpenView& view : views_) {
    if (view.range.overlaps(range) && (view.writes || access != Access::read)) {
      throw UsageError(
          "the device cannot use an array while a host view of it is open and either "
          "of them writes; let the view go out of scope first");
    }
  }
}

void Storage::refresh_buffer(const QueuePtr& queue, ByteRange range) {
  for (const ByteRange gap : in_buffer_.missing(range)) {
    for (const ByteRange part : on_host_.within(gap)) transfer(Activity::upload, queue, part);
    for (const ByteRange part : on_host_.missing(gap)) {
      constexpr cl_uchar16 zeros{};
      const std::size_t pattern = (part.begin | part.end) % sizeof(zeros) == 0 ? sizeof(zeros) : 1;
      hazards_.use_on(queue, part, true);
      runtime_->recorder.issue({Activity::fill, "fill", part.size()}, *queue, nullptr,
                               clEnqueueFillBuffer, buffer_(), &zeros, pattern, part.begin,
                               part.size());
    }
    in_buffer_.add(gap);
  }
}

void Storage::refresh_host(const QueuePtr& queue, ByteRange range) {
  collect_satellites(queue, range, Access::read);
  if (!host_) host_ = allocate_host(bytes_);
  for (const ByteRange gap : on_host_.missing(range)) {
    for (const ByteRange part : in_buffer_.within(gap)) {
      transfer(Activity::download, queue, part);
      on_host_.add(part);
    }
  }
}

void* Storage::map(const QueuePtr& queue, ByteRange range, Access access) {
  hazards_.use_on(queue, range, access != Access::read);
  return create("work on the device", clEnqueueMapBuffer, queue->handle(), buffer_(), CL_TRUE,
                map_flags(access), range.begin, range.size(), 0, nullptr, nullptr);
}

void Storage::wait_for_device(const QueuePtr& queue, ByteRange range, bool writes) {
  hazards_.use_on(queue, range, writes);
  // A mark does not wait for what other threads issue meanwhile, but `detach` soon would.
  host_is_borrowed_ ? queue->finish() : queue->mark().wait();
}

void Storage::zero_unwritten_on_host(ByteRange range) {
  for (const ByteRange part : on_host_.missing(range))
    std::memset(host_.get() + part.begin, 0, part.size());
}

void Storage::transfer(Activity direction, const QueuePtr& queue, ByteRange range) {
  const bool is_upload = direction == Activity::upload;
  if (buffer_is_host_ && works_in_place(runtime_->device)) {
    if (!is_upload) wait_for_device(queue, range, false);
    return;
  }
  if (buffer_is_host_ && !is_upload) {
    check(clEnqueueUnmapMemObject(queue->handle(), buffer_(), map(queue, range, Access::read), 0,
                                  nullptr, nullptr),
          "work on the device");
    return;
  }
  hazards_.use_on(queue, range, is_upload);
  if (buffer_is_host_) {
    // OpenCL allows this write of a buffer's own memory, which copies only where there is a copy.
    check(clEnqueueWriteBuffer(queue->handle(), buffer_(), CL_FALSE, range.begin, range.size(),
                               host_.get() + range.begin, 0, nullptr, nullptr),
          "work on the device");
    return;
  }
  const Event done =
      runtime_->transfers.start(direction, *queue,
                                {buffer_(), range.begin, range.size(), host_.get() + range.begin,
                                 pinned_for_ == runtime_->context()});
  hazards_.add_transfer(range, done, !is_upload);
}

void Storage::ready_buffer(const QueuePtr& queue, ByteRange range, Access access) {
  collect_satellites(queue, range, access);
  if (access != Access::overwrite) refresh_buffer(queue, range);
  hazards_.use_on(queue, range, access != Access::read);
  if (access == Access::read) return;
  on_host_.remove(range);
  for_satellites(range, [](Satellite& satellite) { satellite.state = Satellite::State::stale; });
  in_buffer_.add(range);
}

void Storage::outdate(ByteRange range) {
  on_host_.remove(range);
  in_buffer_.remove(range);
  for_satellites(range, [](Satellite& satellite) { satellite.state = Satellite::State::stale; });
}

void Storage::refresh(const QueuePtr& queue, Satellite& satellite) {
  if (satellite.state != Satellite::State::stale) return;
  collect_satellites(queue, satellite.range(), Access::read);
  refresh_buffer(queue, satellite.range());
  hazards_.use_on(queue, satellite.range(), true);
  satellite.copy_from(*runtime_, *queue, buffer_);
  satellite.state = Satellite::State::current;
}

Satellite& Storage::satellite_for(const QueuePtr& queue, ByteRange range, const ArraySpec& spec,
                                  Placement placement, bool fits_in_place) {
  if (const auto old = satellites_.find(range.end); old != satellites_.end()) {
    Satellite& satellite = old->second;
    const bool suits = placement.is_image ? satellite.is_image(spec, placement)
                       : fits_in_place    ? satellite.is_sub_buffer()
                                          : satellite.is_separate_buffer();
    if (suits && satellite.range() == range) return satellite;
  }
  // The old ones go first: NVIDIA's driver crashes on releasing a sub-buffer under a newer one.
  collect_satellites(queue, range, Access::read);
  drop_satellites(range);
  Satellite made = placement.is_image ? Satellite::image(*runtime_, range, spec, placement)
                   : fits_in_place    ? Satellite::sub_buffer(buffer_, range)
                                      : Satellite::separate_buffer(*runtime_, range);
  return satellites_.emplace(range.end, std::move(made)).first->second;
}

/// Brings back into the buffer what only satellites hold, unless all of it is to be overwritten.
void Storage::collect_satellites(const QueuePtr& queue, ByteRange range, Access access) {
  for_satellites(range, [&](Satellite& satellite) {
    if (satellite.state != Satellite::State::newest) return;
    if (access == Access::overwrite && range.covers(satellite.range())) return;
    hazards_.use_on(queue, satellite.range(), true);
    satellite.copy_to(*runtime_, *queue, buffer_);
    satellite.state = Satellite::State::current;
    in_buffer_.add(satellite.range());
  });
}

void Storage::drop_satellites(ByteRange range) {
  auto next = satellites_.upper_bound(range.begin);
  while (next != satellites_.end() && next->second.range().overlaps(range)) {
    if (next->second.is_sub_buffer() && runtime_->waits_to_release_sub_buffers) {
      for (const QueuePtr& queue : hazards_.queues()) queue->finish();
    }
    next = satellites_.erase(next);
  }
}

template <class Function>
void Storage::for_satellites(ByteRange range, Function function) {
  if (loan_) function(*loan_);
  for (auto next = satellites_.upper_bound(range.begin);
       next != satellites_.end() && next->second.range().overlaps(range); ++next) {
    function(next->second);
  }
}

}  // namespace ndcl::detail
