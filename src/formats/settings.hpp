// The part of a workload that is fixed when a pipeline is created.
#pragma once

#include <cstdint>
#include <span>

#include "src/formats/workload.hpp"
#include "src/io/spec.hpp"
#include "src/reflect/launch.hpp"

namespace coopt::formats {

// Reads each constant's text by its type in `module`. Ids that it lacks are left out.
reflect::PipelineSettings ResolveSettings(const Workload& workload,
                                          std::span<const std::uint32_t> module);

// The values by id, with names looked up in `module`. Throws Error for a name that it lacks.
std::map<std::uint32_t, std::string> ResolveNames(const io::Specs& specs,
                                                  std::span<const std::uint32_t> module);

}  // namespace coopt::formats
