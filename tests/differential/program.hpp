// A random shader, as a tree that can be printed as GLSL, simulated and shrunk. It runs as one
// workgroup of two subgroups. Tiles hold unsigned integers, so that no driver's rounding or
// reassociation can change a result.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace coopt::differential {

constexpr std::uint32_t kLavapipeSubgroupSize = 8;
constexpr std::uint32_t kSubgroups = 2;

// The widest group of invocations that agree on a value, or that reach a statement together.
enum class Level { kWorkgroup, kSubgroup, kInvocation };

// An allocation. Several names may view one.
enum class Root {
  kSrc,  // The buffers are in the order of their bindings.
  kDst,
  kWork,
  kSpare,
  kBufferCells,
  kNarrow,
  kStage,
  kOtherStage,
  kSharedCells,
};

constexpr bool IsShared(Root root) { return root >= Root::kStage; }
std::uint32_t WordsIn(Root root);

// What a word holds when the generated statements begin. Cells hold numbers below 4.
std::uint32_t InitialWord(Root root, std::uint32_t index);

struct View {
  std::string name;
  Root root;
  std::uint32_t element_words = 1;
};

// An unsigned or Boolean expression.
struct Expression {
  enum class Kind { kConstant, kVariable, kOperator, kRead };

  Kind kind = Kind::kConstant;
  std::uint32_t value = 0;
  std::string name;  // Of the variable, the operator (or "min"), or the array that is read.
  std::vector<Expression> operands;
  Root root = Root::kSrc;
};

Expression Constant(std::uint32_t value);
Expression Variable(std::string name);
Expression Apply(Expression left, std::string op, Expression right);
Expression Select(Expression condition, Expression yes, Expression no);
Expression Read(const View& view, Expression index);
std::string Print(const Expression& expression);

struct Access {
  enum class Mode { kRead, kWrite, kAtomicAdd };

  Mode mode = Mode::kRead;
  View view;
  Expression index;
  std::uint32_t line_words = 1;
  std::optional<Expression> stride;  // Only a matrix access, of 8 lines, has one.
  std::optional<Expression> value;   // What a scalar write stores, if the simulation can tell.
};

struct Barrier {
  std::string text;
  Level level;  // kInvocation for one that holds nobody back.
  bool orders_shared = false;
  bool orders_buffers = false;
  bool publishes = true;  // It has MakeAvailable and MakeVisible, in a program that uses those.
};

const std::vector<Barrier>& Barriers();

// Lavapipe abandons a subgroup that meets more control barriers than its neighbor, even those of
// subgroup scope. So no control barrier stands where subgroups may part.
constexpr bool MayHoldBarrier(Level level) { return level == Level::kWorkgroup; }

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind {
    kPlain,
    kIf,
    kFor,
    kDoWhile,
    kSwitch,
    kBreak,
    kContinue,
    kReturn,
    kCall,
    kSplit,  // A block between a barrier's release and its acquire.
    kTurns,  // A block that the subgroups run one after the other, in the order of `value`.
  };

  Kind kind = Kind::kPlain;
  Level level = Level::kWorkgroup;
  std::vector<Barrier> barriers;  // These run first.
  bool dropped = false;

  // The code of a plain statement or call, a loop's attribute, or what opens a split or turns.
  std::string text;
  std::string closing;
  // A plain statement's effects on what the simulation tracks.
  std::vector<Expression> reads;
  std::vector<Access> accesses;
  // `variable = value` is the last effect of a plain statement, the first of a loop, and a call's
  // passing of its argument.
  std::string variable;
  Expression value;
  bool resumes = false;  // A `for` whose counter goes on from where it stands.

  Expression condition;       // Or a switch's selector.
  Expression step;            // A loop counter's next value.
  std::vector<Block> blocks;  // Then and else; a loop's body; cases 0, 1, ... and default.
  std::size_t callee = 0;
};

struct Function {
  std::string opening;  // The signature and the declarations.
  Block body;
};

// What is done to glslang's module, for shapes that only other front ends give.
struct Dialect {
  bool ssa = false;               // Phis in place of variables.
  bool merged_blocks = false;     // Loop headers that test, and loops of one block.
  bool bare_jumps = false;        // Conditional `break` and `continue` with no selection merge.
  bool pointer_steps = false;     // OpPtrAccessChain, from pointers of differing ArrayStride.
  bool hinted_loads = false;      // Aligned or Nontemporal on some loads of built-ins.
  bool shared_spec_id = false;    // `first` and `second` have one SpecId.
  bool glsl450 = false;           // That memory model.
  bool two_entry_points = false;  // `other` is one, and main does not call it.
};

enum class Addresses {
  kNone,
  kOfWork,  // `far` is a physical pointer to it.
  kOfAll,   // And src, dst and work are reached only by such.
};

struct Program {
  std::string family;
  std::string declarations;
  std::vector<Function> functions;  // The last is main.
  // Push constants, specialization constants and scalar variables, as main begins.
  std::map<std::string, std::uint32_t> scalars;
  std::map<std::uint32_t, std::uint32_t> specializations;
  // Much real code omits the barrier between two matrix accesses of one subgroup. A program that
  // does so is racy by the letter, but its meaning is evident and the optimizer must keep it.
  bool omits_subgroup_barriers = false;
  // The accesses to work, spare and the cells have no flags, and still count as coherent.
  bool omits_coherence = false;
  bool relies_on_publishing = false;  // They are NonPrivatePointer alone.
  bool binds_work_twice = false;      // As `spare` too.
  Addresses addresses = Addresses::kNone;
  bool has_shared_blocks = false;
  bool has_narrow_buffer = false;
  bool has_split_barriers = false;
  bool has_tensors = false;  // Some tiles go through NVIDIA's layouts, views and callbacks.
  bool takes_turns = false;  // Its invocations wait for each other by atomics.
  Dialect dialect;
  std::uint32_t subgroup_size = kLavapipeSubgroupSize;  // Up to 64.
  std::array<std::uint32_t, 3> groups = {1, 1, 1};      // Only staging kernels have more.

  std::uint32_t invocations() const { return kSubgroups * subgroup_size; }
  // That one invocation holds of a tile.
  std::uint32_t elements() const { return 8 * 8 / subgroup_size; }
};

// The push constants of tests/cases/common.glsl: three, zero, one and five.
constexpr std::array<std::uint32_t, 4> kPushConstants = {3, 0, 1, 5};

bool Orders(const Barrier& barrier, bool shared_memory, const Program& program);

std::string Print(const Program& program);
// The names of its family and of what else is special about it.
std::vector<std::string> TraitsOf(const Program& program);

}  // namespace coopt::differential
