// The types that every part of the runner speaks of.
#pragma once

#include "src/formats/recording.hpp"
#include "src/vulkan/error.hpp"

namespace coopt::runner {

using formats::BufferDescription;
using formats::Bytes;
using formats::Error;
using formats::RecordedKernel;
using formats::Recording;
using formats::Scalar;
using formats::SpecSetting;
using formats::Tolerance;
using formats::Usage;
using formats::Value;
using formats::Workload;

using Words = std::vector<std::uint32_t>;

}  // namespace coopt::runner
