// Random statements that hold no others. They may race; the generator mends that afterwards.
#pragma once

#include <string>

#include "tests/differential/operands.hpp"

namespace coopt::differential {

// A barrier of just that level, which orders that memory.
Barrier PickBarrier(Level level, bool shared_memory, const Program& program, Random& random);

class Statements {
 public:
  Statements(Random& random, Operands& operands, const Program& program)
      : random_(random), operands_(operands), program_(program) {}

  Statement Plain(const Scope& scope, std::string text) const;

  // An empty `tile` stands for any.
  Statement Load(const Scope& scope, const Place& place, const std::string& tile = {});
  Statement Store(const Scope& scope, const Place& place, const std::string& tile = {});
  Statement LoadOperand(const Scope& scope, const Place& place, const std::string& operand);
  Statement Output(const Scope& scope, const std::string& tile = {});

  // Loads into a temporary, which is mixed into a tile.
  Statement Accumulate(const Scope& scope, const Place& place);
  Statement MultiplyAdd(const Scope& scope, const Place& a, const Place& b);
  Statement Arithmetic(const Scope& scope);
  Statement ElementAccess(const Scope& scope);
  // An index that is negative only where a guard keeps it from being used.
  Statement GuardedIndex(const Scope& scope);
  // Passes a tile through shared memory that nothing else uses.
  Statement RoundTrip(const Scope& scope);

  // These two aim at a word in or just outside the place.
  Statement ScalarWrite(const Scope& scope, const Place& place);
  Statement ScalarRead(const Scope& scope, const Place& place);
  Statement CellWrite(const Scope& scope);
  // Float arithmetic that --fast-math may rearrange, and that no rounding touches.
  Statement ExactFloats(const Scope& scope);
  // Narrows a counter to 8 or 16 bits.
  Statement Narrowing(const Scope& scope);
  Statement Assignment(const Scope& scope);
  Statement Assign(const Scope& scope, const std::string& variable, const Expression& value) const;
  Statement AnyBarrier(const Scope& scope);
  // One that orders the view's memory throughout `level`.
  Statement BarrierFor(const Scope& scope, const View& view, Level level);

 private:
  // The arguments of coopMatLoad or coopMatStore after the tile.
  std::string MatrixAccess(const Place& place, Access::Mode mode, std::uint32_t line_words,
                           Statement& user);
  Expression WordNear(const Place& place);
  Statement OnlyFor(const Scope& scope, const char* id, std::uint32_t count, Statement inner);

  Random& random_;
  Operands& operands_;
  const Program& program_;
  std::uint32_t fixed_outputs_ = 0;
};

}  // namespace coopt::differential
