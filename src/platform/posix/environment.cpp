#include "src/platform/environment.hpp"

#include <cstdlib>
#include <cstring>

extern "C" char** environ;

namespace coopt::platform {

char ListSeparator() { return ':'; }

std::optional<std::string> GetVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Variables AllVariables() {
  Variables variables;
  for (char** line = environ; *line != nullptr; ++line) {
    if (const char* equals = std::strchr(*line, '='))
      variables.emplace(std::string(*line, equals - *line), equals + 1);
  }
  return variables;
}

void SetVariable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), /*replace=*/1);
}

void UnsetVariable(const std::string& name) { unsetenv(name.c_str()); }

}  // namespace coopt::platform
