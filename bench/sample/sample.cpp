// A small Vulkan program to try `spirv-coopt-bench run --tune` on: a network of three matrix layers
// and an activation. One layer is written wastefully, unless it is given --tight. It prints a hash
// of its results, and the time in which it encodes and runs its dispatches.
//   coopt-sample [--tight] [STEPS]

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
constexpr std::uint32_t kRepeats[] = {8, 32, 8, 8};

reflect::Bytes Halves(std::size_t count) {
  reflect::Bytes bytes(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    WriteBits(Scalar::kF16, Encode(Scalar::kF16, static_cast<double>(i * 7 % 17) / 16 - 0.5),
              &bytes[2 * i]);
  }
  return bytes;
}

void Run(bool is_tight, int steps) {
  vulkan::Instance instance(/*validate=*/false);
  vulkan::Device device(instance, instance.Select(""));
  const vulkan::DeviceInfo& info = device.info();
  const auto shape = std::ranges::find_if(info.shapes, [](const reflect::MatrixShape& offer) {
    return offer.a == Scalar::kF16 && offer.c == Scalar::kF32 && !offer.workgroup_scope;
  });
  if (shape == info.shapes.end()) throw vulkan::Error(info.name + " multiplies no f16 matrices");

  const std::uint32_t side = std::max({shape->m, shape->n, shape->k}), tile = side * side;
  vulkan::Memory memory(device, {.groups = {kGroups, 1, 1},
                                 .push_constants = {kDepth, 0, 0, 0},
                                 .buffers = {Halves(kGroups * kDepth * tile), Halves(kDepth * tile),
                                             reflect::Bytes(kGroups * tile * sizeof(float))},
                                 .bindings = {{{0, 0}, 0}, {{0, 1}, 1}, {{0, 2}, 2}}});
  std::deque<vulkan::Kernel> layers;
  for (const char* name : {"sample_dense", is_tight ? "sample_pool" : "sample_wasteful",
                           "sample_dense_twice", "sample_activation"}) {
    const auto words = io::ReadModule(
        (vulkan::DataDirectory() / "sample" / (std::string(name) + ".spv")).string());
    const reflect::SpecValues constants = {
        {0, info.subgroup_size}, {1, shape->m}, {2, shape->n}, {3, shape->k}};
    layers.emplace_back(device, words, reflect::PipelineSettings{constants}, memory);
  }
  memory.Reset();
  for (vulkan::Kernel& layer : layers) layer.Dispatch();

  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < layers.size(); ++i) layers[i].Dispatch(kRepeats[i]);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("results %s\nseconds %.6f\n", FormatHash(Hash(memory.Read()[2])).c_str(),
              seconds.count());
}

}  // namespace
}  // namespace coopt::sample

int main(int argc, char** argv) {
  const bool is_tight = argc > 1 && std::string_view(argv[1]) == "--tight";
  try {
    coopt::sample::Run(is_tight, argc > 1 + is_tight ? std::stoi(argv[1 + is_tight]) : 20);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "coopt-sample: %s\nUsage: coopt-sample [--tight] [STEPS]\n", error.what());
    return 1;
  }
}
