#include "fusion/sweep_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/signature.hpp"

namespace ndcl::fusion {
namespace {

/// Equal boxes and equal bounds share their places, so each round of a loop has the same code.
class Limits {
 public:
  explicit Limits(const ShiftGraph& graph) {
    for (const ShiftGraph::Node& node : graph.nodes) {
      const std::vector<std::int64_t> own = numbers_of(node);
      if (!places_.try_emplace({node.axis, own}, values.size()).second) continue;
      for (const std::int64_t number : own) values.push_back(static_cast<std::int32_t>(number));
    }
  }

  [[nodiscard]] std::size_t place_of(const ShiftGraph::Node& node) const {
    return places_.at({node.axis, numbers_of(node)});
  }

  std::vector<std::int32_t> values;

 private:
  static std::vector<std::int64_t> numbers_of(const ShiftGraph::Node& node) {
    if (node.kind == ShiftGraph::Node::Kind::choice) return {node.bound};
    if (node.kind != ShiftGraph::Node::Kind::load && !node.is_output) return {};
    const auto& [x, y, z] = node.box;
    return {x.from, y.from, z.from, x.length, y.length, z.length};
  }

  std::map<std::pair<std::size_t, std::vector<std::int64_t>>, std::size_t> places_;
};

/// The function of kernels/process/quick_rounding.cl that does the same, if there is any.
std::string_view quick_form_of(const Formula& formula) {
  const auto is_float = [](const Formula::Parameter& one) { return one.dtype == DType::float32; };
  if (!std::ranges::all_of(formula.parameters, is_float)) return "";
  if (formula.meaning == detail::Meaning::quotient) return "rounded_quotient";
  return formula.meaning == detail::Meaning::root ? "rounded_root" : "";
}

class SweepWriter {
 public:
  SweepWriter(const Terms& terms, const Launch& launch, const ShiftGraph& graph,
              const LineBuffers& buffers, const Packing& packing)
      : terms_(terms),
        launch_(launch),
        graph_(graph),
        buffers_(buffers),
        packing_(packing),
        hooks_(terms, packing),
        limits_(graph) {
    for (std::size_t id = 0; id < graph.nodes.size(); ++id) declare_ring(id);
    exchange();
    for (const Stage& stage : buffers.stages) {
      graph.nodes[stage.nodes.front()].kind == Kind::load ? load(stage) : compute(stage);
      for (const std::size_t id : stage.nodes) {
        if (graph.nodes[id].is_output) store(id, stage);
        if (buffers.rings[id].sideways_age == 0) unshared_.insert(id);
      }
    }
    // No item may publish the next planes while another still receives these.
    if (exchanges_ == 1) step_.emplace_back("SYNCHRONISE");
    step_.insert(step_.end(), ageing_.begin(), ageing_.end());
  }

  SweepCode code() && {
    HookCode code = std::move(hooks_).code({{}, launch_.outputs.front(), {}, {}});
    code.source += fmt::format(
        "#include <ndcl/process/sweep_{}_parts.cl>\n{}#define RINGS \\\n  {}\n"
        "#define STEP \\\n  {}\n",
        packing_.is_cpu ? "cpu" : "gpu", definitions_, fmt::join(rings_, " \\\n  "),
        fmt::join(step_, " \\\n  "));
    return {std::move(code), std::move(limits_.values)};
  }

 private:
  using Kind = ShiftGraph::Node::Kind;
  using Stage = LineBuffers::Stage;

  /// A stage's function, and the call of it.
  struct Call {
    std::vector<std::string> parameters{};
    std::vector<std::string> arguments{};
    std::map<ShiftGraph::Tap, std::string> values{};
    std::string body{};
  };

  [[nodiscard]] DType dtype_of(std::size_t id) const {
    return terms_[graph_.nodes[id].term].spec.dtype;
  }
  [[nodiscard]] std::string type_of(std::size_t id) const { return opencl_type(dtype_of(id)); }

