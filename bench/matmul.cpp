#include "bench/matmul.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <random>
#include <sstream>
#include <stdexcept>

#include "coopt/coopt.hpp"
#include "src/io/module.hpp"
#include "src/simulator/simulator.hpp"
#include "tests/support/execute.hpp"

namespace coopt::bench {
namespace {

struct Shape {
  std::uint32_t m, n, k;
};

// The rest of each line of the disassembly that holds the marker.
std::vector<std::string> TextAfter(const std::string& marker, const Words& words) {
  std::vector<std::string> found;
  std::istringstream lines(io::Disassemble(words));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(marker);
    if (at != std::string::npos) found.push_back(line.substr(at + marker.size()));
  }
  return found;
}

// By name, since ggml adds push constants from time to time. Those not named here are zero.
Words PushConstants(const Words& words, const Shape& shape) {
  const auto [m, n, k] = shape;
  const std::map<std::string, std::uint32_t> values = {
      {"M", m},        {"N", n},          {"K", k},         {"stride_a", k},    {"stride_b", k},
      {"stride_d", m}, {"k_split", k},    {"padded_N", n},  {"num_batches", 1}, {"ne02", 1},
      {"ne12", 1},     {"broadcast2", 1}, {"broadcast3", 1}};
  Words push;
  for (const std::string& member : TextAfter("OpMemberName %parameter ", words)) {
    const std::size_t start = member.find('"') + 1;
    const auto value = values.find(member.substr(start, member.rfind('"') - start));
    push.push_back(value == values.end() ? 0 : value->second);
  }
  return push;
}

// Small integers, whose sums are exact even in f16 and in any order.
std::vector<float> RandomOperand(std::size_t size, std::mt19937& random) {
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(random() % 9) - 4;
  return values;
}

// Both operands have rows of k numbers, and the product is column-major.
std::vector<float> Product(const std::vector<float>& a, const std::vector<float>& b, Shape shape) {
  std::vector<float> product(std::size_t{shape.m} * shape.n);
  for (std::size_t column = 0; column < shape.n; ++column) {
    for (std::size_t row = 0; row < shape.m; ++row) {
      for (std::size_t i = 0; i < shape.k; ++i) {
        product[column * shape.m + row] += a[row * shape.k + i] * b[column * shape.k + i];
      }
    }
  }
  return product;
}

Result OptimizeOrThrow(const Module& module, const Specializations& constants) {
  Result result = Optimize(module.words, OurOptions(constants));
  if (!result.ok()) throw std::runtime_error(module.name + ": " + result.error);
  if (!result.changed) throw std::runtime_error(module.name + " was not optimized");
  return result;
}

using Executor = std::function<std::vector<test::Bytes>(const Words&, const test::Inputs&)>;

std::string Check(const Module& module, const MatmulTile& tile, Shape shape, std::uint32_t groups,
                  const Executor& execute) {
  std::mt19937 random(shape.m);
  const std::vector<float> a = RandomOperand(std::size_t{shape.m} * shape.k, random);
  const std::vector<float> b = RandomOperand(std::size_t{shape.n} * shape.k, random);
  const std::vector<float> product = Product(a, b, shape);
  const test::Bytes unwritten = test::ToBytes(std::vector<float>(product.size(), 0.5F));

  const Specializations constants = tile.ById();
  const test::Inputs inputs = {
      .groups = {groups, groups, 1},
      .push = PushConstants(module.words, shape),
      .spec = {constants.begin(), constants.end()},
      .buffers = {test::ToBytes(a), test::ToBytes(b), unwritten, unwritten}};
  const std::string name = module.name + ", " + std::to_string(tile.subgroup_rows) + "×" +
                           std::to_string(tile.subgroup_columns) + " per subgroup";

  const std::vector<test::Bytes> before = execute(module.words, inputs);
  if (test::FromBytes<float>(before[2]) != product) {
    throw std::runtime_error(name + ": the unoptimized module does not compute the product; " +
                             "ggml's interface may have changed");
  }
  const Result fixed = OptimizeOrThrow(module, constants);
  if (execute(fixed.words, inputs) != before) {
    throw std::runtime_error(name + ": the outputs differ after optimizing with --spec");
  }
  if (execute(OptimizeOrThrow(module, {}).words, inputs) != before) {
    throw std::runtime_error(name + ": the outputs differ after optimizing without --spec");
  }
  std::ostringstream line;
  line << name << ", " << shape.m << "×" << shape.n << "×" << shape.k << ": the exact product, "
       << "and equal bytes after optimizing with and without `--spec`";
  return line.str();
}

}  // namespace

