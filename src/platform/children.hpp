// Other programs.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/platform/environment.hpp"

namespace coopt::platform {

// Returns its exit status as a shell gives it. With a `log`, it reads nothing and writes there. It
// gets our interrupts. Throws std::system_error if it cannot be started.
int RunCommand(const std::vector<std::string>& command, const Variables& environment,
               const std::string& log);

// From now on, what our children leave running counts as our children.
void AdoptOrphans();
bool HasChildren();

// A program whose standard output we read. It shares our input and our standard error.
class Child {
 public:
  // Throws std::system_error if it cannot be started.
  Child(const std::vector<std::string>& command, const Variables& environment);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // What it has written meanwhile, perhaps nothing. Empty once it has closed its output.
  std::optional<std::string> Read(std::chrono::milliseconds patience);
  // Kills it if it still runs, and says how it ended.
  std::string End();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace coopt::platform
