// This process's environment variables, in UTF-8.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace coopt::platform {

using Variables = std::map<std::string, std::string>;

// Between the items of PATH and its like.
char ListSeparator();

std::optional<std::string> GetVariable(const std::string& name);
Variables AllVariables();

void SetVariable(const std::string& name, const std::string& value);
void UnsetVariable(const std::string& name);

inline void SetVariableIfUnset(const std::string& name, const std::string& value) {
  if (!GetVariable(name)) SetVariable(name, value);
}

}  // namespace coopt::platform
