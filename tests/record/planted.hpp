// Scenes of a kernel whose constant WRONG makes it fast, and right for one launch alone.
#pragma once

#include <string>

#include "src/vulkan/instance.hpp"

namespace coopt::test {

// "planted" and "planted-indirect" make that launch. "planted-others" makes it among others that
// differ in one thing each, and prints the names of those that the layer gave other constants.
void PlayPlanted(vulkan::Instance& instance, const std::string& name);

}  // namespace coopt::test
