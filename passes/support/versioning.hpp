// Makes two versions of a loop, and a test that chooses between them.
//   loop { ... }          if (test) loop { ... } else loop { ... }
#pragma once

#include "passes/support/preheader.hpp"

namespace coopt::passes {

// Whether the loop has one exit, and all that it leaves behind can pass through a phi.
bool CanVersion(FunctionAnalyses& analyses, const Loop& loop);

// Removes the debug information that describes the loop's values from outside it.
void ForgetDescriptionsOf(FunctionAnalyses& analyses, const Loop& loop);

// The new blocks through which the loop itself is entered and left.
struct VersionedLoop {
  Block* entry;
  Block* exit;
};

// The loop itself runs where `condition` holds, which must be the same in the whole workgroup, and
// a copy elsewhere. Nothing in the loop may have been edited since the analyses were made.
VersionedLoop Version(FunctionAnalyses& analyses, const Loop& loop, Preheader& preheader,
                      Id condition);

}  // namespace coopt::passes
