// A profile on disk, which several runs may write at once.
#pragma once

#include <functional>
#include <string>

#include "coopt/profile.hpp"

namespace coopt::formats {

// Empty if there is no such file. Throws if it is damaged, or no profile.
Profile ReadProfile(const std::string& path);

// Reads, edits and writes it, while other runs wait.
void EditProfile(const std::string& path, const std::function<void(Profile&)>& edit);

}  // namespace coopt::formats
