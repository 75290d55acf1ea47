#include "fusion/indexing.hpp"

#include <algorithm>
#include <cstdlib>

namespace ndcl::fusion {
namespace {

std::int64_t floor_divided(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

std::int64_t as_signed(std::size_t value) {
  return static_cast<std::int64_t>(value);
}

}  // namespace

void IndexSum::add(const IndexSum& other, std::int64_t factor) {
  constant += other.constant * factor;
  for (const auto& [atom, own] : other.factors) {
    const std::int64_t sum = factors[atom] += own * factor;
    if (sum == 0) factors.erase(atom);
  }
}

IndexSum Indexing::own_index(std::size_t count) {
  return atom({Atom::Kind::index, as_signed(count)});
}

IndexSum Indexing::own_index(std::size_t count, std::size_t row_length) {
  IndexSum index = atom({Atom::Kind::column, as_signed(row_length)});
  index.add(atom({Atom::Kind::row, as_signed(count / row_length)}), as_signed(row_length));
  return index;
}

Indexing::Source Indexing::through(const Term& view, const IndexSum& index) {
  const auto shifts =
      std::ranges::count_if(view.axes, [](const ViewAxis& axis) { return axis.most_shift != 0; });
  auto shift = view.inputs.end() - shifts;
  Source source;
  IndexSum rest = index;
  for (std::size_t left = view.count(); const ViewAxis& axis : view.axes) {
    IndexSum along{axis.start};
    if (axis.length > 1) {
      left /= axis.length;
      if (left > 1) {
        Division parts = divide(rest, as_signed(axis.length));
        rest = std::move(parts.quotient);
        along.add(parts.remainder, axis.step);
      } else {
        along.add(rest, axis.step);
      }
    }
    if (axis.most_shift != 0) {
      along.add(atom({Atom::Kind::shift, std::abs(axis.most_shift) + 1, {}, as_signed(*shift++)}),
                axis.most_shift > 0 ? 1 : -1);
    }
    const std::int64_t dilation = as_signed(axis.dilation);
    const std::int64_t length = (as_signed(axis.source_length) - 1) * dilation + 1;
    const Division spaced = divide(folded(along, length, axis.border, source.guards), dilation);
    folded(spaced.remainder, 1, Border::constant, source.guards);
    source.index.add(spaced.quotient, as_signed(axis.source_stride));
  }
  while (join_digits(source.index)) continue;
  return source;
}

Indexing::Bounds Indexing::bounds(const IndexSum& sum) const {
  Bounds result{sum.constant, sum.constant};
  for (const auto& [id, factor] : sum.factors)
    (factor > 0 ? result.most : result.least) += factor * (atoms_[id].length - 1);
  return result;
}

IndexSum Indexing::atom(const Atom& wanted) {
  const auto [entry, is_new] = ids_.try_emplace(wanted, atoms_.size());
  if (is_new) atoms_.push_back(wanted);
  return {0, {{entry->second, 1}}};
}

IndexSum Indexing::digit(const IndexSum& of, std::int64_t stride, std::int64_t length) {
  if (length == 1) return {};
  if (of.factors.empty()) return {of.constant / stride % length};
  if (stride == 1 && bounds(of).most < length) return of;
  return atom({Atom::Kind::digit, length, of, stride});
}

Atom Indexing::as_digit(AtomId id) const {
  const Atom& own = atoms_[id];
  return own.kind == Atom::Kind::digit ? own
                                       : Atom{Atom::Kind::digit, own.length, {0, {{id, 1}}}, 1};
}

Indexing::Division Indexing::divide(const IndexSum& sum, std::int64_t divisor) {
  IndexSum high;
  IndexSum low{sum.constant};
  for (const auto& [id, factor] : sum.factors) {
    const Atom own = as_digit(id);
    const std::int64_t part = divisor / std::abs(factor);
    if (factor % divisor == 0) {
      high.add({0, {{id, 1}}}, factor / divisor);
    } else if (divisor % factor == 0 && own.length > part && own.length % part == 0) {
      low.add(digit(own.of, own.detail, part), factor);
      high.add(digit(own.of, own.detail * part, own.length / part), factor > 0 ? 1 : -1);
    } else {
      low.add({0, {{id, 1}}}, factor);
    }
  }
  const auto [least, most] = bounds(low);
  const std::int64_t carry = floor_divided(least, divisor);
  if (floor_divided(most, divisor) != carry)
    return {digit(sum, divisor, bounds(sum).most / divisor + 1), digit(sum, 1, divisor)};
  high.constant += carry;
  low.constant -= carry * divisor;
  return {high, low};
}

IndexSum Indexing::wrapped(const IndexSum& sum, std::int64_t period) {
  // What has wrapped round the same period before need not have.
  IndexSum plain{sum.constant};
  for (const auto& [id, factor] : sum.factors) {
    const Atom& own = atoms_[id];
    const bool has_wrapped = own.kind == Atom::Kind::digit && own.detail == 1 &&
                             own.length == period && bounds(own.of).most < 2 * period;
    plain.add(has_wrapped ? own.of : IndexSum{0, {{id, 1}}}, factor);
  }
  plain.constant -= floor_divided(bounds(plain).least, period) * period;
  return digit(plain, 1, period);
}

IndexSum Indexing::folded(const IndexSum& sum, std::int64_t length, Border border,
                          IndexSum& guards) {
  if (const auto [least, most] = bounds(sum); least >= 0 && most < length) return sum;
  if (border == Border::constant) {
    IndexSum guard = atom({Atom::Kind::guard, length, sum});
    guards.add(guard);
    return guard;
  }
  if (length == 1) return {};
  if (border == Border::wrap) return wrapped(sum, length);
  if (border == Border::nearest) return atom({Atom::Kind::clamp, length, sum});
  const bool repeats_edge = border == Border::reflect;
  const std::int64_t period = 2 * length - (repeats_edge ? 0 : 2);
  return atom({Atom::Kind::mirror, length, wrapped(sum, period), period - (repeats_edge ? 1 : 0)});
}

bool Indexing::join_digits(IndexSum& sum) {
  for (const auto& [low_id, factor] : sum.factors) {
    for (const auto& [high_id, high_factor] : sum.factors) {
      const Atom low = atoms_[low_id];
      const Atom& high = atoms_[high_id];
      if (low.kind != Atom::Kind::digit || high.kind != Atom::Kind::digit || low.of != high.of ||
          high.detail != low.detail * low.length || high_factor != factor * low.length)
        continue;
      IndexSum change{0, {{low_id, -factor}, {high_id, -high_factor}}};
      change.add(digit(low.of, low.detail, low.length * high.length), factor);
      sum.add(change);
      return true;
    }
  }
  return false;
}

}  // namespace ndcl::fusion
