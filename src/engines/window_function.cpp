#include "ndcl/engines/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/axis_list.hpp"
#include "core/text.hpp"
#include "engines/code/operations.hpp"
#include "engines/code/translation.hpp"
#include "engines/stencil.hpp"
#include "engines/window_formula.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

/// A CPU runs the code on vectors only once its loops are unrolled, which must not take the
/// compiler more than a few seconds.
bool can_unroll(const std::vector<Token>& tokens, std::size_t taps) {
  constexpr std::size_t most_tokens = 40'000;
  constexpr std::size_t tokens_in_a_call = 30;
  std::size_t size = tokens.size();
  std::size_t rounds = taps;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const std::string& text = tokens[i].text;
    const std::string& next = tokens[i + 1].text;
    const bool is_own = text == "at" || text == "tap" || text == "for" || text == "if";
    if (tokens[i].kind == Token::word && next == "(" && !is_own) size += tokens_in_a_call;
    // Code that fills an array is likely to sort it.
    if (text == "]" && next == "=" && tokens[i + 2].text != "{") rounds = taps * taps;
  }
  return size * rounds <= most_tokens;
}

/// Of the call whose bracket is that token.
std::size_t count_arguments(const std::vector<Token>& tokens, std::size_t bracket) {
  std::size_t count = tokens[bracket + 1].text == ")" ? 0 : 1;
  for (int depth = 1; depth > 0 && ++bracket < tokens.size();) {
    const std::string& sign = tokens[bracket].text;
    depth += sign == "(" ? 1 : sign == ")" ? -1 : 0;
    if (depth == 1 && sign == ",") ++count;
  }
  return count;
}

/// Turns a WindowFunction into `user_function` of kernels/engines/window_function.cl.
class FunctionWriter {
 public:
  FunctionWriter(const WindowFunction& function, const Windows& windows, DType dtype)
      : function_(function),
        windows_(windows),
        box_(window_shape(function.description, windows)),
        axes_(listed_axes(function.axes)),
        dtype_(dtype),
        tokens_(tokens_for(function.description, function.code, dtype)),
        unrolls_(can_unroll(tokens_, box_.count())) {}

  /// Whether a GPU may repeat the code for each of a work item's elements.
  [[nodiscard]] bool is_short() const {
    return unrolls_ && tokens_.size() <= 200 && std::ranges::count(tokens_, "[", &Token::text) == 0;
  }

  [[nodiscard]] double operations_per_tap() const {
    const auto taps = static_cast<double>(box_.count());
    return count_operations(tokens_, function_.numbers, taps) / taps;
  }

  std::string write() && {
    const bool has_statements = std::ranges::count(tokens_, "return", &Token::text) > 0;
    if (has_statements && is_complex(dtype_))
      refuse("for complex values the code must be one expression; or put abs or real before it");
    std::string variables;
    for (const auto& [name, value] : function_.numbers) variables += bind_number(name);
    for (std::size_t i = 0; i + 1 < tokens_.size(); ++i) rewrite_word(i, has_statements);

    std::string source;
    for (const std::size_t count : arities_) source += neighbour_function(count);
    return fmt::format(
        "{}INLINE value_t user_function(const window_t* ndcl_window, int ndcl_lane) {{\n"
        "  enum {{ taps = TAPS }};\n  const value_t x = read_lane(ndcl_window, ndcl_lane, "
        "ndcl_window->centre);\n{}{}\n"
        "#line 1 \"stencil\"\n{}\n{}}}\n",
        source, variables, has_statements ? "" : "return (",
        has_statements ? spelled(tokens_) : expression(), has_statements ? "return NAN;" : ");");
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw UsageError(fmt::format("{}: {}", function_.description, cause));
  }

  std::string bind_number(const std::string& name) {
    bind_variable(function_.description, tokens_, name, "number_" + name);
    return fmt::format("  const real number_{} = ndcl_window->weights[{}];\n", name, numbers_++);
  }

