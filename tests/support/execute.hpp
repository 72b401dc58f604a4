// Runs modules on lavapipe under the validation layers. One device serves the whole process.
//
//   if (const std::string why = WhyNotExecutable(words); !why.empty()) GTEST_SKIP() << why;
//   const Inputs inputs = {.push = {3, 0}, .buffers = {ToBytes(source), Bytes(4096)}};
//   EXPECT_EQ(Execute(optimized, inputs), Execute(words, inputs));
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/reflect/launch.hpp"

namespace coopt::test {

using Bytes = std::vector<std::uint8_t>;

struct Inputs {
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  std::vector<std::uint32_t> push;              // Leading words; the rest are zero.
  std::map<std::uint32_t, std::uint64_t> spec;  // Bits by SpecId.
  std::vector<Bytes> buffers;                   // Buffer i goes to binding i of set 0.
  // Binding -> buffer, in place of the above: {{2, 0}} binds buffer 0 at binding 2 as well.
  std::map<std::uint32_t, std::size_t> rebind;
  // Byte offset in the push constants -> the buffer whose device address goes there.
  std::map<std::uint32_t, std::size_t> addresses;
};

reflect::Launch LaunchOf(const Inputs& inputs);

// Why the module cannot run here (no lavapipe, or a feature, shape or limit it lacks), or empty.
std::string WhyNotExecutable(std::span<const std::uint32_t> words,
                             const std::map<std::uint32_t, std::uint64_t>& spec = {});

// Every buffer after one dispatch. Throws std::runtime_error, which fails the test, on any error
// or validation message.
std::vector<Bytes> Execute(std::span<const std::uint32_t> words, const Inputs& inputs);

template <typename T>
Bytes ToBytes(const std::vector<T>& values) {
  const auto* begin = reinterpret_cast<const std::uint8_t*>(values.data());
  return {begin, begin + values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> FromBytes(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

// Packs values as "f16", "bf16", "e4m3", "e5m2", "f32", "i8", "u32" and so on.
Bytes Pack(const std::string& type, const std::vector<double>& values);

}  // namespace coopt::test
