// The suite's workloads: the kernels of shaders/, fitted to a device.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "src/runner/measure/compare.hpp"

namespace coopt::runner {

// What a workload is fitted to.
struct Fit {
  const vulkan::DeviceInfo& device;
  bool small;  // A problem of a few workgroups, not one that fills a large GPU.

  // Whether workgroups take few tiles. A CPU driver needs minutes to compile a GPU's.
  bool narrow() const { return device.is_cpu(); }
  // 32 where the device allows it, as matrix kernels for GPUs expect.
  std::uint32_t SubgroupSize() const;
  // The device's best tile for these types among those that `accepts`. Throws Unsupported.
  reflect::MatrixShape Tile(
      Scalar input, Scalar accumulator,
      const std::function<bool(const reflect::MatrixShape&)>& accepts = {}) const;
};

struct FittedWorkload {
  std::string module;  // A file of the data directory's shaders/.
  std::string size;    // For people: "4096x4096x4096, tile 16x16x16".
  Workload workload;
  Reference reference;
};

struct SuiteEntry {
  std::string name;
  std::string description;
  bool in_short_suite = false;
  std::function<FittedWorkload(const Fit&)> fit;  // Throws Unsupported.
};

inline constexpr const char* kStagingAlgorithms[] = {
    "direct", "striped", "vectorize", "transpose", "warp_transpose", "warp_transpose_timesliced"};

std::vector<SuiteEntry> AttentionEntries();
std::vector<SuiteEntry> GemmEntries();
std::vector<SuiteEntry> AllEntries();

Words LoadShader(const std::string& module);

// Helpers for the entries.
std::string Dimensions(std::uint32_t m, std::uint32_t n, std::uint32_t k);
std::map<std::uint32_t, SpecSetting> SpecList(const std::vector<std::uint32_t>& values);
std::vector<Value> PushWords(const std::vector<std::uint32_t>& words);
BufferDescription Array(std::string name, std::uint32_t binding, Scalar type, std::uint64_t count);

}  // namespace coopt::runner
