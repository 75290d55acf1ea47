// The plugin that tells the library what a kernel does under Oclgrind. It links nothing, since the
// process that loads it has Oclgrind and LLVM.

#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>

#include "sandbox/tracer/listener.hpp"
#include "system/process.h"

// Of LLVM's C API, which stays the same from version to version. Its headers are not needed.
extern "C" {
int LLVMGetInstructionOpcode(const void* instruction);
unsigned LLVMGetDebugLocLine(const void* instruction);
int LLVMIsConditional(const void* branch);
const void* LLVMGetCalledValue(const void* call);
const char* LLVMGetValueName2(const void* value, std::size_t* length);
const void* LLVMTypeOf(const void* value);
const void* LLVMGetElementType(const void* type);
int LLVMGetTypeKind(const void* type);
unsigned LLVMGetVectorSize(const void* type);
int LLVMIsDeclaration(const void* function);
}

namespace {

using ndcl::detail::TracedAccess;
using ndcl::detail::TracedInstruction;

// LLVMOpcode and LLVMTypeKind.
enum Opcode {
  branch = 2,
  choice = 3,
  add = 8,
  float_add = 9,
  float_subtract = 11,
  float_multiply = 13,
  float_divide = 16,
  float_remainder = 19,
  exclusive_or = 25,
  load = 27,
  store = 28,
  compare = 42,
  float_compare = 43,
  call = 45,
  select = 46
};
enum TypeKind {
  half_type = 1,
  float_type = 2,
  double_type = 3,
  integer_type = 8,
  vector_type = 13
};

/// Without the length before it and the parameters' types behind it.
std::string_view callee_of(const void* instruction) {
  std::size_t length = 0;
  const char* const letters = LLVMGetValueName2(LLVMGetCalledValue(instruction), &length);
  const std::string_view name(letters, length);
  if (!name.starts_with("_Z")) return name;
  char* end = nullptr;
  length = std::strtoul(letters + 2, &end, 10);
  return name.substr(end - letters, length);
}

void classify_call(std::string_view name, int type, TracedInstruction& traced) {
  const auto starts_with_any = [&](auto... starts) { return (name.starts_with(starts) || ...); };
  const bool is_floating = type >= half_type && type <= double_type;
  const auto arithmetic = type == double_type ? TracedInstruction::double_operation
                          : is_floating       ? TracedInstruction::single_operation
                                              : TracedInstruction::integer_operation;
  if (starts_with_any("read_image", "write_image")) {
    traced.kind = TracedInstruction::image;
  } else if (starts_with_any("get_", "llvm.lifetime")) {
    traced.kind = TracedInstruction::free;
  } else if (starts_with_any("vload", "vstore", "atom", "convert_", "shuffle", "select", "async") ||
             (!is_floating && type != integer_type)) {
    traced.kind = TracedInstruction::other;
  } else if (starts_with_any("llvm.fmuladd", "llvm.fma.", "mad", "mix") || name == "fma") {
    traced.kind = arithmetic;
    traced.operations *= 2;
  } else {
    const bool is_simple =
        starts_with_any("fabs", "llvm.fabs", "fm", "min", "max", "clamp", "floor", "ceil", "rint",
                        "trunc", "sign", "copysign", "step", "dot", "cross");
    traced.kind = is_floating && !is_simple ? TracedInstruction::function : arithmetic;
  }
}

TracedInstruction classified(const void* instruction, std::size_t number) {
  const void* whole = LLVMTypeOf(instruction);
  const bool is_vector = LLVMGetTypeKind(whole) == vector_type;
  const int type = LLVMGetTypeKind(is_vector ? LLVMGetElementType(whole) : whole);
  TracedInstruction traced{number, LLVMGetDebugLocLine(instruction), TracedInstruction::free,
                           is_vector ? LLVMGetVectorSize(whole) : 1};
  const int opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == choice || (opcode == branch && LLVMIsConditional(instruction) != 0)) {
    traced.kind = TracedInstruction::branch;
  } else if (opcode == float_add || opcode == float_subtract || opcode == float_multiply) {
    traced.kind = type == double_type ? TracedInstruction::double_operation
                                      : TracedInstruction::single_operation;
  } else if (opcode == float_divide || opcode == float_remainder) {
    traced.kind = TracedInstruction::function;
  } else if (opcode >= add && opcode <= exclusive_or) {
    traced.kind = TracedInstruction::integer_operation;
  } else if (opcode == call && LLVMIsDeclaration(LLVMGetCalledValue(instruction)) != 0) {
    classify_call(callee_of(instruction), type, traced);
  } else if (std::ranges::count(std::array{load, store, compare, float_compare, select}, opcode) >
             0) {
    traced.kind = TracedInstruction::other;
  }
  return traced;
}

ndcl::detail::TraceListener* listener = nullptr;

