#pragma once

#include <limits>
#include <memory>

#include "ndcl/core/error.hpp"
#include "sandbox/messages.hpp"
#include "system/child.hpp"

namespace ndcl::detail {

/// The other end is gone, or has been silent for too long.
struct ChannelLost : Error {
  explicit ChannelLost(bool timed_out)
      : Error("the sandbox does not answer"), is_timeout(timed_out) {}
  bool is_timeout;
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
  Reply receive_reply(double timeout_seconds);

 private:
  struct Ends;
  std::unique_ptr<Ends> ends_;
};

}  // namespace ndcl::detail
