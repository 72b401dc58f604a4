#include "tests/differential/generator.hpp"

#include <algorithm>
#include <utility>

#include "tests/differential/idioms.hpp"
#include "tests/differential/kernels.hpp"
#include "tests/differential/model.hpp"
#include "tests/differential/setting.hpp"

namespace coopt::differential {
namespace {

constexpr const char* kSubgroupCopy = "  uint subgroup = gl_SubgroupID;\n";
// With the few that a program has anyway, this many tiles fill any target's registers.
constexpr std::uint32_t kMostHeldTiles = 26;

// Adds a barrier that orders the race, or else drops the statement at fault.
void Mend(const Fault& fault, const Program& program, Random& random) {
  if (fault.race) {
    const auto orders = [&](const Barrier& barrier) {
      return barrier.level <= *fault.race && Orders(barrier, fault.in_shared_memory, program);
    };
    const auto host = std::find_if(fault.path.rbegin(), fault.path.rend(),
                                   [&](const Statement* at) { return MayHoldBarrier(at->level); });
    if (host != fault.path.rend() && std::ranges::none_of((*host)->barriers, orders)) {
      const Level level = random.Percent(25) ? Level::kWorkgroup : *fault.race;
      (*host)->barriers.push_back(PickBarrier(level, fault.in_shared_memory, program, random));
      return;
    }
  }
  fault.path.back()->dropped = true;
}

class Generator {
 public:
  Generator(std::uint32_t seed, std::uint32_t subgroup_size)
      : random_(seed),
        program_(ChooseSetting(random_, subgroup_size)),
        globals_(GlobalScope(program_, random_)),
        blocks_(random_, program_, ChooseViews(program_, random_)) {}

  Program Run() {
    for (std::uint32_t helpers = random_.Pick({0U, 0U, 0U, 1U, 1U, 2U}); helpers > 0; --helpers)
      AddHelper();
    globals_.callable = program_.functions.size();
    if (program_.dialect.two_entry_points) AddOtherEntryPoint();
    AddMain();
    while (const std::optional<Fault> fault = FindFault(program_)) Mend(*fault, program_, random_);
    return std::move(program_);
  }

 private:
  void AddHelper() {
    const std::size_t number = program_.functions.size();
    const std::string parameter = "n" + std::to_string(number);
    Scope scope = globals_;
    scope.level = scope.return_level = random_.Pick({Level::kWorkgroup, Level::kSubgroup});
    scope.depth = 1;
    scope.callable = number;
    scope.scalars.push_back({parameter, scope.level});
    scope.tiles.insert(scope.tiles.end(), {{"x"}, {"x"}, {"y"}});
    Function helper = {"void helper" + std::to_string(number) + "(inout Tile x, Tile y, uint " +
                       parameter + ") {\n" + kSubgroupCopy};
    blocks_.Fill(scope, helper.body);
    blocks_.Finish(std::move(helper), scope.level);
  }

  // It never runs, but shares helpers and variables with main.
  void AddOtherEntryPoint() {
    Scope scope = globals_;
    scope.depth = 1;
    Function other = {std::string("void other() {\n") + kSubgroupCopy +
                      "  Tile x = Tile(one), y = Tile(five);\n"};
    if (!scope.tiles.empty()) other.opening += "  kept = x;\n";
    scope.tiles.insert(scope.tiles.end(), {{"x"}, {"y"}});
    blocks_.Fill(scope, other.body);
    other.body.push_back(blocks_.statements.Output(scope));
    blocks_.Finish(std::move(other), Level::kWorkgroup);
  }

