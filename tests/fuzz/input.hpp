// What the fuzzers of modules share. An input is a module, whose generator word chooses the
// options, so that any SPIR-V file is a seed and any finding can be disassembled.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

namespace coopt::fuzz {

using Words = std::vector<std::uint32_t>;

constexpr std::size_t kGeneratorWord = 2;
constexpr std::size_t kHeaderWords = 5;

inline Words ToWords(const std::uint8_t* data, std::size_t size) {
  Words words(size / 4);
  if (!words.empty()) std::memcpy(words.data(), data, 4 * words.size());
  return words;
}

inline std::uint32_t SeedOf(const Words& words) {
  return words.size() > kGeneratorWord ? words[kGeneratorWord] : 0;
}

inline void Require(bool holds, const std::string& finding) {
  if (holds) return;
  std::cerr << "finding: " << finding << "\n";
  std::abort();
}

}  // namespace coopt::fuzz
