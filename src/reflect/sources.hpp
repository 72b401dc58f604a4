// The source text that a module carries, as it does when it is compiled with -g.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace coopt::reflect {

// By file, and by the number of the line as #line directives make it. Any bytes.
using Sources = std::map<std::string, std::map<std::uint32_t, std::string>>;

Sources SourcesOf(std::span<const std::uint32_t> words);

}  // namespace coopt::reflect
