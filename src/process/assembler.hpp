#pragma once

#include "fusion/fuser.hpp"
#include "process/planner.hpp"
#include "process/sweep.hpp"

namespace ndcl::detail {

/// Fuses a planner's terms, and makes a pass of its routine for each launch.
class Assembler {
 public:
  explicit Assembler(Planner& planner) : planner_(planner), terms_(planner.terms_) {}

  void assemble(std::span<const fusion::TermId> wanted);

 private:
  [[nodiscard]] PassMaker merged_maker(fusion::TermId first, fusion::TermId second) const;
  PlaceId place_of(fusion::TermId term);
  /// The array that the launch of a pass could write its first output over.
  [[nodiscard]] std::optional<fusion::TermId> replaceable_source(
      const fusion::Launch& launch) const;
  /// Gives each array that a pass updates or may replace, and that nothing reads afterwards, the
  /// result's place.
  void update_in_place(std::span<const fusion::Launch> launches, std::span<const std::size_t> uses);
  void add_copy(fusion::TermId from, fusion::TermId to);
  /// For each term, the last launch that needs it in memory.
  [[nodiscard]] std::vector<std::size_t> last_uses(std::span<const fusion::Launch> launches,
                                                   std::span<const fusion::TermId> wanted) const;
  /// Gives how many launches it has taken, which may be none.
  std::size_t add_sweep(Sweep::Setting& setting, std::size_t first);
  void add_hooked(const fusion::Launch& launch, const PassRequest* request, const PassMaker& make);
  void add_plain(const fusion::Launch& launch, PassRequest& request);
  void add(const fusion::Launch& launch, Routine::Pass pass, PreparedPass prepared,
           const ArraySpec& read, const ArraySpec& written);

  Planner& planner_;
  const fusion::Terms& terms_;
};

}  // namespace ndcl::detail
