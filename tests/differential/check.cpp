#include "tests/differential/check.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iomanip>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tests/differential/compare.hpp"
#include "tests/differential/generator.hpp"
#include "tests/differential/simulator.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::differential {
namespace {

constexpr unsigned kSecondsPerStep = 120;
constexpr std::uint32_t kSeedsPerProcess = 50;

std::string Serialize(const Verdict& verdict) {
  std::ostringstream out;
  out << std::quoted(verdict.failure) << std::quoted(verdict.configuration)
      << std::quoted(verdict.skipped) << verdict.interpreted << " " << verdict.executed << " "
      << verdict.driver_disagrees;
  for (const auto& [name, count] : verdict.rewrites) out << std::quoted(name) << count;
  return out.str();
}

Verdict Deserialize(const std::string& text) {
  std::istringstream in(text);
  Verdict verdict;
  in >> std::quoted(verdict.failure) >> std::quoted(verdict.configuration) >>
      std::quoted(verdict.skipped) >> verdict.interpreted >> verdict.executed >>
      verdict.driver_disagrees;
  for (std::string name; in >> std::quoted(name);) in >> verdict.rewrites[name];
  return verdict;
}

// A failure without its details, which change as the program shrinks.
std::string KindOf(const Verdict& verdict) {
  return verdict.configuration + verdict.failure.substr(0, verdict.failure.find(':'));
}

class Shrinker {
 public:
  Shrinker(Program& program, CheckOptions options, Verdict verdict)
      : program_(program), options_(std::move(options)), verdict_(std::move(verdict)) {}

  Verdict Run() {
    for (bool progress = true; progress;) {
      progress = false;
      for (Function& function : std::views::reverse(program_.functions)) {
        progress |= Shrink(function.body);
      }
    }
    return verdict_;
  }

 private:
  bool StillFails() {
    if (FindFault(program_)) return false;
    const Verdict verdict = Check(program_, options_);
    if (KindOf(verdict) != KindOf(verdict_)) return false;
    verdict_ = verdict;
    return true;
  }

  bool Shrink(Block& block) {
    bool progress = false;
    for (Statement& statement : std::views::reverse(block)) {
      if (statement.dropped) continue;
      statement.dropped = true;
      statement.dropped = StillFails();
      progress |= statement.dropped;
      if (statement.dropped) continue;
      for (Block& inner : statement.blocks) progress |= Shrink(inner);
      std::vector<Barrier> barriers = std::exchange(statement.barriers, {});
      if (!barriers.empty() && !StillFails()) statement.barriers = std::move(barriers);
    }
    return progress;
  }

  Program& program_;
  CheckOptions options_;
  Verdict verdict_;
};

// Runs `check` for 0, 1, ... in one child, until all `count` are done or one ends the child.
using CheckOne = std::function<Verdict(std::uint32_t, const std::function<void(const Verdict&)>&)>;
std::vector<Verdict> CheckInChild(std::uint32_t count, const CheckOne& check) {
  // Children inherit glslang's tables of built-ins instead of each building them.
  [[maybe_unused]] static const test::Words warm =
      test::CompileGlsl("#version 450\nvoid main() {}");
  const test::ScratchFolder folder;
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start a process");
  if (child == 0) {
    std::ofstream log(folder / "verdicts");
    try {
      for (std::uint32_t i = 0; i < count; ++i) {
        const auto announce = [&](const Verdict& verdict) {
          log << i << std::quoted(Serialize(verdict)) << std::flush;
          alarm(kSecondsPerStep);
        };
        announce({.failure = "the generator crashed or hung"});
        announce(check(i, announce));
      }
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  waitpid(child, nullptr, 0);

  std::vector<Verdict> verdicts;
  std::ifstream log(folder / "verdicts");
  std::string text;
  for (std::size_t i = 0; log >> i >> std::quoted(text);) {
    verdicts.resize(i + 1);
    verdicts[i] = Deserialize(text);
  }
  if (verdicts.empty()) throw std::runtime_error("a child process left no verdict");
  return verdicts;
}

}  // namespace

Verdict Check(const Program& program, const CheckOptions& options) {
  return CheckInChild(1, [&](std::uint32_t, const auto& announce) {
    return Compare(program, options, announce);
  })[0];
}

void CheckSeeds(const CheckOptions& options, std::uint32_t count,
                const std::function<void(const CheckOptions&, const Verdict&)>& report) {
  for (CheckOptions next = options; next.seed - options.seed < count;) {
    const auto check = [first = next](std::uint32_t i, const auto& announce) {
      CheckOptions own = first;
      own.seed += i;
      return Compare(Generate(own.seed), own, announce);
    };
    const std::uint32_t left = count - (next.seed - options.seed);
    for (const Verdict& verdict : CheckInChild(std::min(left, kSeedsPerProcess), check)) {
      report(next, verdict);
      ++next.seed;
    }
  }
}

Verdict Shrink(Program& program, CheckOptions options, Verdict verdict) {
  options.driver =
      verdict.failure.find("driver") != std::string::npos ? Driver::kAlways : Driver::kNever;
  // No configuration has this name, so only the unoptimized program runs.
  options.only = verdict.configuration.empty() ? "none" : verdict.configuration;
  return Shrinker(program, std::move(options), std::move(verdict)).Run();
}

std::string Describe(const Program& program, const CheckOptions& options, const Verdict& verdict) {
  std::ostringstream out;
  out << "// Seed " << options.seed << ". Compile with glslang --target-env vulkan1.3 -Itests\n";
  out << "// Specialization constants:";
  for (const auto& [id, value] : program.specializations) out << " " << id << "=" << value;
  if (!verdict.configuration.empty()) out << "\n// spirv-coopt " << verdict.configuration;
  std::istringstream failure(verdict.failure);
  for (std::string line; std::getline(failure, line);) out << "\n// " << line;
  out << "\n" << Print(program);
  return out.str();
}

}  // namespace coopt::differential
