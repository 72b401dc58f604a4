// Random control flow, and the choice of what goes into it.
#pragma once

#include <functional>

#include "tests/differential/statements.hpp"

namespace coopt::differential {

using BodyMaker = std::function<void(const Scope&, Block&)>;

Scope Nested(Scope scope, Level level);

class Blocks {
 public:
  Blocks(Random& source, Program& target, std::vector<View> views)
      : random(source),
        program(target),
        operands(source, std::move(views), target.elements()),
        statements(source, operands, target) {}

  void Fill(const Scope& scope, Block& block);
  void Add(const Scope& scope, Block& block);
  // A conditional `break`, `continue` or `return`, if one is allowed.
  void AddJump(const Scope& scope, Block& block);
  // Something that may or may not stand in the way of keeping the place's tile in registers.
  void AddObstacle(const Scope& scope, const Place& place, Block& block);

  Level InnerLevel(const Scope& scope, std::uint32_t chance_of_divergence);
  Expression Bound(const Scope& scope, Level level);
  Statement If(const Scope& scope, Level level, const BodyMaker& make_body);
  // In one of several forms, so it makes only about `bound` trips.
  Statement Loop(const Scope& scope, Level level, const Expression& bound,
                 const BodyMaker& make_body);
  // From 0 to just below `bound`.
  Statement CountedLoop(const Scope& scope, const Expression& bound, const BodyMaker& make_body);
  // Gives a loop its attribute and its body.
  Statement Complete(Statement loop, const Scope& scope, Level level, const BodyMaker& make_body);

  // Each declares a variable of the current function, with a first value, and returns its name.
  std::string NewScalar();
  std::string NewTile(const std::string& type);
  std::string NewTiles(const std::string& type, const Expression& length);
  // Ends the current function. Only code at `level` or a wider one may call it.
  void Finish(Function function, Level level);

  Random& random;
  Program& program;
  Operands operands;
  Statements statements;

 private:
  Statement ScalarStatement(const Scope& scope);
  void AddMatrixStatement(const Scope& scope, Block& block);
  void AddCall(const Scope& scope, Block& block);
  void AddConstruct(const Scope& scope, Block& block);
  Statement Switch(const Scope& scope);
  std::string NewName(const char* prefix) { return prefix + std::to_string(names_++); }

  std::vector<Level> function_levels_;
  std::string locals_;
  int names_ = 0;
};

}  // namespace coopt::differential