  // Declares main's variables, gives each a value, and returns the names of their tiles.
  std::vector<std::string> DeclareLocals(Scope& scope, std::string& opening) {
    opening += "  uint agreed = 2, mine = 0;\n  Tile t0, t1;\n";
    scope.scalars.push_back({"agreed", Level::kWorkgroup, true});
    scope.scalars.push_back({"mine", Level::kSubgroup, true});
    std::vector<std::string> names = {"t0", "t1"};
    if (!scope.tiles.empty()) names.emplace_back("kept");
    scope.tiles.insert(scope.tiles.end(), {{"t0"}, {"t1"}});
    const std::uint32_t aggregate = random_.Below(5);
    if (aggregate == 0) {
      opening += "  Pair pair;\n";
      scope.tiles.insert(scope.tiles.end(), {{"pair.head"}, {"pair.rest", Constant(2)}});
      names.insert(names.end(), {"pair.head", "pair.rest[0]", "pair.rest[1]"});
    } else if (aggregate <= 2) {
      const Expression length = aggregate == 1 ? Constant(3) : Variable("columns");
      opening += "  Tile row[" + Print(length) + "];\n  [[unroll]] for (uint r = 0; r < " +
                 Print(length) + "; r++) row[r] = Tile(r + 7u);\n";
      scope.tiles.insert(scope.tiles.end(), 2, {"row", length});
      names.insert(names.end(), {"row[0]", "row[1]", "row[" + Print(length) + " - 1u]"});
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].starts_with("row")) continue;
      opening += "  " + (random_.Percent(i == 0 ? 80 : 20)
                             ? "coopMatLoad(" + names[i] + ", src, " + std::to_string(64 * i) +
                                   " + gl_SubgroupID * 512, 8, ROWS);\n"
                             : names[i] + " = Tile(" + std::to_string(i + 1) + "u);\n");
    }
    return names;
  }

  // Tiles that only take up registers, from main's start to its end. Returns their sum.
  std::string HoldTiles(std::string& opening) {
    std::string sum;
    for (std::uint32_t count = 1 + random_.Below(kMostHeldTiles); count > 0; --count) {
      const std::string name = "held" + std::to_string(count);
      opening += "  Tile " + name + " = Tile(five + " + std::to_string(count) + "u);\n";
      sum += " + " + name;
    }
    return sum;
  }

  void AddFamily(const Scope& scope, Block& body) {
    const auto add = [&](std::uint32_t count) {
      for (; count > 0; --count) {
        if (random_.Percent(40)) {
          AddAnyIdiom(blocks_, scope, body);
        } else {
          blocks_.Add(scope, body);
        }
      }
    };
    if (random_.Percent(70)) {
      program_.family = "free form";
      add(2 + random_.Below(5));
      return;
    }
    const auto [family, add_kernel] =
        random_.Pick<std::pair<const char*, decltype(&AddStagedGemm)>>(
            {{"staged GEMM", AddStagedGemm},
             {"double buffering", AddDoubleBufferedGemm},
             {"online softmax", AddOnlineSoftmax}});
    program_.family = family;
    add(random_.Percent(20) ? 1 : 0);
    add_kernel(blocks_, scope, body);
    add(random_.Percent(30) ? 1 : 0);
  }

  void AddMain() {
    Scope scope = globals_;
    scope.in_main = true;
    Function main = {
        std::string("void main() {\n") + (program_.dialect.two_entry_points ? "  other();\n" : "") +
        kSubgroupCopy + "  EACH_WORD { stage[s] = src[s + 1024];" +
        std::string(program_.has_shared_blocks ? "" : " other_stage[s] = src[s + 1536];") +
        " }\n  if (gl_LocalInvocationIndex < 4) shared_cells[gl_LocalInvocationIndex] = "
        "gl_LocalInvocationIndex;\n  barrier();\n"};
    const std::vector<std::string> tiles = DeclareLocals(scope, main.opening);
    const std::string held = random_.Percent(35) ? HoldTiles(main.opening) : "";
    AddFamily(scope, main.body);

    const bool subgroups_part = random_.Percent(15);
    if (subgroups_part) {
      scope.level = scope.return_level = Level::kSubgroup;
      blocks_.Fill(scope, main.body);
      blocks_.AddJump(scope, main.body);
    }
    // One output for all tiles keeps the shader quick to compile.
    std::string sum = tiles[0];
    for (std::size_t i = 1; i < tiles.size(); ++i) {
      sum += " + " + tiles[i] + " * " + std::to_string(2 * i + 1) + "u";
    }
    main.body.push_back(blocks_.statements.Output(scope, sum + held));
    main.body.push_back(blocks_.statements.Plain(scope, "dst[gl_LocalInvocationIndex] = sink;"));
    if (!subgroups_part && random_.Percent(60)) {
      main.body.push_back(blocks_.statements.Plain(
          scope, "barrier(); EACH_WORD dst[512 + s] = stage[s] + 3u * other_stage[s];"));
    }
    blocks_.Finish(std::move(main), Level::kWorkgroup);
  }

  Random random_;
  Program program_;
  Scope globals_;
  Blocks blocks_;
};

}  // namespace

Program Generate(std::uint32_t seed, std::uint32_t subgroup_size) {
  return Generator(seed, subgroup_size).Run();
}

}  // namespace coopt::differential
