#include "ndcl/ops/operand.hpp"

#include <fmt/format.h>

#include "ndcl/io/files.hpp"

namespace ndcl {

using Numbers = ParameterType<std::vector<double>>;

Operand ParameterType<Operand>::parse(std::string_view text, Limits limits) {
  // A file's name has a dot with a letter after it, and a number only in 1.e5.
  const auto starts_extension = [](char dot, char next) {
    return dot == '.' && std::isalpha(static_cast<unsigned char>(next)) != 0 && next != 'e' &&
           next != 'E';
  };
  if (std::ranges::adjacent_find(text, starts_extension) == text.end())
    return Numbers::parse(text, limits);
  Operand operand(std::move(load(std::string(text)).array()));
  operand.location_ = text;
  return operand;
}

std::string ParameterType<Operand>::format(const Operand& operand) {
  if (!operand.array_) return Numbers::format(operand.numbers_);
  return operand.location_.empty() ? fmt::format("<{}>", to_string(operand.array_->spec()))
                                   : operand.location_;
}

}  // namespace ndcl
