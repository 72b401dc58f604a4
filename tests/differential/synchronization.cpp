#include "tests/differential/synchronization.hpp"

#include <utility>

namespace coopt::differential {
namespace {

using Kind = Statement::Kind;

// The code around a section that is run in turns. The last two cells hold whose turn it is, and a
// plain counter.
struct Turnstile {
  Turnstile(Random& random, const Expression& turn) {
    const std::string cells = random.Pick({"shared_cells", "buffer_cells"});
    const std::string flag = cells + "[2], ";
    const std::string all = "gl_ScopeWorkgroup, SHARED | BUFFERS, ";
    const std::string relaxed = "gl_ScopeWorkgroup, 0, 0";
    const std::string next = "(" + Print(turn) + ") + 1u, ";
    counter = cells + "[3]";
    enter = "if (gl_LocalInvocationIndex == 0u) " + cells + "[2] = " + counter + " = 0u; " + kMeet;
    const bool fences_after = random.Percent(30);
    enter += " while (atomicLoad(" + flag + (fences_after ? relaxed : all + "ACQUIRE") + ") != (" +
             Print(turn) + ")) {}" + (fences_after ? " FENCE(ACQUIRE);" : "");
    leave = random.Percent(30) ? "{ FENCE(RELEASE); atomicStore(" + flag + next + relaxed + "); }"
                               : "atomicStore(" + flag + next + all + "RELEASE);";
  }

  static constexpr const char* kMeet = "SYNC(gl_ScopeWorkgroup, SHARED | BUFFERS);";
  std::string counter;
  std::string enter;
  std::string leave;
};

class Handovers {
 public:
  Handovers(Blocks& blocks, const Scope& scope, Block& block)
      : blocks_(blocks),
        random_(blocks.random),
        statements_(blocks.statements),
        scope_(scope),
        inner_(Nested(scope, Level::kSubgroup)),
        block_(block) {}

  // Each subgroup has a slot, and reads it again after its neighbor has written or read it.
  void AddExchange() {
    Place own = blocks_.operands.NewPlace(scope_, true);
    if (random_.Percent(50)) {
      // One id in two terms. Far apart, no multiple of one term makes up for the other.
      const bool is_far = random_.Percent(50);
      const std::uint32_t pitch = is_far ? 1216 : 192;
      const std::uint32_t part = random_.Pick({64U, pitch - 64});
      own = {is_far ? View{"dst", Root::kDst} : own.view,
             is_far ? WordsIn(Root::kDst) - 4096 : 0,
             {{Variable("gl_SubgroupID"), part}, {Variable("subgroup"), pitch - part}}};
    }
    const Place other =
        random_.Percent(70) ? own.OfNextSubgroup() : blocks_.operands.Near(own, scope_);
    block_.push_back(Touch(scope_, own, 80));
    block_.push_back(statements_.BarrierFor(scope_, own.view, Level::kWorkgroup));
    block_.push_back(Touch(scope_, other, 85));
    block_.push_back(statements_.BarrierFor(scope_, own.view, Level::kWorkgroup));
    block_.push_back(Touch(scope_, own, 20));
  }

  // One subgroup refills a tile that the other has read, and reads again.
  void AddProducerAndConsumer() {
    const Place place = {random_.Pick<View>({{"stage", Root::kStage}, {"work", Root::kWork}})};
    const Expression consumes = Apply(Variable("gl_SubgroupID"), "==", Constant(random_.Below(2)));
    Block produce = {statements_.Store(inner_, place)};
    if (random_.Percent(50)) produce.push_back(statements_.Accumulate(inner_, place));
    block_.push_back(statements_.Accumulate(scope_, place));
    block_.push_back(statements_.BarrierFor(scope_, place.view, Level::kWorkgroup));
    block_.push_back({.kind = Kind::kIf,
                      .condition = consumes,
                      .blocks = {{statements_.Arithmetic(inner_)}, std::move(produce)}});
    block_.push_back(statements_.BarrierFor(scope_, place.view, Level::kWorkgroup));
    if (random_.Percent(50)) return block_.push_back(statements_.Accumulate(scope_, place));
    block_.push_back({.kind = Kind::kIf,
                      .condition = consumes,
                      .blocks = {{statements_.Accumulate(inner_, place)}}});
  }

