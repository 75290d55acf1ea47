#pragma once

#include "data/meeting.hpp"

namespace ndcl {

/// Places an operand's axes in space so that its elements lie where the data has the same places in
/// the world. Nothing is placed unless both have an orientation. Throws UsageError if flipping and
/// permuting cannot do that.
void place_in_world(const ArrayInfo& operand, const ArrayInfo& data, GridMatch match,
                    AxisPlacement& placement);

}  // namespace ndcl