  /// See `area_t`.
  static std::string area_of(const Stage& stage) {
    const auto& [before, after] = stage.halo;
    return fmt::format("AREA({}, {}, {}, {})", stage.lead, before[ShiftGraph::z],
                       before[ShiftGraph::y], after[ShiftGraph::y]);
  }

  [[nodiscard]] bool is_aligned(const ShiftGraph::Node& node) const {
    const auto pack = static_cast<std::int64_t>(packing_.load);
    const auto [from, length] = node.box[ShiftGraph::x];
    return packing_.is_aligned && from % pack == 0 && length % pack == 0 &&
           (!graph_.wraps[ShiftGraph::x] || graph_.lengths[ShiftGraph::x] % pack == 0);
  }

  void declare_ring(std::size_t id) {
    const auto& [planes, sideways, age] = buffers_.rings[id];
    if (planes == 0) return;
    rings_.push_back(fmt::format("RING(ring{}, {}, {}, {}, {}, {}, {})", id, type_of(id), planes,
                                 sideways.before[ShiftGraph::x], sideways.after[ShiftGraph::x],
                                 sideways.before[ShiftGraph::y], sideways.after[ShiftGraph::y]));
    if (planes > 1) ageing_.push_back(fmt::format("AGE(ring{})", id));
    if (age > 0) unshared_.insert(id);
  }

  /// One barrier serves all planes that are complete.
  void exchange() {
    if (unshared_.empty()) return;
    for (const std::string_view half : {"PUBLISH", "RECEIVE"}) {
      for (const std::size_t id : unshared_) {
        step_.push_back(
            fmt::format("{}(ring{}, {})", half, id, buffers_.rings[id].sideways_age.value_or(0)));
      }
      if (half == "PUBLISH") step_.emplace_back("SYNCHRONISE");
    }
    unshared_.clear();
    ++exchanges_;
  }

  void load(const Stage& stage) {
    const std::size_t id = stage.nodes.front();
    const ShiftGraph::Node& node = graph_.nodes[id];
    const std::string name = fmt::format("load{}", loads_++);
    hooks_.write_load(name, launch_.store, std::span(&node.term, 1));
    definitions_ += fmt::format("LOADER({}, {}, {}, {}, {:d})\n", name, type_of(id),
                                hooks_.pack_type(dtype_of(id), packing_.load),
                                limits_.place_of(node), is_aligned(node));
    step_.push_back(fmt::format("RUN {}({}, PLANE(ring{}, 0, 0, 0) HOOK_ARGUMENTS);", name,
                                area_of(stage), id));
  }

  void store(std::size_t id, const Stage& stage) {
    const ShiftGraph::Node& node = graph_.nodes[id];
    const std::string name =
        definition("STORER({}, ", fmt::format("{}, {}, {}, {:d})\n", type_of(id),
                                              hooks_.pack_type(dtype_of(id), packing_.store),
                                              limits_.place_of(node), is_aligned(node)));
    step_.push_back(
        fmt::format("RUN {}(AREA({}, 0, 0, 0), PLANE(ring{}, 0, 0, 0), {});", name, stage.lead, id,
                    node.term == launch_.outputs.front()
                        ? "dst"
                        : hooks_.parameter(node.term, HookCode::Parameter::Kind::written)));
  }

  void compute(const Stage& stage) {
    Call call;
    for (const std::size_t id : stage.nodes) {
      const std::string value = value_of(graph_.nodes[id], stage, call);
      const std::string name = fmt::format("v{}", call.values.size());
      call.body += fmt::format("    const {} {} = {};\n", type_of(id), name, value);
      call.values[{id}] = name;
      if (buffers_.rings[id].planes == 0) continue;
      call.body += fmt::format("    {0}s[i] = {0};\n", name);
      call.parameters.push_back(fmt::format("ROWS_OF({}) {}s", type_of(id), name));
      call.arguments.push_back(fmt::format("PLANE(ring{}, 0, 0, 0)", id));
    }
    const std::string name =
        definition("STAGE {}(IN_AREA, ", fmt::format("{}) {{\n  EACH_POSITION {{\n{}  }}\n}}\n",
                                                     fmt::join(call.parameters, ", "), call.body));
    step_.push_back(
        fmt::format("RUN {}({}, {});", name, area_of(stage), fmt::join(call.arguments, ", ")));
  }