std::vector<const Module*> PlainMatmuls(std::span<const Module> modules) {
  std::vector<const Module*> plain;
  for (const Module& module : modules) {
    if (!module.is_matmul) continue;
    const std::vector<std::string> elements = TextAfter("OpTypeRuntimeArray ", module.words);
    const auto is_float = [](const std::string& type) { return type.ends_with("float"); };
    if (std::ranges::all_of(elements, is_float)) plain.push_back(&module);
  }
  return plain;
}

std::string CheckMatmul(const Module& module, const MatmulTile& tile) {
  // Four workgroups and several blocks of k. Ragged sizes reach the code for partial tiles, which
  // holds subgroup barriers. Lavapipe abandons a subgroup that meets more of those than its
  // neighbor, so m, which the subgroups divide, stays whole.
  Shape shape = {2 * tile.group_rows, 2 * tile.group_columns, 96};
  if (!tile.aligned) shape = {shape.m, shape.n - 3, shape.k - 5};
  return Check(module, tile, shape, 2, test::Execute);
}

std::string SimulateTensorMatmul(std::span<const Module> modules) {
  const auto is_plain = [](const Module& module) {
    const std::vector<std::string> arrays = TextAfter("OpTypeRuntimeArray ", module.words);
    return arrays.size() > 2 && arrays[0] == "%half" && arrays[1] == "%half" &&
           !TextAfter("OpTypeTensorLayoutNV", module.words).empty() &&
           TextAfter("DecodeFunc", module.words).empty();
  };
  const auto module = std::ranges::find_if(modules, is_plain);
  if (module == modules.end()) throw std::runtime_error("no coopmat2 matmul has f16 operands");
  // Of its four workgroups, one takes the path without clamping.
  constexpr Shape kShape = {100, 90, 320};
  const Specializations constants = {{0, 128}, {1, 64}, {2, 64}, {3, 32}, {4, 1}, {5, 1}};
  std::mt19937 random(kShape.m);  // NOLINT(bugprone-random-generator-seed): repeatable.
  const std::vector<float> a = RandomOperand(std::size_t{kShape.m} * kShape.k, random),
                           b = RandomOperand(std::size_t{kShape.n} * kShape.k, random);
  const std::vector<float> product = Product(a, b, kShape);
  const test::Bytes unwritten = test::ToBytes(std::vector<float>(product.size(), 0.5F));
  // It has no names, and the push constants of the other matmuls. Where those lack padded_N, that
  // is next.
  Words push = PushConstants(PlainMatmuls(modules).at(0)->words, kShape);
  push.push_back(kShape.n);
  const test::Inputs inputs = {
      .groups = {2, 2, 1},
      .push = push,
      .spec = {constants.begin(), constants.end()},
      .buffers = {test::Pack("f16", {a.begin(), a.end()}), test::Pack("f16", {b.begin(), b.end()}),
                  unwritten, unwritten}};
  for (const Words& words : {module->words, OptimizeOrThrow(*module, constants).words,
                             OptimizeOrThrow(*module, {}).words}) {
    const simulator::Outcome outcome =
        simulator::Simulate(words, {inputs.spec, 32}, test::LaunchOf(inputs),
                            {.matrices_keep_order = true, .implies_coherence = true});
    if (!outcome.faults.empty())
      throw std::runtime_error(module->name + ": " + outcome.faults[0].message);
    if (test::FromBytes<float>(outcome.buffers[2]) != product)
      throw std::runtime_error(module->name + " does not compute the product");
  }
  return "The coopmat2 matmul, 100×90×320: the exact product, as shipped and after optimizing with "
         "and without `--spec`";
}

std::string SimulateMatmul(const Module& module, const MatmulTile& tile) {
  std::chrono::duration<double> longest{};
  const auto simulate = [&](const Words& words, const test::Inputs& inputs) {
    const auto start = std::chrono::steady_clock::now();
    simulator::Outcome outcome =
        simulator::Simulate(words, {inputs.spec, tile.subgroup_size}, test::LaunchOf(inputs),
                            {.matrices_keep_order = true, .implies_coherence = true});
    longest = std::max<decltype(longest)>(longest, std::chrono::steady_clock::now() - start);
    if (!outcome.faults.empty())
      throw std::runtime_error(module.name + ": " + outcome.faults[0].message);
    return std::move(outcome.buffers);
  };
  std::ostringstream line;
  line << Check(module, tile, {tile.group_rows, tile.group_columns, 256}, 1, simulate);
  line << ". The longest run took " << std::fixed << std::setprecision(2) << longest.count()
       << " s";
  return line.str();
}

}  // namespace coopt::bench
