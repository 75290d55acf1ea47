#include "io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "data/host_cast.hpp"
#include "data/views.hpp"
#include "io/elements.hpp"
#include "io/input_file.hpp"
#include "io/location.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

template <auto Open>
Contents list_one(const std::filesystem::path& path) {
  return Contents::only(path, Open(path));
}

/// Takes a file's first four bytes, in which NIfTI-1 and -2 have the size of their header.
bool is_nifti_header(std::string_view start) {
  return std::ranges::any_of(std::array{std::endian::little, std::endian::big}, [&](auto order) {
    return number_in(start, order) == 348 || number_in(start, order) == 540;
  });
}

/// BART and NIfTI both name their headers so.
StoredArray open_by_header(const std::filesystem::path& path) {
  return is_nifti_header(InputFile(path).text(0, 4)) ? open_nifti_pair(path) : open_cfl(path);
}

Contents refuse_gif(const std::filesystem::path& path) {
  refuse_read(path, "ndcl only writes GIF; convert it to PNG or TIFF");
}

constexpr auto formats = std::to_array<Format>(
    {{".mat", "MAT"},
     {".nii", "NIfTI", list_one<open_nifti>, begin_nifti},
     {".nii.gz", "NIfTI", list_one<open_nifti>, nullptr, pack_nifti},
     {".img", "NIfTI pair", list_one<open_nifti_pair>},
     {".img.gz", "NIfTI pair", list_one<open_nifti_pair>},
     {".hdr.gz", "NIfTI pair", list_one<open_nifti_pair>},
     {".npy", "NumPy", list_one<open_npy>, begin_npy},
     {".npz", "NumPy archive", list_npz},
     {".cfl", "CFL", list_one<open_cfl>, begin_cfl},
     {".hdr", "CFL", list_one<open_by_header>, begin_cfl},
     {".h5", "HDF5", list_hdf5, begin_hdf5, pack_hdf5},
     {".hdf5", "HDF5", list_hdf5, begin_hdf5, pack_hdf5},
     {".mrd", "ISMRMRD", list_hdf5},
     {".mrc", "MRC", list_one<open_mrc>, begin_mrc},
     {".mrcs", "MRC", list_one<open_mrc>, begin_mrc},
     {".map", "MRC", list_one<open_mrc>, begin_mrc},
     {".ccp4", "MRC", list_one<open_mrc>, begin_mrc},
     {".rec", "MRC", list_one<open_mrc>, begin_mrc},
     {".st", "MRC", list_one<open_mrc>, begin_mrc},
     {".ali", "MRC", list_one<open_mrc>, begin_mrc},
     {".map.gz", "MRC", list_one<open_mrc>, nullptr, pack_mrc},
     {".mrc.gz", "MRC", list_one<open_mrc>, nullptr, pack_mrc},
     {".png", "PNG", list_one<open_png>, nullptr, pack_png},
     {".jpg", "JPEG", list_one<open_jpeg>},
     {".jpeg", "JPEG", list_one<open_jpeg>},
     {".bmp", "BMP", list_one<open_bmp>},
     {.extension = ".gif", .name = "GIF", .list = refuse_gif, .save = save_gif},
     {".tif", "TIFF", list_tiff, begin_tiff, pack_tiff},
     {".tiff", "TIFF", list_tiff, begin_tiff, pack_tiff},
     {".btf", "TIFF", list_tiff, begin_tiff, pack_tiff},
     {".stk", "MetaMorph", list_tiff},
     {.extension = ".csv", .name = "CSV", .list = list_one<open_table>, .save = save_table},
     {.extension = ".tsv", .name = "TSV", .list = list_one<open_table>, .save = save_table},
     {".txt", "text", list_one<open_table>},
     {".bval", "text", list_one<open_table>},
     {".bvec", "text", list_one<open_table>},
     {".con", "text", list_one<open_table>},
     {".raw", "raw", nullptr, begin_raw},
     {".bin", "raw", nullptr, begin_raw},
     {".dat", "raw", nullptr, begin_raw}});

}  // namespace

