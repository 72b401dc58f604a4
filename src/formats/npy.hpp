#pragma once

#include <string>
#include <string_view>

#include "src/reflect/reflect.hpp"

namespace coopt::formats {

struct TypedBytes {
  ir::Scalar type;
  reflect::Bytes bytes;
};

bool IsNpy(std::string_view file);

bool IsColumnMajorNpy(std::string_view file);

// The elements of a NumPy array file, versions 1 to 3, in the order stored and in this machine's
// byte order. Throws Error.
TypedBytes ParseNpy(std::string_view file);

// A flat array. Floats that NumPy lacks become f32.
std::string FormatNpy(const TypedBytes& array);

}  // namespace coopt::formats