  void AddSplit() {
    const Place place = blocks_.operands.AnyPlace(scope_, true);
    const bool is_one_barrier = random_.Percent(50);
    if (is_one_barrier && !std::exchange(blocks_.program.has_split_barriers, true)) {
      blocks_.program.declarations += "#include \"differential/split_barriers.glsl\"\n";
    }
    Statement split = {.kind = Kind::kSplit,
                       .text = is_one_barrier ? "ARRIVE();" : "ONE_WAY(RELEASE);",
                       .closing = is_one_barrier ? "WAIT();" : "ONE_WAY(ACQUIRE);",
                       .blocks = {{}}};
    block_.push_back(Touch(scope_, place, 50));
    blocks_.AddObstacle(inner_, place, split.blocks[0]);
    block_.push_back(std::move(split));
    block_.push_back(Touch(scope_, Perhaps(place, place.OfNextSubgroup()), 40));
    if (random_.Percent(50)) block_.push_back(Touch(scope_, place, 30));
  }

  // The second subgroup reads what the first wrote further down in the code.
  void AddTurns() {
    const Place place = blocks_.operands.AnyPlace(scope_, true);
    const Expression turn = Either(Variable("gl_SubgroupID"), 1);
    const Turnstile turnstile(random_, turn);
    const std::string sync = " SYNC(gl_ScopeSubgroup, SHARED | BUFFERS);";
    Statement turns = {.kind = Kind::kTurns,
                       .text = turnstile.enter + sync,
                       .closing = sync + " if (gl_SubgroupInvocationID == 0u) " + turnstile.leave +
                                  " " + Turnstile::kMeet,
                       .value = turn};
    Block& body = turns.blocks.emplace_back();
    body.push_back(statements_.Accumulate(inner_, place));
    // No driver runs this program, so the barrier may stand where subgroups have parted.
    body.push_back(statements_.BarrierFor(scope_, place.view, Level::kSubgroup));
    body.push_back(statements_.Store(inner_, Perhaps(place, place.OfNextSubgroup())));
    if (random_.Percent(30)) blocks_.AddObstacle(inner_, place, body);
    if (random_.Percent(70)) block_.push_back(Touch(scope_, place, 40));
    block_.push_back(std::move(turns));
    if (random_.Percent(50)) block_.push_back(Touch(scope_, place, 40));
    blocks_.program.takes_turns = true;
  }

  // Each invocation reads another number from one address, and what follows depends on it.
  void AddTickets() {
    const Expression turn =
        Either(Variable("gl_LocalInvocationIndex"), blocks_.program.invocations() - 1);
    const Turnstile turnstile(random_, turn);
    const std::string ticket = blocks_.NewScalar();
    Statement draw = statements_.Assign(scope_, ticket, turn);
    draw.text = turnstile.enter + " " + ticket + " = " + turnstile.counter + "; " +
                turnstile.counter + " = " + ticket + " + 1u; " + turnstile.leave + " " +
                Turnstile::kMeet;
    block_.push_back(std::move(draw));

    Scope apart = Nested(scope_, Level::kInvocation);
    apart.scalars.push_back({ticket, Level::kInvocation});
    Statement branch = {.kind = Kind::kIf, .blocks = {{statements_.ElementAccess(apart)}}};
    const char* test = random_.Pick({"<", ">", "==", "&"});
    branch.condition = Apply(Variable(ticket), test,
                             Constant(1 + random_.Below(blocks_.program.invocations() - 1)));
    if (*test == '&') branch.condition = Apply(branch.condition, "!=", Constant(0));
    if (random_.Percent(30)) blocks_.Add(apart, branch.blocks[0]);
    block_.push_back(std::move(branch));
    blocks_.program.takes_turns = true;
  }

 private:
  Statement Touch(const Scope& scope, const Place& place, std::uint32_t chance_of_store) {
    return random_.Percent(chance_of_store) ? statements_.Store(scope, place)
                                            : statements_.Accumulate(scope, place);
  }

  Place Perhaps(const Place& place, const Place& other) {
    return random_.Percent(50) ? place : other;
  }

  // The id, counted upwards or downwards.
  Expression Either(const Expression& id, std::uint32_t last) {
    return random_.Percent(50) ? id : Apply(Constant(last), "-", id);
  }

  Blocks& blocks_;
  Random& random_;
  Statements& statements_;
  const Scope& scope_;
  const Scope inner_;  // No jump or control barrier is allowed in it.
  Block& block_;
};

}  // namespace

void AddSynchronization(Blocks& blocks, const Scope& scope, Block& block) {
  Handovers handovers(blocks, scope, block);
  const std::uint32_t roll = blocks.random.Below(100);
  if (roll < 12) {
    handovers.AddTickets();
  } else if (roll < 24) {
    handovers.AddTurns();
  } else if (roll < 44) {
    handovers.AddSplit();
  } else if (roll < 50 && !blocks.program.has_shared_blocks) {
    block.push_back(blocks.statements.RoundTrip(scope));
  } else if (roll < 62) {
    handovers.AddProducerAndConsumer();
  } else {
    handovers.AddExchange();
  }
}

}  // namespace coopt::differential