void StoredArray::read_from(AxisOrder in_file, const RangeReader& ranges) {
  order = std::move(in_file);
  read_part = reading_ranges(spec, order, ranges);
  read_unmoved = reading_ranges(MemoryOrder(spec.shape, order).of_values(spec), {}, ranges);
}

MemoryOrder StoredArray::best_order() const {
  return read || read_unmoved ? MemoryOrder(spec.shape, order) : MemoryOrder();
}

StoredArray StoredArray::in_best_order() const {
  const MemoryOrder best = best_order();
  if (best.is_own()) return *this;
  return {format, best.of_values(spec), geometry, read, read_unmoved, {}, name};
}

NDArray StoredArray::load() const {
  if (const MemoryOrder best = best_order(); read && !best.is_own())
    return best.of_array(in_best_order().load());
  NDArray array(spec);
  if (array.count() == 0) return array;
  const auto bytes = array.overwrite<std::byte>();
  read ? read({bytes.data(), bytes.size()}) : read_part({spec.shape}, bytes.data());
  return array;
}

KData StoredArray::load_kdata(std::vector<Axis> axes, bool finds_units) const {
  KData kspace(as_complex(load()), std::move(axes));
  if (scan) scan->complete(kspace, finds_units);
  return kspace;
}

Contents Contents::only(const std::filesystem::path& path, StoredArray array) {
  FileInfo info{array.format,
                {{"", array.spec.shape, array.spec.dtype, "numeric", array.geometry}}};
  return {std::move(info), [path, array = std::move(array)](const std::string& name) {
            if (!name.empty())
              refuse_read(path, "it holds one array without a name; leave the name out");
            return array;
          }};
}

NDArray with_tidy_flags(const NDArray& array) {
  const auto is_untidy = [](std::byte flag) { return flag > std::byte{1}; };
  if (array.dtype() != DType::boolean) return detail::Views::of(array);
  const auto flags = array.read<std::byte>();
  if (std::ranges::none_of(flags, is_untidy)) return detail::Views::of(array);
  NDArray tidy(array.spec());
  std::ranges::transform(flags, tidy.overwrite<bool>().begin(),
                         [](std::byte flag) { return flag != std::byte{0}; });
  return tidy;
}

void SaveRequest::read_in_order(const AxisOrder& order, const PartReader& values, const Sink& take,
                                WholeAxes whole) const {
  const auto take_bytes = [&](const Part& /*part*/, std::span<const std::byte> bytes) {
    take(bytes);
  };
  ndcl::read_in_order(memory.of_values(array.spec()), memory.of_values(order), values, take_bytes,
                      whole);
}

void SaveRequest::refuse(std::string_view what_it_holds, std::string_view advice) const {
  refuse_write(
      path, fmt::format("{}, and this is {}; {}", what_it_holds, to_string(array.spec()), advice));
}

const Format* format_of(const std::filesystem::path& path) {
  const std::string name = to_lower(text_of(path.filename()));
  const auto found = std::ranges::find_if(
      formats, [&](const Format& format) { return name.ends_with(format.extension); });
  return found == formats.end() ? nullptr : &*found;
}

bool is_headerless(const std::filesystem::path& path) {
  const Format* const format = format_of(path);
  return format == nullptr || format->begin == begin_raw;
}

bool is_raw(const std::filesystem::path& path, const LoadOptions& options) {
  if (is_headerless(path)) return true;
  constexpr std::array shared{".img", ".map", ".mrc", ".mrcs", ".rec",
                              ".st",  ".stk", ".btf", ".npz",  ".hdf5"};
  const std::optional<RawLayout>& raw = options.raw;
  return raw && std::ranges::count(shared, to_lower(text_of(path.extension()))) > 0 &&
         InputFile(path).size() ==
             raw->offset + ArraySpec{raw->shape, raw->dtype}.bytes() / (raw->is_half ? 2 : 1);
}

std::string unknown_format() {
  std::string text = "the extension chooses the format, and ndcl knows";
  for (const Format& format : formats) text += fmt::format(" {}", format.extension);
  return text;
}

}  // namespace ndcl
