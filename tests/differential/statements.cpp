#include "tests/differential/statements.hpp"

#include <utility>

namespace coopt::differential {
namespace {

using Mode = Access::Mode;

constexpr std::uint32_t kTileLineWords = 8;
constexpr std::uint32_t kByteLineWords = 2;
// dst has a slot of two tiles for each output. Those in loops take theirs from a counter.
constexpr std::uint32_t kSlotWords = 128;
constexpr std::uint32_t kFirstFixedSlot = 16;
constexpr std::uint32_t kFirstCountedSlot = 96;

std::string ForFirstElements(const Program& program) {
  return "[[unroll]] for (int e = 0; e < " + std::to_string(std::min(3U, program.elements())) +
         "; e++) ";
}

std::string TensorAccess(const Place& place, const Access& access, bool clips) {
  const std::string view = place.column_major ? "VIEW_OF_COLUMNS" : "VIEW_OF_ROWS";
  return place.view.name + ", " + Print(access.index) + ", TENSOR(" + Print(place.stride) + "), " +
         (clips ? "CLIPPED(" + view + ")" : view);
}

}  // namespace

Barrier PickBarrier(Level level, bool shared_memory, const Program& program, Random& random) {
  std::vector<Barrier> choices = Barriers();
  std::erase_if(choices, [&](const Barrier& barrier) {
    return barrier.level != level || !Orders(barrier, shared_memory, program);
  });
  // Half of the time the plainest, since fences stop most rewrites.
  if (shared_memory && random.Percent(50)) return choices[0];
  return random.Pick(choices);
}

Statement Statements::Plain(const Scope& scope, std::string text) const {
  return {.level = scope.level, .text = std::move(text)};
}

std::string Statements::MatrixAccess(const Place& place, Mode mode, std::uint32_t line_words,
                                     Statement& user) {
  const Expression index = operands_.Index(place);
  const std::uint32_t unit = place.view.element_words;
  const Expression stride = unit == 1 ? place.stride : Apply(place.stride, "/", Constant(unit));
  user.accesses.push_back({mode, place.view, index, line_words, stride});
  return place.view.name + ", " + Print(index) + ", " + Print(stride) +
         (place.column_major ? ", COLUMNS" : ", ROWS");
}

Statement Statements::OnlyFor(const Scope& scope, const char* id, std::uint32_t count,
                              Statement inner) {
  inner.level = count == program_.invocations() ? Level::kInvocation : Level::kSubgroup;
  return {.kind = Statement::Kind::kIf,
          .level = scope.level,
          .condition = Apply(Variable(id), "==", Constant(random_.Below(count))),
          .blocks = {{std::move(inner)}}};
}

Statement Statements::Load(const Scope& scope, const Place& place, const std::string& tile) {
  Statement load = Plain(scope, {});
  const std::string target = tile.empty() ? operands_.Tile(scope, load) : tile;
  const std::string from = MatrixAccess(place, Mode::kRead, kTileLineWords, load);
  load.text = "coopMatLoad(" + target + ", " + from + ");";
  if (!program_.has_tensors || random_.Percent(25)) return load;
  // A tile that is named here may hold nothing yet.
  const bool clips = tile.empty() && random_.Percent(20);
  const bool decodes = place.view.root == Root::kSrc && random_.Percent(50);
  load.text = "coopMatLoadTensorNV(" + target + ", " +
              TensorAccess(place, load.accesses.back(), clips) + (decodes ? ", decode);" : ");");
  if (random_.Percent(20))
    load.text += " coopMatPerElementNV(" + target + ", " + target + ", by_place, five);";
  if (random_.Percent(10))
    load.text +=
        " coopMatReduceNV(" + target + ", " + target + ", gl_CooperativeMatrixReduceRowNV, add);";
  return load;
}

Statement Statements::LoadOperand(const Scope& scope, const Place& place,
                                  const std::string& operand) {
  Statement load = Plain(scope, {});
  const std::string from = MatrixAccess(place, Mode::kRead, kByteLineWords, load);
  load.text = "coopMatLoad(" + operand + ", " + from + ");";
  return load;
}

Statement Statements::Store(const Scope& scope, const Place& place, const std::string& tile) {
  Statement store = Plain(scope, {});
  const std::string source = tile.empty() ? operands_.Tile(scope, store) : tile;
  const std::string to = MatrixAccess(place, Mode::kWrite, kTileLineWords, store);
  store.text = "coopMatStore(" + source + ", " + to + ");";
  if (program_.has_tensors && random_.Percent(50))
    store.text = "coopMatStoreTensorNV(" + source + ", " +
                 TensorAccess(place, store.accesses.back(), false) + ");";
  if (place.DiffersBySubgroup() && random_.Percent(90)) return store;
  return OnlyFor(scope, "gl_SubgroupID", 2, store);
}

Statement Statements::Output(const Scope& scope, const std::string& tile) {
  Statement output = Plain(scope, {});
  const std::string source = tile.empty() ? operands_.Tile(scope, output) : tile;
  Place slot = {.view = {"dst", Root::kDst}, .terms = {{Variable("gl_SubgroupID"), 64}}};
  std::string count;
  if (scope.in_main && scope.counters.empty()) {
    slot.offset = (kFirstFixedSlot + fixed_outputs_++) * kSlotWords;
  } else {
    slot.offset = kFirstCountedSlot * kSlotWords;
    slot.terms.emplace_back(Variable("outputs"), kSlotWords);
    output.variable = "outputs";
    output.value = Apply(Variable("outputs"), "+", Constant(1));
    count = " outputs++;";
  }
  const std::string to = MatrixAccess(slot, Mode::kWrite, kTileLineWords, output);
  output.text = "coopMatStore(" + source + ", " + to + ");" + count;
  return output;
}

Statement Statements::Accumulate(const Scope& scope, const Place& place) {
  Statement update = Plain(scope, {});
  const std::string sum = operands_.Tile(scope, update);
  const std::string from = MatrixAccess(place, Mode::kRead, kTileLineWords, update);
  const bool is_signed = random_.Percent(10);
  const std::string mix = random_.Pick({" + ", " + ", " * 3u - "});
  update.text = std::string(is_signed ? "{ SignedTile" : "{ Tile") + " t; coopMatLoad(t, " + from +
                "); " + sum + " = " + sum + mix + (is_signed ? "Tile(t); }" : "t; }");
  return update;
}

Statement Statements::MultiplyAdd(const Scope& scope, const Place& a, const Place& b) {
  Statement update = Plain(scope, {});
  const std::string sum = operands_.Tile(scope, update);
  const std::string from_a = MatrixAccess(a, Mode::kRead, kByteLineWords, update);
  const std::string from_b = MatrixAccess(b, Mode::kRead, kByteLineWords, update);
  update.text = "{ BytesA a; BytesB b; coopMatLoad(a, " + from_a + "); coopMatLoad(b, " + from_b +
                "); " + sum + " = coopMatMulAdd(a, b, " + sum + "); }";
  return update;
}

Statement Statements::Arithmetic(const Scope& scope) {
  Statement statement = Plain(scope, {});
  const std::string a = operands_.Tile(scope, statement);
  const std::string b = operands_.Tile(scope, statement);
  const std::string c = operands_.Tile(scope, statement);
  const Expression number = operands_.Small(scope, Level::kSubgroup);
  statement.reads.push_back(number);
  const std::string n = "(" + Print(number) + ")";
  std::vector<std::string> choices = {
      a + " = " + b + ";",
      a + " = " + a + " + " + b + ";",
      a + " = " + b + " - " + c + " * 5u;",
      a + " = " + a + " * " + b + " + " + c + ";",
      a + " = " + a + " * (2u * " + n + " + 1u);",
      a + " = " + a + " + Tile(" + n + ");",
      a + " = (" + a + " + " + b + ") * 3u + (" + a + " + " + b + ");",
      "{ Tile t = " + a + "; " + a + " = " + b + "; " + b + " = t; }",
      "{ Tile t; if (" + n + " > 1u) t = " + b + "; sink++; if (" + n + " > 1u) " + a + " = t; }",
      "{ Tile u[2], v[2]; u[0] = " + b + "; u[1] = " + c + "; v = u; " + a + " = v[" + n +
          " & 1u]; }",
      "{ Pair p; p.head = " + b + "; p.weight = " + n + "; p.rest[1] = " + c + "; Pair q = p; " +
          "q.rest[0] = q.head + p.rest[1]; " + a + " = q.rest[0] * (2u * q.weight + 1u); }",
      "{ Pair p; p.rest[0] = " + b + "; p = Pair(" + c + ", 3u, p.rest); " + a +
          " = p.head * p.weight + p.rest[0]; }",
      a + " = combine(" + b + ", " + c + ");",
  };
  if (random_.Percent(5)) choices = {a + " = Tile(" + n + ");"};
  statement.text = random_.Pick(choices);
  return statement;
}

Statement Statements::ElementAccess(const Scope& scope) {
  Statement statement = Plain(scope, {});
  const std::string a = operands_.Element(scope, statement);
  const std::string b = operands_.Element(scope, statement);
  const std::string tile = operands_.Tile(scope, statement);
  statement.text = random_.Pick<std::string>({
      a + " += gl_LocalInvocationIndex + 1u;",
      a + " = " + b + " * 7u;",
      a + " ^= sink;",
      "sink = sink * 3u + " + a + ";",
      "for (int e = 0; e < " + tile + ".length(); e++) " + tile + "[e] += uint(e);",
      ForFirstElements(program_) + tile + "[e] *= 3u;",
  });
  return statement;
}

Statement Statements::GuardedIndex(const Scope& scope) {
  Statement statement = Plain(scope, {});
  const std::string guard = random_.Pick({"e >= int(one)", "e * int(three) > 0", "e > 0"});
  const TileVariable array = random_.Pick(scope.tiles);
  if (array.length) {
    statement.text = "for (int e = 0; e < int(" + Print(*array.length) + "); e++) if (" + guard +
                     ") " + array.name + "[e] = " + array.name + "[e] + " + array.name + "[e - 1];";
    return statement;
  }
  const std::string& tile = array.name;
  // In SSA form, a constant would stand in the access chain from the start.
  const std::string none = program_.dialect.ssa ? "{ int e = 1; e -= 2;" : "{ int e = -1;";
  statement.text = random_.Pick<std::string>(
      {none + " if (zero != 0u) " + tile + "[e] = 0u; }",
       none + " if (zero != 0u) sink += " + tile + "[e]; }",
       ForFirstElements(program_) + "if (" + guard + ") " + tile + "[e] += " + tile + "[e - 1];"});
  return statement;
}

Statement Statements::RoundTrip(const Scope& scope) {
  Statement statement = Plain(scope, {});
  const std::string from = operands_.Tile(scope, statement);
  const std::string to = operands_.Tile(scope, statement);
  const std::string sync = random_.Pick({" SYNC(gl_ScopeSubgroup, SHARED);", " barrier();"});
  const std::string layout = random_.Percent(85) ? "ROWS" : "COLUMNS";
  statement.text = "coopMatStore(" + from + ", scratch, gl_SubgroupID * 64u, 8, ROWS);" + sync +
                   " coopMatLoad(" + to + ", scratch, gl_SubgroupID * 64u, 8, " + layout + ");" +
                   sync;
  return statement;
}

Expression Statements::WordNear(const Place& place) {
  const std::uint32_t words = random_.Pick({0U, 7U, 8U, 35U, 56U, 63U, 64U, 91U, 119U, 120U});
  return Apply(operands_.Index(place), "+", Constant(words / place.view.element_words));
}

Statement Statements::ScalarWrite(const Scope& scope, const Place& place) {
  Statement write = Plain(scope, {});
  Expression index = WordNear(place);
  const bool by_everyone = random_.Percent(40);
  if (by_everyone) {
    const char* id =
        place.DiffersBySubgroup() ? "gl_SubgroupInvocationID" : "gl_LocalInvocationIndex";
    index = Apply(index, "+", Variable(id));
  }
  const std::uint32_t unit = place.view.element_words;
  const std::string target = place.view.name + "[" + Print(index) + "]";
  const std::string value = "sink + " + std::to_string(1 + random_.Below(99)) + "u";
  if (random_.Percent(30)) {
    const char* order = random_.Pick({"0, 0", "SHARED | BUFFERS, BOTH_WAYS"});
    write.accesses.push_back({Mode::kAtomicAdd, place.view, index});
    write.text = "atomicAdd(" + target + (unit == 1 ? ", " : ".x, ") + value +
                 ", gl_ScopeWorkgroup, " + order + ");";
    return write;
  }
  write.accesses.push_back({Mode::kWrite, place.view, index, unit});
  write.text = target + " = " + (unit == 1 ? value : "uvec4(" + value + ")") + ";";
  return by_everyone ? write
                     : OnlyFor(scope, "gl_LocalInvocationIndex", program_.invocations(), write);
}

Statement Statements::ScalarRead(const Scope& scope, const Place& place) {
  Statement read = Plain(scope, {});
  const Expression index = Apply(WordNear(place), "+", operands_.Small(scope, Level::kInvocation));
  read.accesses.push_back({Mode::kRead, place.view, index});
  read.text = "sink = sink * 3u + " + place.view.name + "[" + Print(index) + "]" +
              (place.view.element_words == 1 ? ";" : ".x;");
  return read;
}

Statement Statements::CellWrite(const Scope& scope) {
  const View cells = random_.Pick<View>(
      {{"shared_cells", Root::kSharedCells}, {"buffer_cells", Root::kBufferCells}});
  const Expression index = Constant(random_.Below(2));
  const Expression value =
      Apply(Apply(Read(cells, index), "+", Constant(1 + random_.Below(3))), "&", Constant(3));
  Statement write = Plain(scope, Print(Read(cells, index)) + " = " + Print(value) + ";");
  write.accesses.push_back({.mode = Mode::kWrite, .view = cells, .index = index, .value = value});
  return OnlyFor(scope, "gl_LocalInvocationIndex", program_.invocations(), write);
}

Statement Statements::ExactFloats(const Scope& scope) {
  const std::string varying = "float(" + random_.Pick(scope.counters) + " & 15u)";
  const std::string power_of_two = random_.Pick({"float(one) + 1.0", "float(three) + float(five)"});
  return Plain(scope, random_.Percent(50)
                          ? "sink += uint(" + varying + " * 8.0 / (" + power_of_two + "));"
                          : "sink += uint((" + varying + " - float(three)) * 4.0 + 12.0);");
}

Statement Statements::Narrowing(const Scope& scope) {
  const std::string counter = random_.Pick(scope.counters);
  const std::string value = counter + random_.Pick({"", " * 100u", " * 40000u", " - 2u"});
  // Each invocation has its own word of both arrays.
  const std::string half = "halves[2u * gl_LocalInvocationIndex + (" + counter + " & 1u)]";
  const std::string byte = "bytes[4u * gl_LocalInvocationIndex + (" + counter + " & 3u)]";
  const std::string signed_type = random_.Pick({"int8_t", "int16_t"});
  return Plain(scope, random_.Pick<std::string>({
                          half + " = uint16_t(" + value + ");",
                          half + " = uint16_t(" + value + "); sink += uint(" + byte + ");",
                          byte + " = uint8_t(" + value + ");",
                          byte + " = uint8_t(" + value + "); sink += uint(" + half + ");",
                          "sink += uint(int(" + signed_type + "(int(" + value + "))));",
                      }));
}

Statement Statements::Assign(const Scope& scope, const std::string& variable,
                             const Expression& value) const {
  Statement assignment = Plain(scope, variable + " = " + Print(value) + ";");
  assignment.variable = variable;
  assignment.value = value;
  return assignment;
}

Statement Statements::Assignment(const Scope& scope) {
  std::vector<Scalar> targets;
  for (const Scalar& scalar : scope.scalars) {
    if (scalar.assignable && scalar.level >= scope.level) targets.push_back(scalar);
  }
  const Scalar target = random_.Pick(targets);
  Expression value = operands_.Small(scope, target.level);
  if (random_.Percent(50)) value = Apply(value, "+", Variable(target.name));
  return Assign(scope, target.name, Apply(value, "&", Constant(3)));
}

Statement Statements::AnyBarrier(const Scope& scope) {
  std::vector<Barrier> allowed = Barriers();
  std::erase_if(allowed, [&](const Barrier& barrier) {
    return barrier.level != Level::kInvocation && !MayHoldBarrier(scope.level);
  });
  return {.level = scope.level, .barriers = {random_.Pick(allowed)}};
}

Statement Statements::BarrierFor(const Scope& scope, const View& view, Level level) {
  if (!MayHoldBarrier(scope.level)) return Plain(scope, {});
  return {.level = scope.level,
          .barriers = {PickBarrier(level, IsShared(view.root), program_, random_)}};
}

}  // namespace coopt::differential
