#pragma once

#include "src/reflect/unsupported.hpp"

namespace coopt::vulkan {

using io::Error;
using reflect::Unsupported;

// It may fit once something else is freed.
struct OutOfMemory : Unsupported {
  using Unsupported::Unsupported;
};

// The device was lost or is still busy after the time limit. It takes no more work.
struct DeviceFailure : Error {
  using Error::Error;
};

}  // namespace coopt::vulkan
