#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "data/hazards.hpp"
#include "data/range_set.hpp"
#include "data/satellite.hpp"
#include "runtime/runtime.hpp"

namespace ndcl::detail {

/// The bytes behind an array and its frames, and the one place that knows where they are current.
///
/// A byte is current on the host, in the buffer, or in both; or else it is in a satellite marked
/// newest; or else it has never been written and reads as zero. Values travel between the host and
/// a satellite by way of the buffer. Satellites do not overlap each other, but for a loan.
///
/// That holds for a buffer that wraps the host's memory too, since a driver may work on a copy of
/// it until it is mapped.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  /// How the host mirror was come by.
  enum class HostKind { owned, borrowed };

  explicit Storage(std::size_t bytes) : bytes_(bytes) {}
  Storage(std::size_t bytes, HostMemory values, HostKind kind);
  /// Borrows a caller's buffer.
  Storage(std::size_t bytes, const Stream& stream, cl::Buffer values);
  /// Borrows a caller's image, or buffer with gaps, as a satellite for all of it: the loan.
  Storage(const Stream& stream, Satellite loan);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  /// Gives a new storage a pinned host mirror.
  void pin(const Stream& stream);
  [[nodiscard]] bool is_pinned(const Stream& stream) const {
    return pinned_for_ == Runtime::of(stream)->context();
  }

  /// The host's copy of `range`. While the pointer lives, conflicting device access is refused.
  HostMemory open_host(ByteRange range, Access access);

  /// The whole buffer, with `range` ready for `access` on `stream`.
  cl::Buffer buffer(const Stream& stream, ByteRange range, Access access);

  /// A buffer or image that holds just `range`, ready for `access` on `stream`.
  cl::Memory place(const Stream& stream, ByteRange range, const ArraySpec& spec, Access access,
                   Placement placement);

  /// Outdates every copy of what borrowed memory holds, since its owner may have written there.
  void forget_copies(ByteRange range);

  /// Gives the loan the latest values, if there is one.
  void refresh_loan(const Stream& stream);

  /// Starts to bring the host's copy up to date.
  void download(const Stream& stream, ByteRange range);

  /// A stream of the device that this storage is on, if it is on one.
  std::optional<Stream> device_stream();
  /// Whether reading `range` on the host would take a download.
  bool is_only_on_device(ByteRange range);

  /// Whether `range` is memory that another storage has too. One of the two must have borrowed it.
  bool shares_memory(ByteRange range, Storage& other, ByteRange others_range);

 private:
  /// Where byte 0 is: at an address of the host, or at an offset in a buffer that is no sub-buffer.
  struct Address {
    cl_mem buffer;
    std::uintptr_t start;
  };
  std::vector<Address> addresses();

  using QueuePtr = std::shared_ptr<Queue>;
  struct OpenView {
    ByteRange range;
    bool writes;
  };

  [[nodiscard]] ByteRange whole() const { return {0, bytes_}; }
  [[nodiscard]] QueuePtr queue_for(ByteRange range) const;

  void attach(const Stream& stream);
  void detach();
  void check_no_view(ByteRange range, Access access) const;

  void refresh_buffer(const QueuePtr& queue, ByteRange range);
  void refresh_host(const QueuePtr& queue, ByteRange range);
  /// For a buffer that wraps the host's memory.
  [[nodiscard]] void* map(const QueuePtr& queue, ByteRange range, Access access);
  void wait_for_device(const QueuePtr& queue, ByteRange range, bool writes);
  void zero_unwritten_on_host(ByteRange range);
  void transfer(Activity direction, const QueuePtr& queue, ByteRange range);
  void ready_buffer(const QueuePtr& queue, ByteRange range, Access access);
  void outdate(ByteRange range);
  void refresh(const QueuePtr& queue, Satellite& satellite);

  Satellite& satellite_for(const QueuePtr& queue, ByteRange range, const ArraySpec& spec,
                           Placement placement, bool fits_in_place);
  void drop_satellites(ByteRange range);
  void collect_satellites(const QueuePtr& queue, ByteRange range, Access access);
  template <class Function>
  void for_satellites(ByteRange range, Function function);

  const std::size_t bytes_;
  const bool is_borrowed_ = false;
  std::mutex mutex_;

  HostMemory host_;
  bool host_is_borrowed_ = false;
  cl_context pinned_for_ = nullptr;
  RangeSet on_host_;
  std::list<OpenView> views_;

  std::shared_ptr<Runtime> runtime_;
  cl::Buffer buffer_;
  /// Set when the buffer is the pool's.
  std::shared_ptr<Block> block_;
  bool buffer_is_borrowed_ = false;
  /// Where the owner of a borrowed buffer works on it.
  QueuePtr owners_queue_;
  bool buffer_is_host_ = false;
  bool buffer_can_split_ = true;
  RangeSet in_buffer_;
  /// By the end of their range.
  std::map<std::size_t, Satellite> satellites_;
  std::optional<Satellite> loan_;
  Hazards hazards_;
};

}  // namespace ndcl::detail
