#pragma once

#include <string_view>

namespace coopt::analysis {

// Why something was done, or not. docs/passes.md lists every code.
struct Reason {
  std::string_view code;
  std::string_view message;
  enum Weight {
    kImproves,
    kEvident,  // It improves, but some drivers make it themselves.
    kEnables,  // Only opens the way for others. The pipeline undoes those if no other follows.
    kRoutine,  // The same, and too common for a remark or a count.
  } weight = kImproves;
};

}  // namespace coopt::analysis
