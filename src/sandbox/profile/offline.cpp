#include <fmt/format.h>

#include <fstream>
#include <random>

#include "core/text.hpp"
#include "ndcl/core/path.hpp"
#include "runtime/source.hpp"
#include "sandbox/profile/resources.hpp"
#include "system/child.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

namespace ndcl {
namespace {

constexpr int offline_timeout_seconds = 600;

class WorkFolder {
 public:
  WorkFolder()
      : path_(system::private_folder() /
              path_of(fmt::format("offline-{:08x}", std::random_device()()))) {
    create_directories(path_);
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(const char* name) const { return text_of(path_ / path_of(name)); }

 private:
  std::filesystem::path path_;
};

std::vector<std::string> compiler_words(const std::string& target, const std::string& options,
                                        const WorkFolder& folder) {
  if (!target.starts_with("gfx")) {
    return {"ocloc",    "compile",       "-device", target,   "--format",
            "zebin",    "-options",      options,   "-file",  folder.file("kernel.cl"),
            "-out_dir", folder.file(""), "-output", "kernel", "-output_no_suffix"};
  }
  const std::string chosen = system::environment("NDCL_AMD_CLANG");
  std::vector<std::string> words =
      split_words((chosen.empty() ? "amdclang" : chosen) + " -O3 " + options);
  words.insert(words.end(), {"-target", "amdgcn-amd-amdhsa", "-mcpu=" + target, "-c",
                             folder.file("kernel.cl"), "-o", folder.file("kernel")});
  return words;
}

void run_compiler(const std::vector<std::string>& words, const std::string& target) try {
  const system::File log;
  const std::array captures{log.handle(), log.handle()};
  system::Child compiler(words, captures.data());
  if (!ndcl_is_readable(compiler.link().handle, 1000 * offline_timeout_seconds))
    throw BuildError(
        fmt::format("{} has not finished in {} s", words.front(), offline_timeout_seconds));
  if (const NdclEnding ending = compiler.finish(); ending.status != 0 || ending.crash != nullptr)
    throw BuildError(fmt::format("a kernel does not compile for {}:\n{}", target, log.text()));
} catch (const std::system_error& error) {
  throw DeviceError(
      fmt::format("cannot start {}, the compiler for {}: {}. Intel's targets need ocloc, and AMD's "
                  "need amdclang, or "
                  "NDCL_AMD_CLANG with the command of another Clang",
                  words.front(), target, error.code().message()));
}

}  // namespace

std::vector<KernelResources> compile_offline(const KernelCall& call, const std::string& target) {
  if (!std::ranges::all_of(target, [](char c) { return is_word_part(c) || c == '-'; }) ||
      target.empty() || target[0] == '-')
    throw UsageError(fmt::format("'{}' is no GPU's name, such as gfx1030 or dg2", target));
  const KernelCall own = detail::sequence_of(call).front();
  const WorkFolder folder;
  std::ofstream(path_of(folder.file("kernel.cl")))
      << expand_source(detail::KernelSource(own).text(), own.defines);
  const bool has_language = own.build_options.find("-cl-std=") != std::string::npos;
  run_compiler(
      compiler_words(target, (has_language ? "" : "-cl-std=CL1.2 ") + own.build_options, folder),
      target);
  return detail::resources_in_binary(
      system::File(path_of(folder.file("kernel")), system::File::Use::read).text(), target);
}

}  // namespace ndcl
