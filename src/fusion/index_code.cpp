#include "fusion/index_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace ndcl::fusion {
namespace {

std::string all_of(const std::vector<std::string>& conditions) {
  return conditions.empty() ? "true" : fmt::format("({})", fmt::join(conditions, ") & ("));
}

std::string least_of(const std::vector<std::string>& counts, std::int64_t most) {
  std::string least = std::to_string(most);
  for (const std::string& count : counts) least = fmt::format("fewer({}, {})", least, count);
  return least;
}

}  // namespace

IndexCode::Access IndexCode::define(const IndexSum& index, std::size_t pack, bool is_aligned) {
  body_ = {static_cast<std::int64_t>(pack), is_aligned};
  const std::string offset = value_of(index);
  const std::string name = fmt::format("access{}", functions_++);
  source_ += fmt::format(
      "INLINE access_t {}(ulong index HOOK_PARAMETERS) {{\n{}  return (access_t){{{}, {}, "
      "{}}};\n}}\n",
      name, body_.text, offset, all_of(body_.inside), least_of(body_.runs, body_.pack));
  const std::int64_t step = slope(index);
  return {name, step_text(name, step), step == 1, this->is_aligned(index), body_.may_be_even};
}

std::string IndexCode::constant(std::int64_t index) {
  needs_64_bits_ = needs_64_bits_ || index > INT32_MAX;
  return entry(fmt::format("constant {}", table_.size()), index);
}

std::string IndexCode::let(const Meaning& meaning,
                           const std::function<std::string(const std::string&)>& write) {
  std::string name = names_.try_emplace(meaning, fmt::format("i{}", names_.size())).first->second;
  if (body_.variables.insert(name).second) {
    const std::string value = write(name);
    body_.text += fmt::format("  const offset_t {} = {};\n", name, value);
  }
  return name;
}

std::string IndexCode::entry(const std::string& use, std::int64_t value) {
  const auto [found, is_new] = entries_.try_emplace(use, table_.size());
  if (is_new) table_.push_back(static_cast<std::uint64_t>(value));
  return fmt::format("index_table[{}]", found->second);
}

std::string IndexCode::value_of(const IndexSum& sum) {
  const auto [least, most] = indexing_.bounds(sum);
  // The rest is room for the lanes of a pack.
  needs_64_bits_ = needs_64_bits_ || std::max(-least, most) >= INT32_MAX / 8 * 7;
  if (sum.constant == 0 && sum.factors.size() == 1 && sum.factors.begin()->second == 1)
    return value_of(sum.factors.begin()->first);
  return let({'+', sum, 0}, [&](const std::string& name) {
    std::string text = entry(name, sum.constant);
    for (const auto& [id, factor] : sum.factors) {
      text += (factor == -1 ? " - " : " + ") + value_of(id);
      if (std::abs(factor) != 1) text += " * " + entry(fmt::format("{}*{}", name, id), factor);
    }
    return text;
  });
}

std::string IndexCode::value_of(AtomId id) {
  const Atom& atom = indexing_[id];
  if (atom.kind == Atom::Kind::index) return "(offset_t)index";
  if (atom.kind == Atom::Kind::column) return "(offset_t)(uint)index";
  if (atom.kind == Atom::Kind::row) return "(offset_t)(index >> 32)";
  if (atom.kind == Atom::Kind::shift)
    return "(offset_t)" + name_shift_(static_cast<TermId>(atom.detail));
  return let({'a', {}, static_cast<std::int64_t>(id)}, [&](const std::string& name) {
    return atom.kind == Atom::Kind::digit ? digit_of(atom) : folding_of(atom, name);
  });
}

std::string IndexCode::quotient(const IndexSum& sum, std::int64_t divisor) {
  return let({'/', sum, divisor}, [&](const std::string& name) {
    // Granlund and Montgomery, 1994, for dividends below 2^31.
    const auto own = static_cast<std::uint64_t>(divisor);
    const int bits = std::min(32, static_cast<int>(std::bit_width(own - 1)));
    const auto factor = static_cast<std::int64_t>((std::uint64_t{1} << (31 + bits)) / own + 1);
    const std::string dividend = value_of(sum);
    const std::string first = entry(name, divisor);
    entry(name + " factor", factor);
    entry(name + " shift", bits - 1);
    return fmt::format("quotient_of({}, &{})", dividend, first);
  });
}

