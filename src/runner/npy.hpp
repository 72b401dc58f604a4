#pragma once

#include <string_view>

#include "src/vulkan/reflect.hpp"

namespace coopt::runner {

struct TypedBytes {
  ir::Scalar type;
  vulkan::Bytes bytes;
};

bool IsNpy(std::string_view file);

// The elements of a NumPy array file, versions 1 to 3, in the order stored and in this machine's
// byte order. Throws Error.
TypedBytes ParseNpy(std::string_view file);

}  // namespace coopt::runner
