// An index `i` of an array whose rows get padding becomes `i + i / pitch * pad`. Where the index is
// a sum of rows and a column, each part is mapped by itself, and the division goes.
#pragma once

#include "passes/support/context.hpp"
#include "src/analysis/columns.hpp"

namespace coopt::passes {

// In elements.
struct Rows {
  std::uint64_t pitch = 0;
  std::uint64_t pad = 0;

  std::uint64_t Padded(std::uint64_t index) const { return index + index / pitch * pad; }
};

class PaddedIndex {
 public:
  // For a 32-bit index that is used in `where`.
  PaddedIndex(FunctionAnalyses& analyses, analysis::Columns& columns, Rows rows, Id index,
              const Block& where);

  Id Emit(ir::Module& module, ir::Builder builder) const;

 private:
  struct Part {
    Id value;
    std::optional<std::uint32_t> factor;  // Empty if it takes the division.
  };

  Rows rows_;
  std::vector<Part> parts_;
  std::uint32_t constant_ = 0;
};

}  // namespace coopt::passes