std::string IndexCode::remainder(const IndexSum& sum, std::int64_t divisor) {
  return let({'%', sum, divisor}, [&](const std::string& name) {
    const std::string dividend = value_of(sum);
    const std::string period = entry(name, divisor);
    // The kernel's own index takes one way at all lengths.
    if (sum.constant != 0 && indexing_.bounds(sum).most < 2 * divisor)
      return fmt::format("{0} < {1} ? {0} : {0} - {1}", dividend, period);
    return fmt::format("{} - {} * {}", dividend, quotient(sum, divisor), period);
  });
}

std::string IndexCode::digit_of(const Atom& digit) {
  const IndexSum& of = digit.of;
  const std::int64_t stride = digit.detail;
  if (const std::int64_t period = stride == 1 ? digit.length : stride; !stays_within(of, period)) {
    const std::string low = remainder(of, period);
    end_run_at(of, low, entry(low, period));
    if (std::abs(slope(of)) * (body_.pack - 1) >= period) body_.may_be_even = false;
  }
  if (stride == 1) return remainder(of, digit.length);
  std::string high = quotient(of, stride);
  if (indexing_.bounds(of).most < stride * digit.length) return high;
  const std::string higher = quotient(of, stride * digit.length);
  return fmt::format("{} - {} * {}", high, higher, entry(high + higher, digit.length));
}

std::string IndexCode::folding_of(const Atom& atom, const std::string& name) {
  std::string of = value_of(atom.of);
  const std::string length = entry(name, atom.length);
  if (atom.kind == Atom::Kind::guard) {
    body_.inside.push_back(fmt::format("{} < {}", of, length));
    if (!stays_within(atom.of, atom.length)) end_run_at(atom.of, of, length, "run_on_one_side");
    return of;
  }
  if (slope(atom.of) != 0 && body_.pack > 1) end_run_at(atom.of, of, length, "run_if_inside");
  return atom.kind == Atom::Kind::clamp ? fmt::format("nearest_inside({}, {})", of, length)
                                        : fmt::format("{0} < {1} ? {0} : {2} - {0}", of, length,
                                                      entry(name + " far", atom.detail));
}

std::int64_t IndexCode::slope(const IndexSum& sum) const {
  std::int64_t total = 0;
  for (const auto& [id, factor] : sum.factors) {
    const Atom& atom = indexing_[id];
    if (atom.is_own()) total += factor;
    if (atom.kind != Atom::Kind::digit || atom.detail == 1) total += factor * slope(atom.of);
  }
  return total;
}

bool IndexCode::is_aligned(const IndexSum& sum) const {
  const std::int64_t pack = body_.pack;
  const auto is_multiple = [&](const auto& part) {
    const Atom& atom = indexing_[part.first];
    const bool keeps_low_bits = atom.kind == Atom::Kind::digit
                                    ? atom.detail == 1 && atom.length % pack == 0
                                    : atom.kind == Atom::Kind::guard ||
                                          (atom.kind != Atom::Kind::shift && slope(atom.of) == 1);
    return part.second % pack == 0 || atom.is_own() || (keeps_low_bits && is_aligned(atom.of));
  };
  return body_.is_aligned && sum.constant % pack == 0 &&
         std::ranges::all_of(sum.factors, is_multiple);
}

bool IndexCode::stays_within(const IndexSum& sum, std::int64_t period) const {
  const std::int64_t step = slope(sum);
  return step == 0 || body_.pack == 1 || (step == 1 && period % body_.pack == 0 && is_aligned(sum));
}

void IndexCode::end_run_at(const IndexSum& sum, const std::string& value, const std::string& length,
                           std::string_view rule) {
  const std::int64_t step = slope(sum);
  needs_64_bits_ = needs_64_bits_ || std::abs(step) * body_.pack >= INT32_MAX / 8;
  const std::string run = fmt::format("{}({}, {}, {}, {})", rule, value, length,
                                      step_text(value + " step", step), body_.pack);
  if (std::ranges::count(body_.runs, run) == 0) body_.runs.push_back(run);
}

std::string IndexCode::step_text(const std::string& use, std::int64_t step) {
  return std::abs(step) <= 1 ? std::to_string(step) : "(signed_offset_t)" + entry(use, step);
}

}  // namespace ndcl::fusion
