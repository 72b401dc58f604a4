// Joins what a workload says with what the modules declare.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "src/formats/settings.hpp"
#include "src/runner/vocabulary.hpp"

namespace coopt::runner {

struct BufferLabel {
  std::string name;  // "binding 1 (dst)"
  std::vector<reflect::Field> fields;
  std::optional<formats::Digest> after;  // These two are as in its description.
  std::filesystem::path changed;
  std::uint64_t first_kept = 0;  // The byte from which they count.
  // What a flag may call it: its names, and its binding's number.
  std::vector<std::string> aliases;
  std::filesystem::path file;  // Of its contents, if any.
};

// The one that a flag names. Throws Error, with the names that there are.
std::size_t FindBuffer(const std::vector<BufferLabel>& labels, const std::string& flag,
                       const std::string& name);

struct Plan {
  reflect::Launch launch;
  std::vector<BufferLabel> labels;  // One for each of the launch's buffers.
};

// Every binding and address that the workload leaves open gets a buffer of random values.
// `max_buffer_size` keeps a mistyped size from exhausting the host's memory.
Plan MakePlan(const Workload& given, std::span<const reflect::ModuleInfo> modules,
              std::uint64_t max_buffer_size);

// A workload that spells out the defaults for a module, as a start for editing.
Workload StartingWorkload(Workload given, const reflect::ModuleInfo& module);

}  // namespace coopt::runner
