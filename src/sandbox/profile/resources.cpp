#include "sandbox/profile/resources.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "runtime/runtime.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t none = std::string_view::npos;

std::optional<std::size_t> number_after(std::string_view text, std::string_view words) {
  const std::size_t at = text.find(words);
  const std::size_t start = at == none ? none : text.find_first_of("0123456789", at + words.size());
  if (start == none) return std::nullopt;
  std::size_t number = 0;
  std::from_chars(text.data() + start, text.data() + text.size(), number);
  return number;
}

std::optional<std::size_t> number_before(std::string_view text, std::string_view words) {
  const std::size_t at = text.find(words);
  return at == none ? std::nullopt : number_after(text.substr(text.rfind(' ', at - 1) + 1), "");
}

/// From the note of an ELF file, in MessagePack, that LLVM's guide to AMDGPU describes.
std::vector<KernelResources> amd_resources(std::string_view binary) {
  const std::string_view note_head("\x20\0\0\0AMDGPU\0\0", 12);
  const std::size_t at = binary.find(note_head);
  if (at == none) return {};
  const std::string_view note = binary.substr(at + note_head.size());
  const auto all = nlohmann::json::from_msgpack(note.begin(), note.end(), false, false);
  std::vector<KernelResources> found;
  if (!all.is_object()) return found;
  for (const nlohmann::json& kernel : all.value("amdhsa.kernels", nlohmann::json::array())) {
    const auto number = [&](const char* key) { return kernel.value(key, std::size_t{0}); };
    const std::size_t spilled = 4 * (number(".vgpr_spill_count") + number(".sgpr_spill_count"));
    found.push_back({kernel.value(".name", ""), "", number(".vgpr_count"), spilled,
                     number(".private_segment_fixed_size"), number(".group_segment_fixed_size"),
                     number(".wavefront_size")});
  }
  return found;
}

/// From the YAML in the format zebin. Its registers have 32 bytes, for all items of a thread.
std::vector<KernelResources> intel_resources(std::string_view binary) {
  constexpr std::string_view head = "\n  - name:";
  const std::size_t start = binary.find("\nkernels:");
  std::string_view rest = binary.substr(std::min(start, binary.size()));
  rest = rest.substr(0, std::min(rest.find("\nkernels_misc_info:"), rest.find('\0')));
  std::vector<KernelResources> found;
  for (std::size_t at = rest.find(head); at != none; at = rest.find(head)) {
    rest.remove_prefix(at + head.size());
    const std::string_view kernel = rest.substr(0, rest.find(head));
    const std::size_t width =
        std::max<std::size_t>(1, number_after(kernel, " simd_size:").value_or(1));
    found.push_back({std::string(trimmed(kernel.substr(0, kernel.find('\n')))), "",
                     number_after(kernel, " grf_count:").value_or(0) * 8 / width,
                     number_after(kernel, "spill_fill_space").value_or(0) / width,
                     number_after(kernel, "private_space").value_or(0) / width,
                     number_after(kernel, " slm_size:").value_or(0), width});
  }
  return found;
}

bool has_extension(const Device& device, std::string_view name) {
  return std::ranges::count(device.extensions, name) > 0;
}

}  // namespace

std::string resource_options(const Device& device) {
  return has_extension(device, "cl_nv_compiler_options") ? " -cl-nv-verbose" : "";
}

std::vector<KernelResources> resources_in_binary(std::string_view binary,
                                                 const std::string& target) {
  std::vector<KernelResources> found = amd_resources(binary);
  if (found.empty()) found = intel_resources(binary);
  for (KernelResources& resources : found) resources.target = target;
  return found;
}

void read_ptxas_log(std::string_view log, KernelResources& resources) {
  const std::size_t at = log.find("entry function '" + resources.kernel + "'");
  if (at == none) return;
  const std::string_view own = log.substr(at, log.find("entry function '", at + 1) - at);
  resources.registers = number_before(own, " registers");
  resources.spilled_bytes = number_before(own, " bytes spill stores");
  resources.private_bytes = number_before(own, " bytes stack frame");
  resources.wavefront = 32;
}

KernelResources resources_of(const CLapp& app, const UserKernel& kernel) {
  const Device& device = app.device();
  const std::string& name = kernel.signature.name;
  if (device.type == DeviceType::gpu) {
    const std::vector<unsigned char> binary =
        Runtime::of(app)->programs.binary_of(kernel.program->handle);
    for (KernelResources& one : resources_in_binary(
             {reinterpret_cast<const char*>(binary.data()), binary.size()}, device.name)) {
      if (one.kernel == name) return std::move(one);
    }
  }
  KernelResources resources{name, device.name};
  const Kernel fresh = kernel.instance(app, *kernel.program);
  resources.local_bytes = query<cl_ulong>(clGetKernelWorkGroupInfo, fresh.handle()(),
                                          device.handle(), CL_KERNEL_LOCAL_MEM_SIZE);
  read_ptxas_log(kernel.program->log, resources);
  return resources;
}

}  // namespace ndcl::detail
