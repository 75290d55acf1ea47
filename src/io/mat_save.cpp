#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <fstream>

#include "core/atomic_file.hpp"
#include "io/mat.hpp"
#include "io/mat_tree.hpp"
#include "runtime/host_memory.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

using Version = MatContainer::Version;

constexpr std::size_t room_for_metadata = std::size_t{64} << 10;

/// MATLAB reads a v5 variable of less than 2 GiB, which includes its name, shape and tags.
bool fits_v5(const NDArray& array) {
  constexpr std::size_t room_for_tags = 256;
  return array.bytes() + room_for_tags <= INT_MAX &&
         std::ranges::all_of(array.shape(), [](std::size_t length) { return length <= INT_MAX; });
}

[[noreturn]] void refuse_incomplete(const fs::path& path, const std::string& logged) {
  const std::string cause = errno != 0 ? std::generic_category().message(errno) : logged;
  refuse_write(
      path,
      fmt::format("it could not be written in full ({}); check the space on the disk", cause));
}

void copy_v5_without(const MatTree& old, const Location& location, const fs::path& to) {
  std::vector<MatContainer::Extent> kept{{0, MatContainer::header_bytes}};
  for (std::size_t i = 0; i < old.roots().size(); ++i) {
    if (old.roots()[i].info.name != location.name) kept.push_back(old.container().variables.at(i));
  }
  std::ifstream in(location.path, std::ios::binary);
  std::ofstream out(to, std::ios::binary);
  std::vector<char> chunk(std::size_t{1} << 20);
  for (const auto [offset, bytes] : kept) {
    in.seekg(static_cast<std::streamoff>(offset));
    for (std::size_t done = 0; done < bytes; done += chunk.size()) {
      const auto count = static_cast<std::streamsize>(std::min(chunk.size(), bytes - done));
      in.read(chunk.data(), count);
      out.write(chunk.data(), count);
    }
  }
  out.close();
  if (!in || !out) refuse_incomplete(location.path, "copying the other variables");
}

void copy_v7_3_without(const Location& location, const fs::path& to) {
  std::error_code error;
  fs::copy_file(location.path, to, fs::copy_options::overwrite_existing, error);
  if (error) refuse_write(location.path, error.message());
  const hid_t file = H5Fopen(to.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const char* const name = location.name.c_str();
  const bool is_clear =
      H5Lexists(file, name, H5P_DEFAULT) == 0 || H5Ldelete(file, name, H5P_DEFAULT) >= 0;
  if (H5Fclose(file) < 0 || !is_clear)
    refuse_incomplete(location.path, "removing the old variable");
}

/// Copies the old file's bytes, less the variable to be replaced. Going through matio would lose
/// what it cannot represent.
void copy_others(const Location& location, const NDArray& array, MatVersion wanted,
                 const fs::path& to, MatioScope& scope) {
  const MatTree old(location.path, scope);
  const MatContainer& container = old.container();
  const bool is_v5 = container.version == Version::v5;
  const auto refuse_if = [&](bool condition, std::string_view cause) {
    if (!condition) return;
    refuse_write(
        location.path,
        fmt::format("its other variables cannot be kept, since {}; save to a new file", cause));
  };
  refuse_if(container.version == Version::v4, "it is a v4 file");
  refuse_if(!container.is_native_order, "it has another byte order");
  refuse_if(container.has_subsystem, "it holds objects or function handles");
  refuse_if(old.is_partial(), "part of it is damaged or of a kind that ndcl cannot read");
  refuse_if(wanted == (is_v5 ? MatVersion::v7_3 : MatVersion::v5),
            "it has another MAT version than was asked for");
  refuse_if(is_v5 && !fits_v5(array), "it is a v5 file and the array needs v7.3");
  is_v5 ? copy_v5_without(old, location, to) : copy_v7_3_without(location, to);
}

template <class Real>
detail::HostMemory split_parts(const NDArray& array) {
  const auto values = array.read<std::complex<Real>>();
  detail::HostMemory memory = detail::allocate_host(array.bytes());
  Real* const parts = reinterpret_cast<Real*>(memory.get());
  for (std::size_t i = 0; i < values.size(); ++i) {
    parts[i] = values[i].real();
    parts[values.size() + i] = values[i].imag();
  }
  return memory;
}

bool write_variable(mat_t* file, const std::string& name, const NDArray& array) {
  const auto bytes = array.read<std::byte>();
  void* data = const_cast<std::byte*>(bytes.data());
  int flags = MAT_F_DONT_COPY_DATA | (array.dtype() == DType::boolean ? MAT_F_LOGICAL : 0);

  detail::HostMemory split;
  mat_complex_split_t parts{};
  if (is_complex(array.dtype())) {
    split =
        array.dtype() == DType::complex64 ? split_parts<float>(array) : split_parts<double>(array);
    parts = {split.get(), split.get() + array.bytes() / 2};
    data = &parts;
    flags |= MAT_F_COMPLEX;
  }

  std::vector<std::size_t> lengths(array.shape().begin(), array.shape().end());
  lengths.resize(std::max<std::size_t>(2, array.shape().significant_rank()), 1);
  const MatType type = mat_type_of(array.dtype());
  const MatVariable variable(Mat_VarCreate(name.c_str(), type.matlab_class, type.stored_as,
                                           static_cast<int>(lengths.size()), lengths.data(), data,
                                           flags));
  errno = 0;
  return variable && Mat_VarWrite(file, variable.get(), MAT_COMPRESSION_NONE) == 0;
}

}  // namespace

std::span<const std::string_view> names_of(MatVersion /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"auto", "5", "7.3"};
  return names;
}

void save_mat(const Location& location, const NDArray& array, bool keep_others,
              const SaveOptions& options) {
  if (options.mat_version == MatVersion::v5 && !fits_v5(array)) {
    refuse_write(
        location.path,
        fmt::format("MAT v5 holds less than 2 GiB in a variable, and this one is {}; use v7.3",
                    to_string(array.spec())));
  }
  AtomicFile output(location.path);
  MatioScope scope;
  MatFile file;
  const bool adds = keep_others && fs::exists(location.path) && !fs::is_empty(location.path);
  // HDF5 cannot close a file whose write failed, and then crashes when the program exits.
  output.check_room(array.bytes() + (adds ? fs::file_size(location.path) : 0) + room_for_metadata);
  errno = 0;
  if (adds) {
    copy_others(location, array, options.mat_version, output.path(), scope);
    file.reset(Mat_Open(output.path().c_str(), MAT_ACC_RDWR));
  } else {
    const bool is_v5 = options.mat_version != MatVersion::v7_3 && fits_v5(array);
    file.reset(Mat_CreateVer(output.path().c_str(), nullptr, is_v5 ? MAT_FT_MAT5 : MAT_FT_MAT73));
  }
  if (!file) refuse_incomplete(location.path, scope.take_error());

  // matio does not check its writes to a v5 file, but a failed one sets errno and leaves it short.
  const bool is_v5 = Mat_GetVersion(file.get()) == MAT_FT_MAT5;
  const std::size_t least_bytes = (is_v5 ? fs::file_size(output.path()) : 0) + array.bytes();
  const bool is_written = write_variable(file.get(), location.name, array);
  const bool is_closed = Mat_Close(file.release()) == 0;
  const bool is_out_of_space = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
  const std::string error = scope.take_error();
  if (!is_written || !is_closed || is_out_of_space || !error.empty() ||
      fs::file_size(output.path()) < least_bytes) {
    refuse_incomplete(location.path, error);
  }
  output.commit();
}

}  // namespace ndcl
