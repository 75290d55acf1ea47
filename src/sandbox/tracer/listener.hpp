// Between the library and its plugin for Oclgrind. Only plain types pass, as the two may have
// different C++ libraries.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ndcl::detail {

/// An instruction of the compiled kernel.
struct TracedInstruction {
  enum Kind {
    free,
    single_operation,
    double_operation,
    integer_operation,
    function,
    branch,
    image,
    other
  };

  /// They count from 0, in the order in which they first run.
  std::size_t number;
  std::size_t line;
  Kind kind;
  /// For all lanes of a vector.
  std::size_t operations;
};

struct TracedAccess {
  enum Space { private_memory, global_memory, local_memory };
  enum Kind { load, store, atomic };

  Space space;
  Kind kind;
  /// Each array has its own number within a space.
  std::size_t array;
  /// Where the simulator keeps it.
  std::byte* values;
  std::size_t array_bytes;
  std::size_t offset;
  std::size_t bytes;
};

/// Hears of one work group after another. An `item` counts within its group.
class TraceListener {
 public:
  /// Of a whole array in local or private memory. It is a `store` if that starts with values.
  virtual void allocated(const TracedAccess& /*array*/) {}
  /// `target` tells apart where a branch has gone.
  virtual void executed(std::size_t /*item*/, const TracedInstruction& /*instruction*/,
                        std::uintptr_t /*target*/) {}
  virtual void accessed(std::size_t item, const TracedInstruction& instruction,
                        const TracedAccess& access) = 0;
  /// By async_work_group_copy.
  virtual void copied(const TracedAccess& access) = 0;
  /// All items have reached a barrier, or their end.
  virtual void met(bool /*is_group_done*/) {}

 protected:
  ~TraceListener() = default;
};

/// The type of the plugin's `ndcl_listen`. Null ends the listening.
using Listen = void (*)(TraceListener*);

}  // namespace ndcl::detail
