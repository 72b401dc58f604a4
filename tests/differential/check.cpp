#include "tests/differential/check.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iomanip>
#include <list>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tests/differential/compare.hpp"
#include "tests/differential/generator.hpp"
#include "tests/differential/model.hpp"
#include "tests/differential/staging.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::differential {
namespace {

constexpr unsigned kSecondsPerStep = 120;
constexpr std::uint32_t kSeedsPerProcess = 50;

std::string Serialize(const Verdict& verdict) {
  std::ostringstream out;
  out << std::quoted(verdict.failure) << std::quoted(verdict.configuration)
      << std::quoted(verdict.skipped) << verdict.simulated << " " << verdict.executed << " "
      << verdict.driver_disagrees;
  for (const auto& [key, count] : verdict.counts) {
    out << " " << static_cast<int>(key.first) << std::quoted(key.second) << count;
  }
  return out.str();
}

Verdict Deserialize(const std::string& text) {
  std::istringstream in(text);
  Verdict verdict;
  in >> std::quoted(verdict.failure) >> std::quoted(verdict.configuration) >>
      std::quoted(verdict.skipped) >> verdict.simulated >> verdict.executed >>
      verdict.driver_disagrees;
  std::string name;
  for (int topic = 0; in >> topic >> std::quoted(name);) {
    in >> verdict.counts[{static_cast<Topic>(topic), name}];
  }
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
    Dialect& dialect = program_.dialect;
    for (bool* shape : {&dialect.ssa, &dialect.merged_blocks, &dialect.bare_jumps,
                        &dialect.pointer_steps, &dialect.hinted_loads, &dialect.glsl450}) {
      if (std::exchange(*shape, false)) *shape = !StillFails();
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

using Announcer = std::function<void(const Verdict&)>;

// Runs `check` for `count` seeds in a process of its own, until all are done or one ends it.
class Child {
 public:
  Child(CheckOptions first, std::uint32_t count,
        const std::function<Verdict(const CheckOptions&, const Announcer&)>& check)
      : first_(std::move(first)), count_(count) {
    // Children inherit glslang's tables of built-ins instead of each building them.
    [[maybe_unused]] static const test::Words warm =
        test::CompileGlsl("#version 450\nvoid main() {}");
    process_ = fork();
    if (process_ < 0) throw std::runtime_error("cannot start a process");
    if (process_ > 0) return;
    std::ofstream log(folder_ / "verdicts");
    try {
      for (std::uint32_t i = 0; i < count; ++i) {
        const auto announce = [&](const Verdict& verdict) {
          log << i << std::quoted(Serialize(verdict)) << std::flush;
          alarm(kSecondsPerStep);
        };
        announce({.failure = "the generator crashed or hung"});
        announce(check(OptionsOf(i), announce));
      }
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  ~Child() {
    if (process_ != 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  std::uint32_t count() const { return count_; }
  CheckOptions OptionsOf(std::uint32_t index) const {
    CheckOptions options = first_;
    options.seed += index;
    return options;
  }

  std::vector<Verdict> Wait() {
    waitpid(std::exchange(process_, 0), nullptr, 0);
    std::vector<std::string> last;
    std::ifstream log(folder_ / "verdicts");
    std::string text;
    for (std::size_t i = 0; log >> i >> std::quoted(text);) {
      last.resize(i + 1);
      last[i] = text;
    }
    if (last.empty()) throw std::runtime_error("a child process left no verdict");
    std::vector<Verdict> verdicts(last.size());
    std::ranges::transform(last, verdicts.begin(), Deserialize);
    return verdicts;
  }

 private:
  const CheckOptions first_;
  const std::uint32_t count_;
  const test::ScratchFolder folder_;
  pid_t process_;
};

}  // namespace

Program ProgramOf(const CheckOptions& options) {
  return (options.staging ? GenerateStaging : Generate)(options.seed, options.subgroup_size);
}

Verdict Check(const Program& program, const CheckOptions& options) {
  return Child(options, 1, std::bind_front(Compare, std::cref(program))).Wait()[0];
}

void CheckSeeds(const CheckOptions& options, std::uint32_t count, std::uint32_t jobs,
                const std::function<void(const CheckOptions&, const Verdict&)>& report) {
  const auto check = [](const CheckOptions& own, const Announcer& announce) {
    return Compare(ProgramOf(own), own, announce);
  };
  std::list<Child> children;
  for (CheckOptions next = options; count > 0 || !children.empty(); children.pop_front()) {
    while (count > 0 && children.size() < jobs) {
      const Child& child = children.emplace_back(next, std::min(count, kSeedsPerProcess), check);
      next.seed += child.count();
      count -= child.count();
    }
    Child& child = children.front();
    std::uint32_t done = 0;
    for (const Verdict& verdict : child.Wait()) report(child.OptionsOf(done++), verdict);
    if (done == child.count()) continue;
    children.emplace(++children.begin(), child.OptionsOf(done), child.count() - done, check);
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
  out << "// Seed " << options.seed << ":";
  for (const std::string& trait : TraitsOf(program)) out << " [" << trait << "]";
  out << "\n// Compile with glslang --target-env vulkan1.3 -Itests";
  out << "\n// Specialization constants:";
  for (const auto& [id, value] : program.specializations) out << " " << id << "=" << value;
  out << "\n// Workgroups: " << program.groups[0] << "," << program.groups[1] << ","
      << program.groups[2];
  if (!verdict.configuration.empty()) out << "\n// Flags: " << verdict.configuration;
  std::istringstream failure(verdict.failure);
  for (std::string line; std::getline(failure, line);) out << "\n// " << line;
  out << "\n" << Print(program);
  return out.str();
}

}  // namespace coopt::differential
