#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "io/tiff/series.hpp"

namespace ndcl {

/// The elements of some pages of one kind, one page after the other and in their own order. Threads
/// may read them at once. Whatever fails throws FileError.
class PageReader {
 public:
  explicit PageReader(std::vector<PageAt> pages);
  ~PageReader();

  void read(std::size_t first, std::span<std::byte> into);

 private:
  class Handle;
  /// The rows of a strip, or of a row of tiles, once unpacked.
  using Band = std::shared_ptr<const std::vector<std::byte>>;

  /// Each reads from the start of `into` as far as is handy, and says how many elements that was.
  std::size_t read_plain(const PageAt& at, std::size_t first, std::span<std::byte> into);
  std::size_t read_unpacked(std::size_t page, std::size_t first, std::span<std::byte> into);

  std::unique_ptr<Handle> borrow(const PageAt& at);
  void give_back(std::unique_ptr<Handle> handle);
  Band find(std::size_t start);
  void keep(std::size_t start, const Band& band);

  std::vector<PageAt> pages_;
  PageKind kind_;
  std::size_t element_;
  std::size_t threads_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Handle>> idle_;
  /// By their first element, and in the order of their coming.
  std::map<std::size_t, Band> bands_;
  std::deque<std::size_t> arrivals_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace ndcl
