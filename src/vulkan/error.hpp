#pragma once

#include <stdexcept>

namespace coopt::vulkan {

// Its message names the cause, in words fit for a user.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The module may be fine, but this device cannot run it.
struct Unsupported : Error {
  using Error::Error;
};

// The device was lost or is still busy after the time limit. It takes no more work.
struct DeviceFailure : Error {
  using Error::Error;
};

}  // namespace coopt::vulkan
