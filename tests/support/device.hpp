// The process's one lavapipe device, for tests that need more than execute.hpp.
#pragma once

#include "src/vulkan/device.hpp"

namespace coopt::test {

// These throw vulkan::Error if there is none.
vulkan::Instance& ValidatedInstance();
vulkan::Device& Lavapipe();

// Throws std::runtime_error if the validation layer has spoken since the last call.
void RequireNoValidationMessages();

}  // namespace coopt::test
