#include "runtime/program_cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/builtin_declarations.hpp"
#include "runtime/cache_folders.hpp"
#include "runtime/drafting.hpp"
#include "runtime/pocl_cache.hpp"
#include "runtime/source.hpp"

namespace ndcl::detail {
namespace {

constexpr int max_attempts = 3;
/// Plans that differ and yet share so many drafts are a loop.
constexpr int max_draft_uses = 8;

std::string build_options(const Device& device) {
  std::string options = "-cl-kernel-arg-info";
  const auto arithmetic =
      query<cl_device_fp_config>(clGetDeviceInfo, device.handle(), CL_DEVICE_SINGLE_FP_CONFIG);
  if ((arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  // Mesa runs Clang without its optimiser, and then 25.0 drops stores to a struct that is copied.
  // The other options keep Clang from making loop hints and calls that Mesa cannot translate.
  if (device.platform == "rusticl") options += " -O2 -funroll-loops -fno-builtin -DNDCL_ON_MESA";
  // In OpenCL C 1.2, PoCL 7.1 declares the functions for images only with this macro of 3.0's.
  if (pocl::drives(device.platform) && device.has_images) options += " -D__opencl_c_images=1";
  return options;
}

std::string log_of(const cl::Program& program, const Device& device) {
  return query_text(clGetProgramBuildInfo, program(), device.handle(), CL_PROGRAM_BUILD_LOG);
}

/// Processes that build one source at once can collide in PoCL's own cache, and the log then names
/// none.
bool names_error(std::string_view log) {
  return contains_ignoring_case(log, "error");
}

/// PoCL parses Clang's header anew for each program. Users' own kernels get it all the same.
std::optional<std::string> builtins_for(const std::string& source, const Device& device) {
  if (!pocl::drives(device.platform) || source.find("core/prelude.cl") == std::string::npos)
    return std::nullopt;
  return declare_builtins(source, device.has_double);
}

/// Tells the caller of a compilation's start and of its end, however that comes.
class Announcement {
 public:
  explicit Announcement(const std::function<void(bool)>& tell) : tell_(tell) {
    if (tell_) tell_(true);
  }
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement() {
    if (tell_) tell_(false);
  }

 private:
  const std::function<void(bool)>& tell_;
};

}  // namespace

ProgramCache::ProgramCache(const Device& device, const cl::Context& context, Recorder& recorder,
                           const AppOptions& options)
    : device_(device),
      context_(context),
      recorder_(recorder),
      options_(build_options(device)),
      store_(options.cache_folder ? *options.cache_folder : default_cache_folder()),
      on_compile_(options.on_compile) {}

std::shared_ptr<const BuiltProgram> ProgramCache::get(const std::string& source,
                                                      const std::string& more_options) {
  std::unique_lock slots_lock(slots_mutex_);
  Slot& slot = slots_[{source, more_options}];
  slots_lock.unlock();

  const std::scoped_lock lock(slot.building);
  if (slot.program) return slot.program;
  // Drivers print a count of warnings to stderr, and the library never prints.
  const std::string options = options_with(more_options) + " -w";
  slot.program = load(source, options);
  if (slot.program) return slot.program;
  if (store_.is_enabled() && Drafting::takes(source, device_) &&
      slot.draft_uses++ < max_draft_uses) {
    const std::string quickly = options + " -cl-opt-disable";
    if (!slot.draft) slot.draft = load(source, quickly);
    if (!slot.draft) slot.draft = build(source, quickly);
    Drafting::note_draft();
    return slot.draft;
  }
  return slot.program = build(source, options);
}

std::shared_ptr<const BuiltProgram> ProgramCache::build_with_log(const std::string& source,
                                                                 const std::string& more_options) {
  if (pocl::drives(device_.platform)) pocl::check_room_to_compile();
  const cl::Program program = compile(source, options_with(more_options));
  return std::make_shared<BuiltProgram>(BuiltProgram{
      program, read_signatures(program), source, locate_errors(log_of(program, device_), source)});
}

std::string ProgramCache::options_with(const std::string& more) const {
  const bool has_language = more.find("-cl-std=") != std::string::npos;
  return (has_language ? "" : "-cl-std=CL1.2 ") + options_ + (more.empty() ? "" : " " + more);
}

std::string ProgramCache::key_for(const std::string& source, const std::string& options) const {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.version,
                     device_.driver, options, source);
}

std::shared_ptr<const BuiltProgram> ProgramCache::load(const std::string& source,
                                                       const std::string& options) const {
  std::optional<StoredProgram> stored = store_.read(key_for(source, options));
  const std::optional<cl::Program> program =
      stored ? restore(stored->binary, options) : std::nullopt;
  if (!stored || !program) return nullptr;
  return std::make_shared<BuiltProgram>(
      BuiltProgram{*program, std::move(stored->signatures), source});
}

std::shared_ptr<const BuiltProgram> ProgramCache::build(const std::string& source,
                                                        const std::string& options) {
  std::string all_options = options;
  if (pocl::drives(device_.platform)) {
    pocl::check_room_to_compile();
    // Where we keep the binary, PoCL's entry is needed only through it.
    if (store_.can_write()) all_options += pocl::fresh_entry_option();
  }
  const Announcement announcement(on_compile_);
  std::optional<cl::Program> program;
  if (const std::optional<std::string> builtins = builtins_for(source, device_)) {
    try {
      program = compile(*builtins + source, all_options + std::string(without_builtins_option));
    } catch (const BuildError& error) {
      // A macro may have joined the name of a function from parts.
      if (!names_error(error.what())) throw;
    }
  }
  if (!program) program = compile(source, all_options);
  recorder_.count_compilation();
  BuiltProgram built{*program, read_signatures(*program), source};
  if (store_.is_enabled() && !built.signatures.empty()) {
    store_.write(key_for(source, options), {binary_of(*program), built.signatures});
  }
  return std::make_shared<BuiltProgram>(std::move(built));
}

cl::Program ProgramCache::compile(const std::string& source, const std::string& options) const {
  const char* text = source.data();
  const std::size_t size = source.size();
  for (int attempt = 1;; ++attempt) {
    cl::Program program(
        create("creating a program", clCreateProgramWithSource, context_(), 1, &text, &size));
    const cl_int code =
        clBuildProgram(program(), 1, &device_.handle(), options.c_str(), nullptr, nullptr);
    if (code == CL_INVALID_BUILD_OPTIONS) {
      throw BuildError(fmt::format("the compiler of {} refuses the options '{}': {}", device_.name,
                                   options, log_of(program, device_)),
                       code);
    }
    if (code != CL_BUILD_PROGRAM_FAILURE) {
      check(code, "building a program");
      return program;
    }
    const std::string log = log_of(program, device_);
    if (attempt == max_attempts || names_error(log)) {
      throw BuildError(fmt::format("a kernel does not compile for {}:\n{}", device_.name,
                                   locate_errors(log, source)),
                       code);
    }
  }
}

std::optional<cl::Program> ProgramCache::restore(const std::vector<unsigned char>& binary,
                                                 const std::string& options) const {
  if (pocl::drives(device_.platform)) pocl::prepare_entry(binary);
  const unsigned char* bytes = binary.data();
  const std::size_t size = binary.size();
  cl_int code = CL_SUCCESS;
  cl::Program program(
      clCreateProgramWithBinary(context_(), 1, &device_.handle(), &size, &bytes, nullptr, &code));
  if (code == CL_SUCCESS)
    code = clBuildProgram(program(), 1, &device_.handle(), options.c_str(), nullptr, nullptr);
  return code == CL_SUCCESS ? std::optional(std::move(program)) : std::nullopt;
}

std::vector<unsigned char> ProgramCache::binary_of(const cl::Program& program) const {
  // An adopted context may have more devices than ours.
  const auto ids = query_list<cl_device_id>(clGetProgramInfo, program(), CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(clGetProgramInfo, program(), CL_PROGRAM_BINARY_SIZES);
  std::vector<std::vector<unsigned char>> binaries(sizes.begin(), sizes.end());
  std::vector<unsigned char*> pointers;
  pointers.reserve(binaries.size());
  for (auto& binary : binaries) pointers.push_back(binary.data());
  check(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, pointers.size() * sizeof(unsigned char*),
                         pointers.data(), nullptr),
        "reading a program's binary");
  const auto ours =
      static_cast<std::size_t>(std::ranges::find(ids, device_.handle()) - ids.begin());
  return ours < binaries.size() ? binaries[ours] : std::vector<unsigned char>{};
}

}  // namespace ndcl::detail
