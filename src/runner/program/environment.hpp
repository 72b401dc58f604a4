// Runs the user's program, with the layer or without.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/formats/layer_events.hpp"
#include "src/platform/environment.hpp"

namespace coopt::runner {

class Environment {
 public:
  // This process's, as it is now.
  Environment() : variables_(platform::AllVariables()) {}

  // Loads the layer that belongs to this program, ahead of any others, with these COOPT_* settings.
  Environment WithLayer(const platform::Variables& settings) const;
  Environment With(const platform::Variables& more) const;

  const platform::Variables& variables() const { return variables_; }

 private:
  platform::Variables variables_;
};

// Returns its exit status as a shell gives it. With a `log`, it reads nothing and writes there.
// Throws ExitWith if it cannot be started.
int RunProgram(const std::vector<std::string>& command, const Environment& environment,
               const std::string& log = "");

// Runs it as above, and returns what the layer said. `events` is a file for that.
struct LayerRun {
  int status = 0;
  formats::LayerSummary layer;
};
LayerRun RunWithEvents(const std::vector<std::string>& command, const Environment& environment,
                       const std::string& log, const std::string& events);

// The likeliest cause, for a run in which the layer said nothing.
std::string WhyNotLoaded(const std::vector<std::string>& command, const Environment& environment);

// Throws ExitWith after an interrupt, or with the end of the `log` if the status is not 0. `how`
// completes "the program ended with status 1 ...".
void RequireSuccess(int status, const std::string& how, const std::string& log);

}  // namespace coopt::runner
