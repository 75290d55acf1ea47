#include "fuzz/target.hpp"
#include "io/nifti/fields.hpp"

void ndcl::test::fuzz(std::string_view text) {
  const auto parse = [](std::string_view bytes) {
    const auto source = [&](std::size_t offset, std::size_t count) {
      return std::string(bytes.substr(std::min(offset, bytes.size()), count));
    };
    return parse_extensions(source, 0, bytes.size(), std::endian::native);
  };
  const auto extensions = parse(text);
  require(parse(format_extensions(extensions)).size() == extensions.size());
}
