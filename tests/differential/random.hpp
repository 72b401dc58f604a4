#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace coopt::differential {

// The standard's distributions differ between libraries; its engines do not.
class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t Below(std::size_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }
  bool Percent(std::uint32_t chance) { return Below(100) < chance; }

  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace coopt::differential
