// How often each source line ran.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "src/ir/source_line.hpp"
#include "src/simulator/profile/profilers.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

class Lines : public Observer {
 public:
  explicit Lines(Machine& machine) : code_(machine.code), runs_(code_.steps.size()) {}

  // A closing brace has a plain branch, and a declaration has no code of its own.
  bool Watches(const Step& step) const override {
    return step.index >= code_.first_in_functions && step.source->line != nullptr &&
           step.kind != Step::kPhi && !step.Is(Op::OpBranch) && !step.Is(Op::OpUnreachable) &&
           !step.Is(Op::OpVariable) && !step.Is(Op::OpFunctionParameter);
  }

  void OnStep(const Turn& turn) override { ++runs_[turn.step.index]; }

  void Finish(Outcome& outcome) override {
    std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> lines;
    for (const Step& step : code_.steps) {
      if (!Watches(step)) continue;
      auto [file, line] = ir::SourceLineOf(code_.module(), *step.source);
      std::uint64_t& runs = lines[{std::move(file), line}];
      runs = std::max(runs, runs_[step.index]);
    }
    for (const auto& [place, runs] : lines) {
      if (place.second != 0) outcome.profile.lines.push_back({place.first, place.second, runs});
    }
  }

 private:
  const Code& code_;
  std::vector<std::uint64_t> runs_;  // By step.
};

}  // namespace

std::unique_ptr<Observer> ProfileLines(Machine& machine) {
  return std::make_unique<Lines>(machine);
}

}  // namespace coopt::simulator
