#include "tests/differential/program.hpp"

#include <utility>

namespace coopt::differential {
namespace {

using Kind = Statement::Kind;

class Printer {
 public:
  std::string Run(const Program& program) {
    text_ = program.declarations;
    for (const Function& function : program.functions) {
      text_ += "\n" + function.opening;
      PrintBlock(function.body);
      text_ += "}\n";
    }
    return text_;
  }

 private:
  void Line(const std::string& line) {
    if (!line.empty()) text_ += std::string(2 * depth_, ' ') + line + "\n";
  }

  void PrintBlock(const Block& block) {
    ++depth_;
    for (const Statement& statement : block) {
      if (statement.dropped) continue;
      for (const Barrier& barrier : statement.barriers) Line(barrier.text);
      PrintStatement(statement);
    }
    --depth_;
  }

  void PrintIf(const Statement& statement) {
    Line("if (" + Print(statement.condition) + ") {");
    PrintBlock(statement.blocks[0]);
    if (statement.blocks.size() > 1) {
      Line("} else {");
      PrintBlock(statement.blocks[1]);
    }
    Line("}");
  }

  void PrintLoop(const Statement& loop) {
    const std::string start =
        loop.resumes ? "; " : "uint " + loop.variable + " = " + Print(loop.value) + "; ";
    const std::string step = loop.variable + " = " + Print(loop.step);
    const std::string test = Print(loop.condition);
    const bool tests_first = loop.kind == Kind::kFor;
    Line(tests_first ? loop.text + "for (" + start + test + "; " + step + ") {"
                     : start + loop.text + "do {");
    PrintBlock(loop.blocks[0]);
    Line(tests_first ? "}" : "} while (" + step + ", " + test + ");");
  }

  void PrintSwitch(const Statement& statement) {
    Line("switch (" + Print(statement.condition) + ") {");
    for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
      Line(i + 1 < statement.blocks.size() ? "case " + std::to_string(i) + "u: {" : "default: {");
      PrintBlock(statement.blocks[i]);
      Line("}");
    }
    Line("}");
  }