  std::string value_of(const ShiftGraph::Node& node, const Stage& stage, Call& call) {
    std::vector<std::string> operands;
    operands.reserve(node.operands.size());
    for (const ShiftGraph::Tap& tap : node.operands) operands.push_back(operand(tap, stage, call));
    if (node.kind == Kind::choice) {
      return fmt::format("POSITION({}) < tiling->limits[{}] ? {} : {}", node.axis,
                         limits_.place_of(node), operands[0], operands[1]);
    }
    const auto& formula = terms_[node.term].formula;
    if (const std::string_view own = formula && !packing_.is_cpu ? quick_form_of(*formula) : "";
        !own.empty())
      return fmt::format("{}({}, area.attempt)", own, fmt::join(operands, ", "));
    return formula ? fmt::format("{}({})", hooks_.function(*formula), fmt::join(operands, ", "))
                   : operands[0];
  }

  std::string operand(const ShiftGraph::Tap& tap, const Stage& stage, Call& call) {
    if (const auto known = call.values.find(tap); known != call.values.end()) return known->second;
    const std::string name = fmt::format("v{}", call.values.size());
    const ShiftGraph::Node& node = graph_.nodes[tap.node];
    if (node.kind == Kind::number) {
      call.parameters.push_back(fmt::format("{} {}", type_of(tap.node), name));
      call.arguments.push_back(hooks_.parameter(node.term, HookCode::Parameter::Kind::number));
      return call.values[tap] = name;
    }
    const auto [x, y, z] = tap.offset;
    if ((x != 0 || y != 0) && unshared_.contains(tap.node)) exchange();
    call.parameters.push_back(fmt::format("ROWS_OF(const {}) {}s", type_of(tap.node), name));
    call.arguments.push_back(
        fmt::format("PLANE(ring{}, {}, {}, {})", tap.node, buffers_.age_of(tap, stage), x, y));
    // Read outside any choice, it needs no mask.
    call.body += fmt::format("    const {0} {1} = {1}s[i];\n", type_of(tap.node), name);
    return call.values[tap] = name;
  }

  /// The rounds of a loop share a function, which a CPU then compiles once.
  std::string definition(std::string_view start, const std::string& rest) {
    const auto [entry, is_new] = names_.try_emplace(rest, fmt::format("stage{}", names_.size()));
    if (is_new) definitions_ += fmt::format(fmt::runtime(start), entry->second) + rest;
    return entry->second;
  }

  const Terms& terms_;
  const Launch& launch_;
  const ShiftGraph& graph_;
  const LineBuffers& buffers_;
  Packing packing_;
  HookWriter hooks_;
  Limits limits_;

  std::map<std::string, std::string> names_;
  std::string definitions_;
  std::vector<std::string> rings_;
  std::vector<std::string> step_;
  std::vector<std::string> ageing_;
  /// The nodes with a plane that is complete, and that neighbours have yet to see.
  std::set<std::size_t> unshared_;
  std::size_t exchanges_ = 0;
  std::size_t loads_ = 0;
};

}  // namespace

std::size_t count_limits(const ShiftGraph& graph) {
  return Limits(graph).values.size();
}

SweepCode write_sweep(const Terms& terms, const Launch& launch, const ShiftGraph& graph,
                      const LineBuffers& buffers, const Packing& packing) {
  return SweepWriter(terms, launch, graph, buffers, packing).code();
}

}  // namespace ndcl::fusion
