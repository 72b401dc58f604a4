// What tools/dev/test/mutants wraps each condition in, in its copy of the sources.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace coopt::mutant {

// COOPT_MUTANT is the number of the condition to disable. Without it, each condition says when
// disabling it would make a difference.
inline bool Strikes(int number) {
  static const char* const chosen = std::getenv("COOPT_MUTANT");
  if (chosen == nullptr) std::printf("\nmutant %d\n", number);
  return chosen != nullptr && std::strtol(chosen, nullptr, 10) == number;
}

template <typename Value>
constexpr Value Never(int number, Value value) {
  return static_cast<bool>(value) && Strikes(number) ? Value{} : value;
}

inline bool Always(int number, bool value) { return value || Strikes(number); }

}  // namespace coopt::mutant
