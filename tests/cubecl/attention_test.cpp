// What CubeCL generates from bench/cubecl/kernels/attention.rs.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <sstream>

#include "coopt/coopt.hpp"
#include "src/io/file.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"

namespace coopt::test {
namespace {

constexpr std::size_t kHeads = 2, kTokens = 128, kDimension = 24;

using Tensor = std::vector<double>;

std::string KernelFile(const std::string& name) {
  return SourcePath("bench/cubecl/kernels/" + name).string();
}

Words Generated() { return io::ReadModule(KernelFile("attention.spv")); }

// K and V are the only right operands.
int CountKeyAndValueLoads(const Words& words) {
  std::set<std::string> types;
  int loads = 0;
  std::istringstream text(Disassemble(words));
  for (std::string line; std::getline(text, line);) {
    std::istringstream fields(line);
    const std::vector<std::string> word(std::istream_iterator<std::string>(fields), {});
    if (word.size() < 4) continue;
    if (word[2] == "OpTypeCooperativeMatrixKHR" && word.back() == "%uint_1") types.insert(word[0]);
    loads += word[2] == "OpCooperativeMatrixLoadKHR" && types.contains(word[3]);
  }
  return loads;
}

// Sixteenths from -2 to 2, which f16 holds exactly.
Tensor RandomTensor(std::mt19937& random) {
  Tensor values(kHeads * kTokens * kDimension);
  for (double& value : values) value = static_cast<double>(random() % 65) / 16 - 2;
  return values;
}

Tensor CausalAttention(const Tensor& query, const Tensor& key, const Tensor& value) {
  Tensor output(query.size());
  for (std::size_t row = 0; row < kHeads * kTokens; ++row) {
    const std::size_t at = row * kDimension;
    double total = 0;
    for (std::size_t seen = row / kTokens * kTokens; seen <= row; ++seen) {
      const std::size_t seen_at = seen * kDimension;
      double score = 0;
      for (std::size_t i = 0; i < kDimension; ++i) score += query[at + i] * key[seen_at + i];
      const double weight = std::exp(score / std::sqrt(kDimension));
      total += weight;
      for (std::size_t i = 0; i < kDimension; ++i) output[at + i] += weight * value[seen_at + i];
    }
    for (std::size_t i = 0; i < kDimension; ++i) output[at + i] /= total;
  }
  return output;
}

TEST(CubeClAttention, GoesFrom24LoadsOfKeysAndValuesTo12) {
  const Words words = Generated();
  const Result result = Optimize(words, {});
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_EQ(CountKeyAndValueLoads(words), 24);
  EXPECT_EQ(CountKeyAndValueLoads(result.words), 12);
  EXPECT_EQ(result.statistics.after.matrix_variables, 0);
}

TEST(CubeClAttention, KeepsNoVariableAnd28LoadsForEachVendorsCompiler) {
  const Words words = io::ReadModule(KernelFile("attention_0_10.spv"));
  for (const char* target : {"nvidia", "amd-rdna3", "amd-rdna4"}) {
    const Result result = Optimize(words, {.target = {target}});
    EXPECT_EQ(result.statistics.after.matrix_variables, 0U) << target;
    EXPECT_EQ(result.statistics.after.matrix_loads, 28U) << target;
  }
}

TEST(CubeClAttention, ComputesAttentionWithTheSameBitsBeforeAndAfter) {
  const Words words = Generated();
  if (const std::string why = WhyNotExecutable(words); !why.empty()) GTEST_SKIP() << why;
  const Result result = Optimize(words, {});
  ASSERT_TRUE(result.ok()) << result.error;

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const Tensor query = RandomTensor(random), key = RandomTensor(random);
  const Tensor value = RandomTensor(random);
  const auto workload = nlohmann::json::parse(io::ReadFile(KernelFile("attention.json")));
  const auto info = workload.at("buffers").at(4).at("values").get<std::vector<std::uint32_t>>();
  const Inputs inputs = {.groups = workload.at("groups").get<std::array<std::uint32_t, 3>>(),
                         .buffers = {Pack("f16", query), Pack("f16", key), Pack("f16", value),
                                     Bytes(query.size() * sizeof(float)), ToBytes(info)},
                         .addresses = {{0, 0}, {8, 1}, {16, 2}, {24, 3}, {32, 4}}};

  const std::vector<Bytes> before = Execute(words, inputs);
  EXPECT_EQ(Execute(result.words, inputs), before);
  const std::vector<float> output = FromBytes<float>(before[3]);
  // The kernel rounds its weights to f16.
  EXPECT_THAT(Tensor(output.begin(), output.end()),
              testing::Pointwise(testing::DoubleNear(2e-3), CausalAttention(query, key, value)));
}

}  // namespace
}  // namespace coopt::test
