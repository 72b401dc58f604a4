#include "tests/differential/check.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <iomanip>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tests/differential/compare.hpp"
#include "tests/differential/simulator.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/scratch.hpp"
#include "tools/common/file.hpp"

namespace coopt::differential {
namespace {

constexpr unsigned kSecondsPerStep = 120;

std::string Serialize(const Verdict& verdict) {
  std::ostringstream out;
  out << std::quoted(verdict.failure) << std::quoted(verdict.configuration)
      << std::quoted(verdict.skipped) << verdict.executions;
  for (const auto& [name, count] : verdict.rewrites) out << std::quoted(name) << count;
  return out.str();
}

Verdict Deserialize(const std::string& text) {
  std::istringstream in(text);
  Verdict verdict;
  in >> std::quoted(verdict.failure) >> std::quoted(verdict.configuration) >>
      std::quoted(verdict.skipped) >> verdict.executions;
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

}  // namespace

Verdict Check(const Program& program, const CheckOptions& options) {
  // Children inherit glslang's tables of built-ins instead of each building them.
  [[maybe_unused]] static const test::Words warm =
      test::CompileGlsl("#version 450\nvoid main() {}");
  const test::ScratchFolder folder;
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start a process");
  if (child == 0) {
    try {
      Compare(program, options, [&](const Verdict& verdict) {
        // A new file each time: replacing one would wait for the disk.
        unlink((folder / "verdict").c_str());
        io::WriteFile(folder / "verdict", Serialize(verdict));
        alarm(kSecondsPerStep);
      });
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  return Deserialize(io::ReadFile(folder / "verdict"));
}

Verdict Shrink(Program& program, CheckOptions options, Verdict verdict) {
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
