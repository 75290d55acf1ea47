#include "sandbox/code/usage.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ndcl::detail {
namespace {

/// The tokens are separated by spaces.
bool is_among(const std::string& text, std::string_view tokens) {
  return std::ranges::count(split(tokens, ' '), text) > 0;
}

constexpr std::string_view changes = "+= -= *= /= %= &= |= ^= <<= >>= ++ --";
constexpr std::string_view comparisons = "== != < > <= >= && || !";

/// Follows a pointer outwards from each place that names it, until that is an element's value, an
/// argument or another pointer's value.
class PointerTrail {
 public:
  explicit PointerTrail(const Declarations& code) : code_(code) {}

  ArrayUsage follow(const Declarations::Function& kernel, const std::string& name) {
    add(kernel, name);
    while (!pending_.empty()) {
      const auto [function, pointer] = pending_.back();
      pending_.pop_back();
      function_ = function;
      for (std::size_t i = function->open; i < function->close; ++i) {
        if (text(i) != pointer || is_among(text(i - 1), ". ->") || is_declared_at(i)) continue;
        for (std::optional<Span> span = Span{i, i + 1}; span;) span = widen(*span);
      }
    }
    return usage_;
  }

 private:
  struct Span {
    std::size_t first;
    std::size_t end;
  };
  /// The larger expression that is a pointer too, if there is one.
  using Wider = std::optional<Span>;

  [[nodiscard]] const std::string& text(std::size_t place) const { return code_.text(place); }

  void add(const Declarations::Function& function, const std::string& name) {
    if (seen_.emplace(&function, name).second) pending_.emplace_back(&function, name);
  }

  Wider give_up() {
    usage_.reads = usage_.writes = true;
    return {};
  }

  /// As in `float* row = ...` and `float *a, *b`, but not in `gain * *row`.
  [[nodiscard]] bool is_declared_at(std::size_t name) const {
    if (text(name - 1) != "*") return false;
    if (code_.is_word(name - 2)) return !is_among(text(name - 2), "return else do");
    std::size_t first = name - 2;
    if (text(first) != ",") return false;
    while (!is_among(text(first - 1), "; { } ( "))
      first = std::min(first - 1, code_.partner(first - 1));
    return text(first - 1) != "(" && code_.is_word(first) && code_.is_word(first + 1);
  }

  [[nodiscard]] bool is_bracketed(Span span) const {
    return text(span.first - 1) == "(" && code_.partner(span.first - 1) == span.end &&
           (!code_.is_word(span.first - 2) || is_among(text(span.first - 2), "return else do"));
  }

  /// All that is added to it or subtracted from it.
  [[nodiscard]] Span sum_round(Span span) const {
    const auto goes_on = [&](std::size_t place, std::string_view stops) {
      return !is_among(text(place), stops) && !is_among(text(place), "= , ; ? : return else ") &&
             !is_among(text(place), comparisons);
    };
    while (goes_on(span.end, ") ] }")) span.end = std::max(span.end, code_.partner(span.end)) + 1;
    while (goes_on(span.first - 1, "( [ { }"))
      span.first = std::min(span.first - 1, code_.partner(span.first - 1));
    return span;
  }

  Wider widen(Span span) {
    const auto [first, end] = span;
    const std::string& before = text(first - 1);
    const std::string& after = text(end);
    if (after == "[" || after == "->") return at_element(span);
    if (after == "++" || after == "--") return Span{first, end + 1};
    if (before == "++" || before == "--") return Span{first - 1, end};
    if (before == "*") return at_element({first - 1, end});
    if (before == ")" && text(first - 2) == "*") {
      if (!text(first - 3).ends_with("char") && text(first - 3) != "void") usage_.is_recast = true;
      return Span{code_.partner(first - 1), end};
    }
    if (after == "+" || after == "-" || before == "+") return sum_round(span);
    if (is_bracketed(span)) return Span{first - 1, end + 1};
    if (is_among(after, "= += -= ?") || is_among(after, comparisons) ||
        is_among(before, comparisons))
      return {};
    if (before == "=") return assigned(first - 2);
    if (before == "?" || before == ":") return choice_round(span);
    if (is_among(before, "( ,") && is_among(after, ") ,")) return passed(span);
    return after == ";" || after == ")" ? (before == "return" ? give_up() : Wider()) : give_up();
  }

