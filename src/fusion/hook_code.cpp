#include "fusion/hook_code.hpp"
#include "fusion/conversions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/signature.hpp"

namespace ndcl::fusion {
namespace {

/// A kernel repeats its hooks for each lane of a vector, and in several places.
constexpr std::size_t max_inlined_bytes = 512;

/// The widest vector, up to a cache line, that moves a pack in whole pieces.
std::string chunk_of(DType dtype, std::size_t pack, bool is_cpu) {
  // A GPU's compiler splits vectors of many narrow integers.
  const bool has_words = !is_cpu && size_of(dtype) < 4 && pack * size_of(dtype) > 8;
  const DType component = has_words ? DType::uint32 : real_of(dtype);
  const std::size_t lanes = std::min({pack * size_of(dtype), std::size_t{64},
                                      std::max<std::size_t>(pack, 16) * size_of(component)}) /
                            size_of(component);
  return fmt::format("{}, {}", opencl_type(component), lanes);
}

using Passed = HookCode::Parameter::Kind;

}  // namespace

HookWriter::HookWriter(const Terms& terms, const Packing& packing)
    : terms_(terms),
      packing_(packing),
      index_code_(indexing_, [this](TermId number) { return parameter(number, Passed::number); }) {}

void HookWriter::write_load(std::string_view name, const Cone& cone, std::span<const TermId> loads,
                            std::optional<TermId> source, std::size_t row_length) {
  const ArraySpec& spec = terms_[loads.front()].spec;
  begin(cone, packing_.load, spec.shape.count());
  hook_.source = source;
  hook_.has_rows = row_length > 0;
  if (hook_.has_rows) hook_.index = indexing_.own_index(spec.shape.count(), row_length);
  for (std::size_t k = 0; k < loads.size(); ++k) {
    const std::string value = value_at(loads[k], hook_.index);
    hook_.body += fmt::format("    values[{} * pack + i] = {};\n", k, value);
  }
  finish(name, opencl_type(spec.dtype) + "* values, global const input_t* src, ulong index", "");
}

void HookWriter::write_store(const Launch& launch, const HookEnds& ends) {
  begin(launch.store, packing_.store, terms_[ends.target].count());
  for (std::size_t k = 0; k < ends.results.size(); ++k)
    hook_.values[{ends.results[k], hook_.index}] = fmt::format("results[{} * pack + i]", k);
  for (const TermId output : launch.outputs)
    write(output, output == ends.target ? "dst" : "", "streams");
  finish("store", "const result_t* results, global output_t* dst, ulong index", ", bool streams");
}

void HookWriter::write_middle(const Launch::Middle& middle, TermId taken) {
  begin(middle.cone, packing_.middle, terms_[taken].count());
  hook_.values[{middle.first_pass + 1, hook_.index}] = "values[i]";
  const std::string value = value_at(taken, hook_.index);
  for (const TermId output : middle.outputs) value_at(output, hook_.index);

  std::string members = hook_.inputs.empty() ? "  char none;\n" : "";
  std::string reading = std::exchange(hook_.packed.before, "");
  for (const auto& [dtype, name] : hook_.inputs) {
    const std::string type = pack_type(dtype, hook_.packed.pack);
    members += fmt::format("  {} {};\n", type, name);
    reading += fmt::format("  reads->{0} = {0};\n", name);
    hook_.packed.before += fmt::format("  const {0} {1} = reads->{1};\n", type, name);
  }
  functions_ += fmt::format(
      "typedef {} middle_t;\ntypedef struct {{\n{}}} middle_reads_t;\n"
      "INLINE void read_middle(middle_reads_t* reads, ulong index HOOK_PARAMETERS) {{\n{}}}\n",
      opencl_type(terms_[taken].spec.dtype), members, reading);

  for (const TermId output : middle.outputs) write(output, "", "false");
  hook_.body += fmt::format("    values[i] = {};\n", value);
  finish("middle", "middle_t* values, ulong index", ", const middle_reads_t* reads");
}

void HookWriter::write(TermId output, std::string to, const std::string& streams) {
  const std::string value = value_at(output, hook_.index);
  if (to.empty()) to = parameter(output, Passed::written);
  const std::string name = fmt::format("out{}", variables_++);
  const DType dtype = terms_[output].spec.dtype;
  hook_.body += fmt::format("    {}.element[i] = {};\n", name, value);
  for (Frame* const frame : {&hook_.single, &hook_.packed}) {
    const std::string type = pack_type(dtype, frame->pack);
    frame->before += fmt::format("  {} {};\n", type, name);
    frame->after +=
        fmt::format("  write_{}(&{}, {} + index, {});\n", type, name, to,
                    frame == &hook_.single ? "false"
                    : to == "dst"          ? streams
                                  : fmt::format("{} && can_stream({} + index)", streams, to));
  }
}

HookCode HookWriter::code(const HookEnds& ends) && {
  const DType offset = index_code_.needs_64_bits() ? DType::uint64 : DType::uint32;
  if (!index_code_.table().empty()) declare("constant offset_t* restrict", "index_table");
  const auto type = [&](TermId term) { return opencl_type(terms_[term].spec.dtype); };
  std::string source;
  for (const std::string& library : libraries_) source += "#include <ndcl/" + library + ">\n";
  source += fmt::format(
      "typedef {} input_t;\ntypedef {} loaded_t;\ntypedef {} result_t;\ntypedef {} output_t;\n"
      "#define OFFSET_BITS {}\n#define HOOK_PARAMETERS {}\n#define HOOK_ARGUMENTS {}\n"
      "#include <ndcl/process/pack.cl>\n",
      type(ends.source.value_or(ends.target)),
      type(ends.loads.empty() ? ends.target : ends.loads.front()),
      type(ends.results.empty() ? ends.target : ends.results.front()), type(ends.target),
      8 * size_of(offset), parameter_list_, argument_list_);
  return {source + types_ + index_code_.source() + functions_, std::move(parameters_),
          index_code_.table(), offset};
}

void HookWriter::begin(const Cone& cone, std::size_t pack, std::size_t count) {
  hook_ = {.index = indexing_.own_index(count), .packed = {pack}};
  for (const Visit& visit : cone) {
    if (visit.is_read) hook_.reads.insert(visit.term);
  }
}

void HookWriter::finish(std::string_view name, std::string_view parameters,
                        std::string_view further) {
  const std::string_view hint =
      hook_.has_pairs || !hook_.has_formula ? "UNROLL"
      : hook_.has_series                    ? "IN_VECTORS"
      : packing_.needs_hints
          ? "LOOP_HINT(clang loop vectorize_width(pack) interleave_count(1) unroll(disable))"
          : "UNROLL";
  for (const Frame* const frame : {&hook_.single, &hook_.packed}) {
    const bool is_single = frame == &hook_.single;
    functions_ += fmt::format(
        "INLINE void {}_{}({}{} HOOK_PARAMETERS) {{\n  enum {{ pack = {} }};\n{}"
        "  {} for (int i = 0; i < pack; ++i) {{\n{}  }}\n{}}}\n",
        name, is_single ? "element" : "elements", parameters, is_single ? "" : further, frame->pack,
        frame->before, is_single ? "UNROLL" : hint, hook_.body, frame->after);
  }
}

void HookWriter::declare(const std::string& type, const std::string& name) {
  parameter_list_ += fmt::format(", {} {}", type, name);
  argument_list_ += ", " + name;
}

std::string HookWriter::parameter(TermId id, Passed kind) {
  const auto [entry, is_new] =
      parameter_names_.try_emplace({id, kind}, fmt::format("argument{}", parameters_.size()));
  if (!is_new) return entry->second;
  const std::string type = opencl_type(terms_[id].spec.dtype);
  declare(kind == Passed::number
              ? type
              : fmt::format("global {}{}* restrict", kind == Passed::read ? "const " : "", type),
          entry->second);
  parameters_.push_back(entry->first);
  return entry->second;
}

std::string HookWriter::pointer_to(TermId id) {
  return id == hook_.source ? "src" : parameter(id, Passed::read);
}

std::string HookWriter::pack_type(DType dtype, std::size_t pack) {
  std::string name = fmt::format("{}_x{}", opencl_type(dtype), pack);
  if (pack_types_.insert(name).second) {
    types_ += fmt::format("PACK_TYPE({}, {}, {}, {})\n", name, opencl_type(dtype), pack,
                          chunk_of(dtype, pack, packing_.is_cpu));
  }
  return name;
}

std::string HookWriter::variable(DType dtype, const std::string& value) {
  std::string name = fmt::format("v{}", variables_++);
  hook_.body += fmt::format("    const {} {} = {};\n", opencl_type(dtype), name, value);
  return name;
}

std::string HookWriter::value_at(TermId id, const IndexSum& index) {
  const Term& term = terms_[id];
  if (term.kind == Term::Kind::number) return parameter(id, Passed::number);
  if (const auto known = hook_.values.find({id, index}); known != hook_.values.end())
    return known->second;
  return hook_.values[{id, index}] = hook_.reads.contains(id) ? read(id, index)
                                     : term.kind == Term::Kind::index
                                         ? index_value(term.spec.dtype, index)
                                     : term.kind == Term::Kind::view ? view_at(term, index)
                                                                     : function_at(term, index);
}

std::string HookWriter::view_at(const Term& view, const IndexSum& index) {
  const auto [source, guards] = indexing_.through(view, index);
  const bool has_guards = !guards.factors.empty();
  // Choosing between whole packs is much faster than between their elements.
  if (has_guards && hook_.reads.contains(view.inputs[0]) &&
      terms_[view.inputs[0]].kind != Term::Kind::number &&
      terms_[view.inputs[1]].kind == Term::Kind::number &&
      std::ranges::all_of(guards.factors, [&in = source](const auto& guard) {
        return in.factors.contains(guard.first);
      }))
    return read(view.inputs[0], source, parameter(view.inputs[1], Passed::number));
  std::string shown = value_at(view.inputs[0], source);
  if (!has_guards) return shown;
  const std::string inside = index_value(DType::int32, guards, "INSIDE");
  const std::string behind = value_at(view.inputs[1], index);
  return variable(view.spec.dtype, fmt::format("{} ? {} : {}", inside, shown, behind));
}

std::string HookWriter::function(const Formula& formula) {
  std::vector<std::string> parameters;
  for (const auto& [name, dtype] : formula.parameters) {
    const bool is_table = parameters.size() + formula.tables >= formula.parameters.size();
    parameters.push_back(fmt::format(fmt::runtime(is_table ? "global const {}* {}" : "{} {}"),
                                     opencl_type(dtype), name));
  }
  const std::string type = opencl_type(formula.output);
  const std::string rest = fmt::format("({}) {{{}\n  return {};\n}}\n", fmt::join(parameters, ", "),
                                       formula.statements, formula.expression);
  const auto [entry, is_new] =
      formulas_.try_emplace(type + rest, fmt::format("function{}", formulas_.size()));
  if (is_new) {
    functions_ += fmt::format("{} {} {}{}",
                              formula.expression.size() > max_inlined_bytes ? "OUTLINED" : "INLINE",
                              type, entry->second, rest);
  }
  hook_.has_formula = true;
  hook_.has_series |= formula.expression.find("real_") != std::string::npos;
  hook_.has_pairs |= is_complex(formula.output) ||
                     std::ranges::any_of(formula.parameters,
                                         [](const auto& one) { return is_complex(one.dtype); });
  if (!formula.library.empty()) libraries_.insert(formula.library);
  return entry->second;
}

std::string HookWriter::function_at(const Term& term, const IndexSum& index) {
  std::vector<std::string> arguments;
  for (const TermId input : term.inputs) {
    const bool is_table = arguments.size() >= term.fused_inputs();
    arguments.push_back(is_table ? pointer_to(input) : value_at(input, index));
  }
  return variable(term.formula->output,
                  fmt::format("{}({})", function(*term.formula), fmt::join(arguments, ", ")));
}

std::string HookWriter::fetch(std::string_view what, DType dtype, const std::string& arguments,
                              const IndexSum& index) {
  if (!hook_.accesses.contains(index))
    hook_.accesses[index] = index_code_.define(index, hook_.packed.pack, packing_.is_aligned);
  const IndexCode::Access& access = hook_.accesses.at(index);
  const std::string name = fmt::format("in{}", variables_++);
  hook_.inputs.emplace_back(dtype, name);
  const std::string single = pack_type(dtype, 1);
  const std::string packed = pack_type(dtype, hook_.packed.pack);
  if (what == "INDEX" && access.is_contiguous && access.is_aligned && !packing_.is_cpu)
    what = "ALIGNED_INDEX";
  const bool is_whole = access.is_contiguous && (packing_.is_cpu || access.is_aligned);
  functions_ += fmt::format("FETCHER(fetch_{}, FETCH_{}, {}, {}, {}, {}, {}, {:d}, {:d})\n", name,
                            what, opencl_type(dtype), packed, hook_.packed.pack, access.function,
                            access.step, access.may_be_even, is_whole && what == "ELEMENT");
  hook_.single.before += fmt::format(
      "  const {0} {1} = {{{{fetch_{1}({2}, index HOOK_ARGUMENTS)}}}};\n", single, name, arguments);
  hook_.packed.before += fmt::format(
      "  const {0} {1} = fetch_{1}_pack({2}, index HOOK_ARGUMENTS);\n", packed, name, arguments);
  return name + ".element[i]";
}

std::string HookWriter::index_value(DType dtype, const IndexSum& index, std::string_view what) {
  return fetch(what, dtype, "0, 0", index);
}

std::string HookWriter::read(TermId id, const IndexSum& index, const std::string& outside) {
  const DType dtype = terms_[id].spec.dtype;
  const std::string from = pointer_to(id);
  std::string element;
  if (index == hook_.index && !hook_.has_rows) {
    const std::string name = fmt::format("in{}", variables_++);
    for (Frame* const frame : {&hook_.single, &hook_.packed}) {
      frame->before += fmt::format("  const {0} {1} = read_{0}({2} + index);\n",
                                   pack_type(dtype, frame->pack), name, from);
    }
    hook_.inputs.emplace_back(dtype, name);
    element = name + ".element[i]";
  } else if (index.factors.empty()) {
    element = fmt::format("{}[{}]", from, index_code_.constant(index.constant));
  } else {
    element = fetch("ELEMENT", dtype, from + ", " + outside, index);
  }
  // A user's kernel or buffer may have any byte for true.
  return dtype == DType::boolean ? fmt::format("(uchar)({} != 0)", element) : element;
}

HookCode write_hooks(const Terms& terms, const Launch& launch, const HookEnds& ends,
                     const Packing& packing) {
  HookWriter writer(terms, packing);
  if (!ends.loads.empty())
    writer.write_load("load", launch.load, ends.loads, ends.source, ends.row_length);
  if (launch.middle && launch.pass)
    writer.write_middle(*launch.middle, terms[*launch.pass].inputs.front());
  writer.write_store(launch, ends);
  HookCode code = std::move(writer).code(ends);
  if (packing.is_cpu) code.source.insert(0, conversion_macros(terms, launch, ends));
  return code;
}

}  // namespace ndcl::fusion
