#pragma once

#include <memory>

#include "ndcl/core/error.hpp"
#include "sandbox/messages.hpp"
#include "system/child.hpp"

namespace ndcl::detail {

/// The other end is gone.
struct ChannelLost : Error {
  ChannelLost() : Error("the sandbox does not answer") {}
};

/// Carries messages over a link. An array that several requests share travels
/// once. Every call throws ChannelLost.
class Channel {
 public:
  explicit Channel(system::Link link);
  ~Channel();

  void send(const Request& request);
  void send(const Reply& reply);
  Request receive_request();
  /// Unset if none begins within that time.
  std::optional<Reply> receive_reply(int milliseconds);

 private:
  struct Ends;
  std::unique_ptr<Ends> ends_;
};

}  // namespace ndcl::detail
