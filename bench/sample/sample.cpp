// A small Vulkan program to try `spirv-coopt-bench run --tune` on: a network of matrix layers, an
// activation and a filter. One layer is written wastefully, and two have poor constants. It prints
// a hash of its results, and the time in which it encodes and runs its dispatches.
//   coopt-sample [--tight | --wasteful] [STEPS]
// With --wasteful it lacks those two, and with --tight all three.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>

#include "src/driver/hash.hpp"
#include "src/io/module.hpp"
#include "src/vulkan/error.hpp"
#include "src/vulkan/kernel.hpp"

namespace coopt::sample {
namespace {

using ir::Scalar;

constexpr std::uint32_t kGroups = 16, kDepth = 64;
constexpr std::uint32_t kColumns = 8;  // Of the projection, in tiles.

reflect::Bytes Halves(std::size_t count) {
  reflect::Bytes bytes(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    WriteBits(Scalar::kF16, Encode(Scalar::kF16, static_cast<double>(i * 7 % 17) / 16 - 0.5),
              &bytes[2 * i]);
  }
  return bytes;
}

reflect::Bytes PushWord(std::uint32_t word) {
  reflect::Bytes bytes(sizeof word);
  WriteBits(Scalar::kU32, word, bytes.data());
  return bytes;
}

void Run(std::string_view form, int steps) {
  vulkan::Instance instance(/*validate=*/false);
  vulkan::Device device(instance, instance.Select(""));
  const vulkan::DeviceInfo& info = device.info();
  const auto shape = std::ranges::find_if(info.shapes, [](const reflect::MatrixShape& offer) {
    return offer.a == Scalar::kF16 && offer.c == Scalar::kF32 && !offer.workgroup_scope;
  });
  if (shape == info.shapes.end()) throw vulkan::Error(info.name + " multiplies no f16 matrices");

  const std::uint32_t side = std::max({shape->m, shape->n, shape->k}), tile = side * side;
  const auto launch = [&](std::array<std::uint32_t, 3> groups,
                          std::uint32_t columns) -> reflect::Launch {
    return {.groups = groups,
            .push_constants = PushWord(kDepth),
            .buffers = {Halves(kGroups * kDepth * tile), Halves(columns * kDepth * tile),
                        reflect::Bytes(kGroups * columns * tile * sizeof(float))},
            .bindings = {{{0, 0}, 0}, {{0, 1}, 1}, {{0, 2}, 2}}};
  };
  std::deque<vulkan::Memory> memories;
  std::deque<std::pair<vulkan::Kernel, std::uint32_t>> layers;
  const auto add = [&](const std::string& name, std::uint32_t repeats) {
    const auto words =
        io::ReadModule((vulkan::DataDirectory() / "sample" / ("sample_" + name + ".spv")).string());
    const reflect::SpecValues constants = {
        {0, info.subgroup_size}, {1, shape->m}, {2, shape->n}, {3, shape->k}};
    layers.emplace_back(
        std::piecewise_construct,
        std::forward_as_tuple(device, words, reflect::PipelineSettings{constants}, memories.back()),
        std::tuple(repeats));
    layers.back().first.Dispatch();
  };
  memories.emplace_back(device, launch({kGroups, 1, 1}, 1)).Reset();
  add("dense", 8);
  add(form == "--tight" ? "pool" : "wasteful", 32);
  add("dense_twice", 8);
  add("activation", 8);
  if (form.empty()) {
    memories.emplace_back(device, launch({kGroups, kColumns, 1}, kColumns)).Reset();
    add("projection", 8);
    const reflect::Bytes sums = memories.back().Read()[2];
    const auto count = static_cast<std::uint32_t>(sums.size() / sizeof(float));
    memories
        .emplace_back(device, reflect::Launch{.groups = {count, 1, 1},
                                              .push_constants = PushWord(count),
                                              .buffers = {reflect::Bytes(sums.size()), sums},
                                              .bindings = {{{0, 2}, 1}, {{0, 3}, 0}}})
        .Reset();
    add("smooth", 8);
  }

  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    for (auto& [layer, repeats] : layers) layer.Dispatch(repeats);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  reflect::Bytes results;
  for (vulkan::Memory& memory : memories) {
    for (const reflect::Bytes& buffer : memory.Read())
      results.insert(results.end(), buffer.begin(), buffer.end());
  }
  std::printf("results %s\nseconds %.6f\n", FormatHash(Hash(results)).c_str(), seconds.count());
}

}  // namespace
}  // namespace coopt::sample

int main(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  const int forms = first == "--tight" || first == "--wasteful" ? 1 : 0;
  try {
    coopt::sample::Run(forms != 0 ? first : "", argc > 1 + forms ? std::stoi(argv[1 + forms]) : 20);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "coopt-sample: %s\nUsage: coopt-sample [--tight | --wasteful] [STEPS]\n",
                 error.what());
    return 1;
  }
}
