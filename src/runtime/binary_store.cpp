#include "runtime/binary_store.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/atomic_file.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "runtime/cache_folders.hpp"

// An entry is a checksum of 16 hex digits and then CBOR. It holds its whole key, so two keys with
// the same hash cannot be confused, and a driver never sees a damaged binary.

namespace ndcl::detail {
namespace {

using nlohmann::json;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

json key_bytes(const std::string& key) {
  return json::binary({key.begin(), key.end()});
}

json encode(const std::string& key, const StoredProgram& program) {
  auto kernels = json::array();
  for (const Signature& signature : program.signatures) {
    auto parameters = json::array();
    for (const KernelParameter& parameter : signature.parameters) {
      const auto& [name, type_name, address_space, is_read_only] = parameter.declared;
      parameters.push_back({name, type_name, address_space, is_read_only});
    }
    kernels.push_back({{"name", signature.name}, {"parameters", parameters}});
  }
  return {{"key", key_bytes(key)}, {"binary", json::binary(program.binary)}, {"kernels", kernels}};
}

StoredProgram decode(const json& entry) {
  StoredProgram program{entry.at("binary").get_binary(), {}};
  for (const json& kernel : entry.at("kernels")) {
    Signature& signature = program.signatures.emplace_back(Signature{kernel.at("name"), {}});
    for (const json& fields : kernel.at("parameters")) {
      signature.parameters.emplace_back(
          ParameterDeclaration{fields.at(0), fields.at(1), fields.at(2), fields.at(3)});
    }
  }
  return program;
}

}  // namespace

std::optional<StoredProgram> BinaryStore::read(const std::string& key) const {
  if (!is_enabled()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(path_for(key), std::ios::binary).rdbuf();
  const std::string_view stored = contents.view();
  const std::string_view body = stored.substr(std::min<std::size_t>(16, stored.size()));
  if (!stored.starts_with(digest(body))) return std::nullopt;
  try {
    const json entry = json::from_cbor(body);
    if (entry.at("key") == key_bytes(key)) return decode(entry);
  } catch (const json::exception&) {
    // Another version of ndcl wrote it.
    return std::nullopt;
  }
  return std::nullopt;
}

bool BinaryStore::can_write() const {
  return is_enabled() && why_unfit_for_cache(folder_).empty();
}

void BinaryStore::write(const std::string& key, const StoredProgram& program) const {
  std::string body;
  json::to_cbor(encode(key, program), body);
  try {
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    AtomicFile entry(path_for(key));
    std::ofstream file(entry.path(), std::ios::binary);
    file << digest(body) << body;
    file.close();
    if (file) entry.commit();
  } catch (const FileError&) {
    // A read-only home must not stop the work.
    return;
  }
}

std::filesystem::path BinaryStore::path_for(const std::string& key) const {
  return folder_ / path_of(digest(key) + ".program");
}

}  // namespace ndcl::detail
