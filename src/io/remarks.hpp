#pragma once

#include <span>
#include <vector>

#include "coopt/result.hpp"

namespace coopt::io {

// Remarks of one kind, pass and reason, in the order given.
using RemarkGroup = std::vector<const Remark*>;

// Applied ones first, and then the most frequent first.
std::vector<RemarkGroup> GroupByCause(std::span<const Remark> remarks);

// The first remark for each source line, or just the first if there are no lines.
RemarkGroup OnePerLine(const RemarkGroup& cause);

}  // namespace coopt::io
