#pragma once

#include "src/io/error.hpp"

namespace coopt::reflect {

// The module may be fine, but it cannot run here.
struct Unsupported : io::Error {
  using io::Error::Error;
};

}  // namespace coopt::reflect
