// Runs the user's program, with the layer or without.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/platform/environment.hpp"

namespace coopt::runner {

class Environment {
 public:
  // This process's, as it is now.
  Environment() : variables_(platform::AllVariables()) {}

  // Loads the layer that belongs to this program, ahead of any others, with these COOPT_* settings.
  Environment WithLayer(const std::map<std::string, std::string>& settings) const;
  // If the layer is loaded anyway, it does nothing.
  Environment WithoutLayer() const;

  const platform::Variables& variables() const { return variables_; }

 private:
  platform::Variables variables_;
};

// Returns its exit status as a shell gives it. With a `log`, it reads nothing and writes there.
// Throws ExitWith if it cannot be started.
int RunProgram(const std::vector<std::string>& command, const Environment& environment,
               const std::string& log = "");

// Throws ExitWith after an interrupt, or with the end of the `log` if the status is not 0. `how`
// completes "the program ended with status 1 ...".
void RequireSuccess(int status, const std::string& how, const std::string& log);

}  // namespace coopt::runner