class Tracer final : public oclgrind::Plugin {
 public:
  using Plugin::Plugin;
  using Memory = oclgrind::Memory;
  using WorkGroup = oclgrind::WorkGroup;
  using WorkItem = oclgrind::WorkItem;

  [[nodiscard]] bool isThreadSafe() const override { return false; }
  void kernelBegin(const oclgrind::KernelInvocation* /*launch*/) override { known_.clear(); }
  void workGroupBegin(const WorkGroup* group) override { size_ = group->getGroupSize(); }

  void workGroupBarrier(const WorkGroup* /*group*/, uint32_t /*flags*/) override {
    if (listener != nullptr) listener->met(false);
  }
  void workGroupComplete(const WorkGroup* /*group*/) override {
    if (listener != nullptr) listener->met(true);
  }

  // Where a branch has gone shows at the item's next instruction.
  void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                           const oclgrind::TypedValue& /*result*/) override {
    if (listener == nullptr) return;
    if (branch_ != nullptr)
      listener->executed(index_of(item), *branch_, reinterpret_cast<std::uintptr_t>(instruction));
    const TracedInstruction& traced = describe(instruction);
    branch_ = traced.kind == TracedInstruction::branch ? &traced : nullptr;
    if (branch_ == nullptr && traced.kind != TracedInstruction::free)
      listener->executed(index_of(item), traced, 0);
  }

  void memoryAllocated(const Memory* memory, size_t address, size_t bytes, cl_mem_flags /*flags*/,
                       const uint8_t* values) override {
    if (listener != nullptr && memory->getAddressSpace() != oclgrind::AddrSpaceGlobal)
      listener->allocated(access_to(memory, address, bytes,
                                    values == nullptr ? TracedAccess::load : TracedAccess::store));
  }
  void memoryLoad(const Memory* memory, const WorkItem* item, size_t address,
                  size_t bytes) override {
    tell(memory, item, address, bytes, TracedAccess::load);
  }
  void memoryStore(const Memory* memory, const WorkItem* item, size_t address, size_t bytes,
                   const uint8_t* /*values*/) override {
    tell(memory, item, address, bytes, TracedAccess::store);
  }
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item,
                        oclgrind::AtomicOp /*operation*/, size_t address, size_t bytes) override {
    tell(memory, item, address, bytes, TracedAccess::atomic);
  }
  void memoryLoad(const Memory* memory, const WorkGroup* /*group*/, size_t address,
                  size_t bytes) override {
    tell(memory, nullptr, address, bytes, TracedAccess::load);
  }
  void memoryStore(const Memory* memory, const WorkGroup* /*group*/, size_t address, size_t bytes,
                   const uint8_t* /*values*/) override {
    tell(memory, nullptr, address, bytes, TracedAccess::store);
  }

 private:
  [[nodiscard]] std::size_t index_of(const WorkItem* item) const {
    const oclgrind::Size3 place = item->getLocalID();
    return place.x + size_.x * (place.y + size_.y * place.z);
  }

  const TracedInstruction& describe(const llvm::Instruction* instruction) {
    const auto found = known_.find(instruction);
    return found != known_.end()
               ? found->second
               : known_.emplace(instruction, classified(instruction, known_.size())).first->second;
  }

  static TracedAccess access_to(const Memory* memory, size_t address, size_t bytes,
                                TracedAccess::Kind kind) {
    const unsigned space = memory->getAddressSpace();
    const Memory::Buffer& array = *memory->getBuffer(address);
    return {space == oclgrind::AddrSpacePrivate ? TracedAccess::private_memory
            : space == oclgrind::AddrSpaceLocal ? TracedAccess::local_memory
                                                : TracedAccess::global_memory,
            kind,
            memory->extractBuffer(address),
            reinterpret_cast<std::byte*>(array.data),
            array.size,
            memory->extractOffset(address),
            bytes};
  }

  void tell(const Memory* memory, const WorkItem* item, size_t address, size_t bytes,
            TracedAccess::Kind kind) {
    if (listener == nullptr || !memory->isAddressValid(address, bytes)) return;
    const TracedAccess access = access_to(memory, address, bytes, kind);
    item == nullptr
        ? listener->copied(access)
        : listener->accessed(index_of(item), describe(item->getCurrentInstruction()), access);
  }

  oclgrind::Size3 size_;
  std::unordered_map<const llvm::Instruction*, TracedInstruction> known_;
  const TracedInstruction* branch_ = nullptr;
};

}  // namespace

extern "C" NDCL_LOADABLE void ndcl_listen(ndcl::detail::TraceListener* chosen) {
  listener = chosen;
}

// The worker has one context, and never unloads its plugins.
extern "C" NDCL_LOADABLE void initializePlugins(oclgrind::Context* context) {
  static Tracer tracer(context);
  context->registerPlugin(&tracer);
}