  [[nodiscard]] Span choice_round(Span span) const {
    while (!is_among(text(span.end), ") ] } , ; "))
      span.end = std::max(span.end, code_.partner(span.end)) + 1;
    while (!is_among(text(span.first - 1), "( [ { } , ; = return "))
      span.first = std::min(span.first - 1, code_.partner(span.first - 1));
    return span;
  }

  Wider at_element(Span span) {
    for (;;) {
      if (text(span.end) == "[") {
        span.end = std::max(span.end, code_.partner(span.end)) + 1;
      } else if (is_among(text(span.end), ". ->")) {
        span.end += 2;
      } else if (is_bracketed(span)) {
        span = {span.first - 1, span.end + 1};
      } else {
        break;
      }
    }
    if (text(span.first - 1) == "&" && is_prefix(span.first - 1))
      return Span{span.first - 1, span.end};
    if (is_among(text(span.end - 2), ". ->") && code_.is_array_member(text(span.end - 1)))
      return span;
    const bool is_changed =
        is_among(text(span.end), changes) || is_among(text(span.first - 1), "++ --");
    usage_.writes = usage_.writes || is_changed || text(span.end) == "=";
    usage_.reads = usage_.reads || text(span.end) != "=";
    return {};
  }

  /// Whether a sign has no operand before it.
  [[nodiscard]] bool is_prefix(std::size_t sign) const {
    const std::string& before = text(sign - 1);
    if (before == ")") return text(sign - 2) == "*";
    return before == "return" || (before != "]" && !is_word_part(before.front()));
  }

  Wider assigned(std::size_t name) {
    const bool is_variable = code_.is_word(name) && !is_among(text(name - 1), ". ->") &&
                             (text(name - 1) != "*" || is_declared_at(name));
    // A chain of assignments would give it to more than that variable.
    if (!is_variable || text(name - 1) == "=") return give_up();
    add(*function_, text(name));
    return {};
  }

  Wider passed(Span span) {
    std::size_t open = span.first - 1;
    while (!is_among(text(open), "( [ { ; ")) open = std::min(open, code_.partner(open)) - 1;
    if (text(open) != "(") return text(open) == ";" ? Wider() : give_up();
    const std::vector<std::size_t> ends = code_.item_ends(open);
    const auto index = static_cast<std::size_t>(std::ranges::find(ends, span.end) - ends.begin());
    const std::string& name = text(open - 1);
    const auto callees = code_.functions(name);
    for (const Declarations::Function* const callee : callees) {
      if (index < callee->parameters.size()) add(*callee, callee->parameters[index]);
    }
    return callees.empty() ? passed_to_builtin(name, index) : Wider();
  }

  Wider passed_to_builtin(const std::string& name, std::size_t index) {
    if (name.ends_with("_imagei")) usage_.channel = DType::int32;
    if (name.ends_with("_imageui")) usage_.channel = DType::uint32;
    const bool is_copy = name.starts_with("async_work_group");
    if (name.starts_with("vload") || name.starts_with("read_image") || (is_copy && index == 1)) {
      usage_.reads = true;
    } else if (name.starts_with("vstore") || name.starts_with("write_image") || is_copy) {
      usage_.writes = true;
    } else if (!name.starts_with("get_image") &&
               !is_among(name, "if while for sizeof prefetch printf")) {
      give_up();
    }
    return {};
  }

  const Declarations& code_;
  ArrayUsage usage_;
  const Declarations::Function* function_ = nullptr;
  std::set<std::pair<const Declarations::Function*, std::string>> seen_;
  std::vector<std::pair<const Declarations::Function*, std::string>> pending_;
};

}  // namespace

ArrayUsage usage_of(const Declarations& code, const std::string& kernel, const std::string& array) {
  const auto found = code.functions(kernel);
  if (found.empty() || std::ranges::count(found.front()->parameters, array) == 0)
    return {.reads = true, .writes = true};
  return PointerTrail(code).follow(*found.front(), array);
}

std::size_t grid_axes(const Declarations& code, const std::string& kernel) {
  std::size_t axes = 1;
  for (const std::size_t place : code.reach(kernel)) {
    if (code.text(place) != "get_global_id" && code.text(place) != "get_group_id") continue;
    if (code.text(place + 2) == "1") axes = std::max<std::size_t>(axes, 2);
    if (code.text(place + 2) == "2") axes = 3;
  }
  return axes;
}

}  // namespace ndcl::detail