  void rewrite_word(std::size_t index, bool has_statements) {
    std::string& word = tokens_[index].text;
    if (tokens_[index + 1].text != "(") return;
    if (word == "for" && unrolls_) word = "UNROLL for";
    if (word == "abs" && has_statements) word = "ABSOLUTE";
    if (word == "tap") word = "TAP";
    if (word != "at") return;
    const std::size_t count = count_arguments(tokens_, index + 1);
    const std::size_t most = axes_.empty() ? Shape::max_rank : axes_.size();
    if (count == 0 || count > most)
      refuse(fmt::format("at takes a distance on each of 1 to {} axes, not {}", most, count));
    word = fmt::format("AT_{}", count);
    arities_.insert(count);
  }

  [[nodiscard]] std::string neighbour_function(std::size_t count) const {
    std::string names;
    std::string parameters;
    std::string is_inside = "true";
    std::string offset = "window->centre";
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t axis = axes_.empty() ? i : axes_[i];
      const AxisWindow& window = windows_[axis];
      names += fmt::format(", d{}", i);
      parameters += fmt::format(", int d{}", i);
      is_inside += fmt::format(" && d{0} >= -{1} && d{0} <= {2}", i, window.before, window.after);
      if (!window.filters()) continue;
      offset += fmt::format(" + d{} * STRIDE({}, {})", i, axis, box_.stride(axis));
    }
    return fmt::format(
        "INLINE value_t at_{0}(const window_t* window, int lane{1}) {{\n"
        "  return {2} ? read_lane(window, lane, {3}) : (value_t)NAN;\n}}\n"
        "#define AT_{0}({4}) at_{0}(ndcl_window, ndcl_lane{5})\n",
        count, parameters, is_inside, offset, names.substr(2), names);
  }

  std::string expression() {
    if (tokens_.size() > 1 && tokens_.end()[-2].text == ";") tokens_.erase(tokens_.end() - 2);
    if (std::ranges::count(tokens_, ";", &Token::text) > 0)
      refuse("statements must end in a return");
    std::set<std::string> complex_names;
    if (is_complex(dtype_)) {
      complex_names.insert("TAP");
      for (const std::size_t count : arities_) complex_names.insert(fmt::format("AT_{}", count));
    }
    const TranslatedCode code =
        translate_code(function_.description, tokens_, dtype_, std::move(complex_names));
    if (code.dtype != dtype_)
      refuse("real values must give a real one; cast them to complex first");
    return code.expression;
  }

  const WindowFunction& function_;
  const Windows& windows_;
  Shape box_;
  std::vector<std::size_t> axes_;
  DType dtype_;
  std::vector<Token> tokens_;
  bool unrolls_;
  std::set<std::size_t> arities_;
  std::size_t numbers_ = 0;
};

StencilKernel kernel_for(const WindowFunction& function, DType input) {
  StencilKernel kernel{.name = function.description,
                       .kernel = "engines/window_function.cl",
                       .windows = function.windows,
                       .output = averaging_type(input),
                       .cval = function.cval,
                       .missing = "NAN"};
  complete(kernel.name, kernel.windows);
  for (const auto& [name, value] : function.numbers) kernel.weights.push_back(value);
  FunctionWriter writer(function, kernel.windows, kernel.output);
  kernel.is_unrolled = writer.is_short();
  kernel.operations_per_tap = writer.operations_per_tap();
  kernel.appendix = std::move(writer).write();
  kernel.defines = {{"TAPS", std::to_string(window_shape(kernel.name, kernel.windows).count())}};
  return kernel;
}

}  // namespace

ArraySpec filtered_spec(const ArraySpec& input, const WindowFunction& function) {
  return {input.shape, kernel_for(function, input.dtype).output};
}

void add_stencil(PlanBuilder& builder, const WindowFunction& function) {
  StencilKernel kernel = kernel_for(function, builder.spec().dtype);
  convert(builder, kernel.output);
  if (!add_as_formula(builder, function, kernel.windows)) add_stencil(builder, std::move(kernel));
}

}  // namespace ndcl
