#pragma once

#include <functional>
#include <span>
#include <vector>

namespace ndcl {

/// Takes the next bytes of a file.
using Sink = std::function<void(std::span<const std::byte>)>;

enum class Wrapper { zlib, gzip };

/// Gives `take`, deflated, all that `produce` gives to its sink.
void deflate_stream(Wrapper wrapper, const std::function<void(const Sink&)>& produce,
                    const Sink& take);

/// Higher levels take several times as long, and gain little on measured data.
constexpr int deflate_level = 3;

/// Each piece of that size as a zlib stream of its own. Threads share them.
std::vector<std::vector<std::byte>> deflated_pieces(std::span<const std::byte> bytes,
                                                    std::size_t piece_bytes);

/// The most that one of those takes.
std::size_t most_deflated(std::size_t piece_bytes);

}  // namespace ndcl
