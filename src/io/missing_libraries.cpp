// What stands in for the formats whose library was not found when ndcl was built.

#include "io/missing_libraries.hpp"

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/mat/node.hpp"
#include "io/mat/write.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

using Path = const std::filesystem::path&;

[[noreturn]] void lacks(std::string_view library, Path path) {
  throw FileError(fmt::format(
      "the format of '{}' needs {}, and this ndcl was built without it; use another format, or "
      "install that library and build ndcl again",
      text_of(path), library));
}

}  // namespace

void require_library_to_write(Path path, std::string_view format) {
  if (NDCL_WITH_GIF == 0 && format == "GIF") lacks("giflib", path);
  if (NDCL_WITH_HDF5 == 0 && format == "HDF5") lacks("HDF5", path);
  if (NDCL_WITH_NIFTI == 0 && format == "NIfTI") lacks("nifticlib", path);
  if (NDCL_WITH_PNG == 0 && format == "PNG") lacks("libpng", path);
  if (NDCL_WITH_TIFF == 0 && format == "TIFF") lacks("libtiff", path);
}

// clang-format off
#if !NDCL_WITH_CSV
StoredArray open_table(Path path) { lacks("libcsv", path); }
#endif

#if !NDCL_WITH_GIF
void save_gif(const SaveRequest& request) { lacks("giflib", request.path); }
#endif

#if !NDCL_WITH_HDF5
Contents list_hdf5(Path path) { lacks("HDF5", path); }
Blank begin_hdf5(const SaveRequest& request) { lacks("HDF5", request.path); }
void pack_hdf5(const SaveRequest& request, const PartReader&) { lacks("HDF5", request.path); }
void check_hdf5_keepable(const SaveRequest& request) { lacks("HDF5", request.path); }
std::vector<MatNode> read_hdf5_nodes(Path path) { lacks("HDF5, as it is MAT v7.3", path); }
void append_v7_3(OutputFile& output, const std::vector<NamedValues>&, bool) { lacks("HDF5, as it is MAT v7.3", output.destination()); }
Room leave_room_v7_3(OutputFile& output, const NamedSpec&) { lacks("HDF5, as it is MAT v7.3", output.destination()); }
#endif

#if !NDCL_WITH_JPEG
StoredArray open_jpeg(Path path) { lacks("libjpeg", path); }
#endif

#if !NDCL_WITH_NIFTI
StoredArray open_nifti(Path path) { lacks("nifticlib", path); }
StoredArray open_nifti_pair(Path path) { lacks("nifticlib", path); }
Blank begin_nifti(const SaveRequest& request) { lacks("nifticlib", request.path); }
void pack_nifti(const SaveRequest& request, const PartReader&) { lacks("nifticlib", request.path); }
#endif

#if !NDCL_WITH_PNG
StoredArray open_png(Path path) { lacks("libpng", path); }
void pack_png(const SaveRequest& request, const PartReader&) { lacks("libpng", request.path); }
#endif

#if !NDCL_WITH_TIFF
Contents list_tiff(Path path) { lacks("libtiff", path); }
Blank begin_tiff(const SaveRequest& request) { lacks("libtiff", request.path); }
void pack_tiff(const SaveRequest& request, const PartReader&) { lacks("libtiff", request.path); }
#endif

#if !NDCL_WITH_ZIP
Contents list_npz(Path path) { lacks("libzip", path); }
#endif
// clang-format on

}  // namespace ndcl
