// When a kept recording no longer stands for its program, and how it is replaced.
#pragma once

#include <functional>

#include "src/formats/recording.hpp"

namespace coopt::runner {

// It completes "the recording ...". Empty if nothing is known to have changed.
std::string WhyOutdated(const std::filesystem::path& folder, const formats::Recording& recording,
                        std::uint32_t limit_mebibytes);

// `record` fills the folder that it gets. If it throws, the earlier recording stays.
void ReplaceRecording(const std::filesystem::path& folder,
                      const std::function<void(const std::filesystem::path&)>& record);

}  // namespace coopt::runner
