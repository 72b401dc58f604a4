// The files of a recording. It may come from someone else, so none of its names or links is
// trusted. Failures throw Error.
#pragma once

#include <span>

#include "src/formats/recording.hpp"

namespace coopt::formats {

// `folder / name`, unless that leads out of the folder, through a link, or to a device or a pipe.
std::filesystem::path PathWithin(const std::filesystem::path& folder,
                                 const std::filesystem::path& name);

std::vector<std::uint32_t> ReadRecordedModule(const std::filesystem::path& folder,
                                              const RecordedKernel& kernel);
Workload ReadRecordedWorkload(const std::filesystem::path& folder, const std::string& launch);
// Any workload. One that a recording lists is held to that recording's folder.
Workload ReadWorkloadFile(const std::filesystem::path& path);

// A recording names its data by their hashes. For other files, this does nothing.
void RequireIntact(const std::filesystem::path& path, std::span<const std::uint8_t> bytes);

// A bit for each four bytes, the lowest first, and none after the last that differ.
std::string ChangedWords(std::span<const char> before, std::span<const char> after);

// It changes whenever anything does that a replay of the kernel reads.
std::uint64_t FingerprintOf(const std::filesystem::path& folder, const RecordedKernel& kernel);

// Leaves the index, and any file that is not the recording's.
void EmptyRecording(const std::filesystem::path& folder);

// Its size and time, which tell whether it has changed. Empty unless it is a regular file.
std::string StampOf(const std::filesystem::path& file);

}  // namespace coopt::formats
