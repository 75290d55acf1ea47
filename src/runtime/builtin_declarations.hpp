#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ndcl::detail {

/// Declarations, for Clang, of the functions of OpenCL C that a source names, each with all its
/// overloads. They take the place of Clang's own header, whose 12,000 declarations take longer to
/// parse than most kernels take to compile. Unset for a source that needs that header, as for
/// images.
std::optional<std::string> declare_builtins(std::string_view source, bool has_double);

/// The build option that leaves Clang's header out.
constexpr std::string_view without_builtins_option = " -D_OPENCL_H_";

}  // namespace ndcl::detail
