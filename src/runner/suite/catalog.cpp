#include "src/runner/suite/catalog.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "src/io/module.hpp"

namespace coopt::runner {

using reflect::MatrixShape;

std::uint32_t Fit::SubgroupSize() const {
  const bool has_32 = device.can_require_subgroup_size && device.min_subgroup_size <= 32 &&
                      device.max_subgroup_size >= 32;
  return has_32 ? 32 : device.subgroup_size;
}

MatrixShape Fit::Tile(Scalar input, Scalar accumulator,
                      const std::function<bool(const MatrixShape&)>& accepts) const {
  std::vector<MatrixShape> shapes;
  std::ranges::copy_if(device.shapes, std::back_inserter(shapes), [&](const MatrixShape& shape) {
    return shape.a == input && shape.b == input && shape.c == accumulator &&
           shape.result == accumulator && !shape.saturating && !shape.workgroup_scope &&
           !shape.flexible && (!accepts || accepts(shape));
  });
  if (shapes.empty()) {
    throw vulkan::Unsupported(device.name + " has no suitable matrix shape for " + Name(input) +
                              " with " + Name(accumulator) + " sums");
  }
  // The largest, but beyond 16x16 the kernels' arrays of tiles no longer fit in registers.
  return std::ranges::max(shapes, {}, [](const MatrixShape& shape) {
    const int area = static_cast<int>(shape.m * shape.n);
    return std::tuple(area <= 256 ? area : -area, shape.k);
  });
}

std::vector<SuiteEntry> AllEntries() {
  std::vector<SuiteEntry> entries = AttentionEntries();
  std::ranges::move(GemmEntries(), std::back_inserter(entries));
  return entries;
}

Words LoadShader(const std::string& module) {
  const std::filesystem::path path = vulkan::DataDirectory() / "shaders" / (module + ".spv");
  if (!std::filesystem::exists(path)) {
    throw Error(path.string() + " is missing; build with glslang, or set COOPT_DATA_DIR");
  }
  return io::ReadModule(path.string());
}

std::string Dimensions(std::uint32_t m, std::uint32_t n, std::uint32_t k) {
  return std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
}

std::map<std::uint32_t, SpecSetting> SpecList(const std::vector<std::uint32_t>& values) {
  std::map<std::uint32_t, SpecSetting> spec;
  for (std::uint32_t id = 0; id < values.size(); ++id) spec[id] = {std::to_string(values[id])};
  return spec;
}

std::vector<Value> PushWords(const std::vector<std::uint32_t>& words) {
  std::vector<Value> values;
  values.reserve(words.size());
  for (const std::uint32_t word : words) values.push_back({.bits = word});
  return values;
}

BufferDescription Array(std::string name, std::uint32_t binding, Scalar type, std::uint64_t count) {
  return {.name = std::move(name), .slots = {{0, binding}}, .type = type, .count = count};
}

}  // namespace coopt::runner
