// Random statements that hold no others. They may race; the generator mends that afterwards.
#pragma once

#include <string>

#include "tests/differential/operands.hpp"

namespace coopt::differential {

class Statements {
 public:
  Statements(Random& random, Operands& operands) : random_(random), operands_(operands) {}

  Statement Plain(const Scope& scope, std::string text) const;

  // An empty `tile` stands for any.
  Statement Load(const Scope& scope, const Place& place, const std::string& tile = {});
  Statement Store(const Scope& scope, const Place& place, const std::string& tile = {});
  Statement Output(const Scope& scope, const std::string& tile = {});

  // Loads into a temporary, which is mixed into a tile.
  Statement Accumulate(const Scope& scope, const Place& place);
  Statement MultiplyAdd(const Scope& scope, const Place& a, const Place& b);
  Statement Arithmetic(const Scope& scope);
  Statement ElementAccess(const Scope& scope);

  // These two aim at a word in or just outside the place.
  Statement ScalarWrite(const Scope& scope, const Place& place);
  Statement ScalarRead(const Scope& scope, const Place& place);
  Statement CellWrite(const Scope& scope);
  // Float arithmetic that --fast-math may rearrange, and that no rounding touches.
  Statement ExactFloats(const Scope& scope);
  Statement Assignment(const Scope& scope);
  Statement AnyBarrier(const Scope& scope);

 private:
  // The arguments of coopMatLoad or coopMatStore after the tile.
  std::string MatrixAccess(const Place& place, Access::Mode mode, std::uint32_t line_words,
                           Statement& user);
  Expression WordNear(const Place& place);
  Statement OnlyFor(const Scope& scope, const char* id, std::uint32_t count, Statement inner);

  Random& random_;
  Operands& operands_;
  std::uint32_t fixed_outputs_ = 0;
};

}  // namespace coopt::differential
