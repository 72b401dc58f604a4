// What may be varied in a kernel. docs/spaces.md has the file format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace coopt::formats {

inline constexpr std::size_t kMostValuesOfAxis = 4096;

struct Space {
  // A text of the user's, and where it stood: "gemm.space.json:4: require[1]".
  struct Placed {
    std::string text;
    std::string place;
  };
  struct Axis {
    Placed name;
    std::vector<std::int64_t> values;
  };
  struct Definition {
    std::string name;
    Placed expression;
  };

  std::string origin;
  std::vector<std::pair<Placed, std::uint32_t>>
      constants;  // Names for ids that a kernel must declare.
  std::vector<Axis> vary;
  std::vector<Definition> derive;  // Constants that follow from the others.
  std::vector<Definition> let;
  std::vector<Placed> require;
  std::vector<Placed> groups;  // None, or three.
  bool data_steers_control = false;
};

// Errors name `origin`, the line and the key. Expressions stay text.
Space ParseSpace(std::string_view bytes, const std::string& origin);

// From "NAME=V,V..."
Space::Axis ParseAxis(const std::string& text, const std::string& place);

}  // namespace coopt::formats
