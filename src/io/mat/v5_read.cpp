// MAT v5 to v7, as "MAT-File Format" by The MathWorks describes it.

#include <algorithm>
#include <functional>

#include "io/mat/elements.hpp"
#include "io/mat/node.hpp"
#include "io/mat/sparse.hpp"
#include "io/mat/types.hpp"

namespace ndcl {
namespace {

/// Where an array's numbers are. All nodes of a file share one stream, under the Hdf5Scope.
struct Numbers {
  std::shared_ptr<MatElements> stream;
  MatContainer::Variable variable;
  MatElement first;
  /// Not if listing the file has run through the variable already.
  bool needs_verifying;

  [[nodiscard]] MatElements& open() const {
    stream->seek(variable, first.start);
    return *stream;
  }
  [[nodiscard]] bool close() const {
    if (needs_verifying) stream->verify();
    return stream->is_good();
  }
};

bool read_whole(const Numbers& numbers, DType dtype, std::span<std::byte> bytes) {
  MatElements& stream = numbers.open();
  stream.read_numbers(numbers.first, dtype, bytes);
  if (is_complex(dtype)) stream.read_numbers(stream.after(numbers.first), dtype, bytes, true);
  return numbers.close();
}

/// For a variable that is not compressed.
bool read_part(const Numbers& numbers, const ArraySpec& spec, const Part& part, std::byte* slab) {
  MatElements& stream = numbers.open();
  std::vector<MatElement> halves{numbers.first};
  if (is_complex(spec.dtype)) halves.push_back(stream.after(numbers.first));
  bool is_read = std::ranges::all_of(halves, [&](const MatElement& half) {
    return MatElements::count_of(half) >= spec.shape.count();
  });
  // Complex values get both their parts while they are in the cache.
  const std::size_t chunk = is_complex(spec.dtype) ? std::size_t{1} << 15 : spec.shape.count();
  const std::size_t size = size_of(spec.dtype);
  for_each_run(spec.shape, part, [&](Run run) {
    for (std::size_t at = 0; is_read && at < run.length; at += chunk) {
      const std::span values(slab + (run.in_slab + at) * size,
                             std::min(chunk, run.length - at) * size);
      for (const MatElement& half : halves) {
        const std::size_t stored_size = half.bytes / MatElements::count_of(half);
        stream.seek(numbers.variable, half.start + (run.in_array + at) * stored_size);
        stream.read_numbers(half, spec.dtype, values, &half != halves.data());
        is_read = is_read && stream.is_good();
      }
    }
  });
  return is_read;
}

template <class T>
std::vector<T> read_list(MatElements& stream, const MatElement& element) {
  if (!stream.has_room(element.bytes)) stream.fail();
  std::vector<T> list(stream.is_good() ? MatElements::count_of(element) : 0);
  stream.read_numbers(element, dtype_of<T>, std::as_writable_bytes(std::span(list)));
  return list;
}

bool read_columns(const Numbers& numbers, const ArraySpec& spec, std::span<std::byte> bytes) {
  MatElements& stream = numbers.open();
  SparseColumns columns;
  columns.rows = read_list<std::size_t>(stream, numbers.first);
  const MatElement starts = stream.after(numbers.first);
  columns.starts = read_list<std::size_t>(stream, starts);
  MatElement real = stream.after(starts);
  // MATLAB may tag the bytes of a logical matrix as doubles.
  if (spec.dtype == DType::boolean && !columns.starts.empty() &&
      MatElements::count_of(real) < columns.starts.back())
    real.type = miUINT8;
  columns.values = read_list<std::complex<double>>(stream, real);
  if (is_complex(spec.dtype)) {
    stream.read_numbers(stream.after(real), DType::complex128,
                        std::as_writable_bytes(std::span(columns.values)), true);
  }
  return numbers.close() && columns.expand(spec, bytes);
}

std::string_view kind_of_class(MatClass matlab_class) {
  // clang-format off
  switch (matlab_class) {
    case mxCELL: return "cell";
    case mxSTRUCT: return "struct";
    case mxCHAR: return "text";
    case mxFUNCTION: return "function handle";
    default: return "object";
  }
  // clang-format on
}

class Lister {
 public:
  explicit Lister(const MatContainer& container)
      : stream_(std::make_shared<MatElements>(container)), limits_(container.file->path()) {}

  MatNode variable(const MatContainer::Variable& stored) {
    variable_ = stored;
    stream_->seek(stored, 0);
    MatNode node = node_of(stream_->next(), 0);
    // An array is verified when it is read. Listing any other takes most of its bytes anyway.
    if (!node.info.dtype) stream_->verify();
    if (stream_->is_good()) return node;
    return {{node.info.name, {}, std::nullopt, std::string(unreadable_kind)}};
  }