  void PrintStatement(const Statement& statement) {
    switch (statement.kind) {
      case Kind::kPlain:
      case Kind::kCall:
        return Line(statement.text);
      case Kind::kIf:
        return PrintIf(statement);
      case Kind::kFor:
      case Kind::kDoWhile:
        return PrintLoop(statement);
      case Kind::kSwitch:
        return PrintSwitch(statement);
      case Kind::kSplit:
      case Kind::kTurns:
        Line(statement.text + " {");
        PrintBlock(statement.blocks[0]);
        return Line("} " + statement.closing);
      case Kind::kBreak:
        return Line("break;");
      case Kind::kContinue:
        return Line("continue;");
      case Kind::kReturn:
        return Line("return;");
    }
  }

  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::uint32_t WordsIn(Root root) {
  if (root == Root::kBufferCells || root == Root::kSharedCells) return 4;
  if (root == Root::kNarrow) return 256;
  if (root == Root::kDst) return 1 << 15;
  return root == Root::kSrc ? 2048 : 512;
}

std::uint32_t InitialWord(Root root, std::uint32_t index) {
  if (root == Root::kBufferCells || root == Root::kSharedCells) return index;
  if (root == Root::kDst) return 0;
  const std::uint32_t mixed = (index + 4096 * static_cast<std::uint32_t>(root) + 1) * 0x9E3779B1U;
  return mixed ^ mixed >> 15;
}

Expression Constant(std::uint32_t value) { return {.value = value}; }

Expression Variable(std::string name) {
  return {.kind = Expression::Kind::kVariable, .name = std::move(name)};
}

Expression Apply(Expression left, std::string op, Expression right) {
  return {.kind = Expression::Kind::kOperator,
          .name = std::move(op),
          .operands = {std::move(left), std::move(right)}};
}

Expression Select(Expression condition, Expression yes, Expression no) {
  return {.kind = Expression::Kind::kOperator,
          .name = "?",
          .operands = {std::move(condition), std::move(yes), std::move(no)}};
}

Expression Read(const View& view, Expression index) {
  return {.kind = Expression::Kind::kRead,
          .name = view.name,
          .operands = {std::move(index)},
          .root = view.root};
}

std::string Print(const Expression& expression) {
  const auto operand = [&](std::size_t index) {
    const Expression& inner = expression.operands[index];
    return inner.kind == Expression::Kind::kOperator ? "(" + Print(inner) + ")" : Print(inner);
  };
  switch (expression.kind) {
    case Expression::Kind::kConstant:
      return std::to_string(expression.value) + "u";
    case Expression::Kind::kVariable:
      return expression.name;
    case Expression::Kind::kRead:
      return expression.name + "[" + Print(expression.operands[0]) + "]";
    case Expression::Kind::kOperator:
      break;
  }
  if (expression.name == "?") return operand(0) + " ? " + operand(1) + " : " + operand(2);
  if (expression.name == "min") return "min(" + operand(0) + ", " + operand(1) + ")";
  return operand(0) + " " + expression.name + " " + operand(1);
}

const std::vector<Barrier>& Barriers() {
  static const std::vector<Barrier> barriers = {
      {"barrier();", Level::kWorkgroup, true, false},
      {"SYNC(gl_ScopeWorkgroup, SHARED | BUFFERS);", Level::kWorkgroup, true, true},
      {"SYNC(gl_ScopeWorkgroup, BUFFERS);", Level::kWorkgroup, false, true},
      {"memoryBarrierBuffer(); barrier(); memoryBarrierBuffer();", Level::kWorkgroup, true, true,
       false},
      {"FENCE(RELEASE); MEET(gl_ScopeWorkgroup); FENCE(ACQUIRE);", Level::kWorkgroup, true, true},
      {"ONE_WAY(RELEASE); ONE_WAY(ACQUIRE);", Level::kWorkgroup, true, true},
      {"ONE_WAY(RELEASE);", Level::kWorkgroup},
      {"ONE_WAY(ACQUIRE);", Level::kWorkgroup},
      {"MEET(gl_ScopeWorkgroup);", Level::kWorkgroup},
      {"subgroupBarrier();", Level::kSubgroup, true, true, false},
      {"SYNC(gl_ScopeSubgroup, SHARED);", Level::kSubgroup, true, false},
      {"SYNC(gl_ScopeSubgroup, BUFFERS);", Level::kSubgroup, false, true},
      {"MEET(gl_ScopeSubgroup);", Level::kSubgroup},
      {"memoryBarrierShared();", Level::kInvocation},
      {"subgroupMemoryBarrier();", Level::kInvocation},
  };
  return barriers;
}

std::string Print(const Program& program) { return Printer().Run(program); }

bool Orders(const Barrier& barrier, bool shared_memory, const Program& program) {
  if (shared_memory) return barrier.orders_shared;
  return barrier.orders_buffers && (barrier.publishes || !program.relies_on_publishing);
}

std::vector<std::string> TraitsOf(const Program& program) {
  const Dialect& dialect = program.dialect;
  const std::pair<const char*, bool> all[] = {
      {"SSA", dialect.ssa},
      {"merged blocks", dialect.merged_blocks},
      {"bare jumps", dialect.bare_jumps},
      {"pointer steps", dialect.pointer_steps},
      {"hinted loads", dialect.hinted_loads},
      {"shared SpecId", dialect.shared_spec_id},
      {"GLSL450", dialect.glsl450},
      {"two entry points", dialect.two_entry_points},
      {"physical pointers", program.addresses != Addresses::kNone},
      {"publishing barriers", program.relies_on_publishing},
      {"split barriers", program.has_split_barriers},
      {"tensors", program.has_tensors},
      {"turns by atomics", program.takes_turns},
      {"in place", program.binds_work_twice},
      {"narrow storage", program.has_narrow_buffer}};
  std::vector<std::string> traits = {program.family};
  for (const auto& [name, has] : all) {
    if (has) traits.emplace_back(name);
  }
  return traits;
}

}  // namespace coopt::differential
