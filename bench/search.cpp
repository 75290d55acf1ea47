// Replays the tuner's search on recorded times. For each seed it prints the number of trials until
// one is within 5% of the best. Standard input has a line for each variant: its values, and its
// time or 0. Usage: ndcl_search SEEDS MOST_TRIALS

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "ndcl/core/text.hpp"
#include "sandbox/tuning/guided_search.hpp"

int main(int count, char** words) {
  if (count != 3) return 2;
  ndcl::detail::VariantSpace space;
  std::vector<double> times;
  for (std::string line; std::getline(std::cin, line); ++space.size) {
    const std::vector<std::string> cells = ndcl::split_words(line);
    space.values.resize(cells.size() - 1);
    space.choices.resize(cells.size() - 1);
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) {
      std::vector<std::string>& values = space.values[i];
      space.choices[i].push_back(
          static_cast<std::uint16_t>(std::ranges::find(values, cells[i]) - values.begin()));
      if (space.choices[i].back() == values.size()) values.push_back(cells[i]);
    }
    times.push_back(std::stod(cells.back()) > 0 ? std::stod(cells.back()) : HUGE_VAL);
  }
  const double enough = 1.05 * std::ranges::min(times);
  for (int seed = 0; seed < std::stoi(words[1]); ++seed) {
    ndcl::detail::GuidedSearch search(space, seed);
    int trials = 1;
    for (; trials < std::stoi(words[2]); ++trials) {
      const std::size_t variant = search.next().value();
      if (times[variant] <= enough) break;
      search.record(variant, times[variant]);
    }
    fmt::print("{}\n", trials);
  }
}