 private:
  MatNode node_of(const MatElement& matrix, std::size_t depth) {
    limits_.admit(1, depth);
    if (matrix.type != miMATRIX) stream_->fail();
    // An unset cell or field, MATLAB's [], is a bare tag.
    if (matrix.bytes == 0) return {{"", {0, 0}, DType::float64, "numeric"}};

    MatElements& stream = *stream_;
    const std::vector<std::size_t> flags = stream.words(stream.next());
    const std::size_t bits = flags.empty() ? 0 : flags.front();
    const auto matlab_class = static_cast<MatClass>(bits % 32);
    const bool is_logical = (bits & mat_logical_flag) != 0;
    const bool has_parts = (bits & mat_complex_flag) != 0;
    const auto lengths =
        matlab_class == mxOPAQUE ? std::vector<std::size_t>() : stream.words(stream.next());
    const std::string name = up_to_null(stream.text(stream.next()));

    MatNode node{describe_other(lengths, kind_of_class(matlab_class))};
    if (const std::optional<DType> component = dtype_of_class(matlab_class)) {
      node = dense(describe_numeric(lengths, *component, is_logical, has_parts), depth);
    } else if (matlab_class == mxSPARSE) {
      const DType stored = is_logical ? DType::uint8 : DType::float64;
      node = sparse(as_sparse(describe_numeric(lengths, stored, is_logical, has_parts)), depth);
    } else if (node.info.kind == "cell") {
      add_children(node, 1, depth);
    } else if (node.info.kind == "struct") {
      node.fields = field_names();
      add_children(node, node.fields.size(), depth);
    }
    if (depth == 0) node.info.name = name;
    return node;
  }

  Numbers numbers_at_hand(std::size_t depth) {
    return {stream_, variable_, stream_->next(), depth == 0};
  }

  MatNode dense(VariableInfo info, std::size_t depth) {
    MatNode node{std::move(info)};
    if (!node.info.dtype || node.info.shape.count() == 0) return node;
    const ArraySpec spec{node.info.shape, *node.info.dtype};
    const Numbers numbers = numbers_at_hand(depth);
    node.promises_too_much = MatElements::count_of(numbers.first) < spec.shape.count() ||
                             !stream_->has_room(numbers.first.bytes);
    // Damage that shrinks a shape could make another variable the file's default.
    if (depth == 0 && MatElements::count_of(numbers.first) != spec.shape.count()) stream_->verify();
    if (variable_.is_compressed) {
      node.read = std::bind_front(read_whole, numbers, spec.dtype);
    } else {
      node.read_part = std::bind_front(read_part, numbers, spec);
    }
    return node;
  }

  MatNode sparse(VariableInfo info, std::size_t depth) {
    MatNode node{std::move(info)};
    if (!node.info.dtype || node.info.shape.count() == 0) return node;
    const ArraySpec spec{node.info.shape, *node.info.dtype};
    node.read = std::bind_front(read_columns, numbers_at_hand(depth), spec);
    return node;
  }

  std::vector<std::string> field_names() {
    const std::vector<std::size_t> width = stream_->words(stream_->next());
    const std::string all = stream_->text(stream_->next());
    std::vector<std::string> names;
    if (width.size() != 1 || width[0] == 0) return names;
    MatLimits(limits_).admit(all.size() / width[0], 0);
    for (std::size_t at = 0; at + width[0] <= all.size(); at += width[0])
      names.push_back(up_to_null(all.substr(at, width[0])));
    return names;
  }

  void add_children(MatNode& node, std::size_t per_element, std::size_t depth) {
    MatElement child{.end = stream_->position()};
    while (per_element > 0 && node.children.size() / per_element < node.info.shape.count() &&
           stream_->is_good()) {
      child = stream_->after(child);
      node.children.push_back(node_of(child, depth + 1));
    }
  }

  static std::string up_to_null(const std::string& text) { return text.substr(0, text.find('\0')); }

  std::shared_ptr<MatElements> stream_;
  MatContainer::Variable variable_;
  MatLimits limits_;
};

}  // namespace

std::vector<MatNode> read_v5_nodes(const MatContainer& container) {
  Lister lister(container);
  std::vector<MatNode> nodes;
  nodes.reserve(container.variables.size());
  for (const MatContainer::Variable& stored : container.variables)
    nodes.push_back(lister.variable(stored));
  return nodes;
}

}  // namespace ndcl
