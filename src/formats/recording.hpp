// The index of a recording: what a program dispatched, and for how long. docs/recording.md
// describes the folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "coopt/profile.hpp"
#include "src/formats/workload.hpp"

namespace coopt::formats {

inline constexpr const char* kIndexFile = "index.json";
// Each device of each process appends parts of the index to a file of its own here, one to a line.
inline constexpr const char* kJournalFolder = "journal";
// An empty file there, if the layer could not write something.
inline constexpr const char* kWriteFailureFile = "write-failed";
inline constexpr const char* kDataFolder = "data";
inline constexpr const char* kResultsFolder = "results";
inline constexpr std::uint32_t kDefaultRecordingMebibytes = 4096;

struct Usage {
  std::uint64_t dispatches = 0;
  double seconds = 0;  // On the device.

  Usage& operator+=(const Usage& other) {
    dispatches += other.dispatches;
    seconds += other.seconds;
    return *this;
  }
};

// Of all GPU time; or of all dispatches, if the device kept no time.
double ShareOf(const Usage& part, const Usage& total);

// Dispatches of one kernel that are alike, of which one was copied.
struct RecordedLaunch {
  Usage usage;
  bool has_workload = false;
  std::string obstacle;  // Why it has none.
  // By their CallHasher's hash, the first few kinds of its dispatches that the layer can see
  // through.
  std::map<std::uint64_t, Usage> calls;
};

// What the layer goes by, beside the GPU's identity. Each is 0 if it is not known.
struct DeviceTraits {
  std::uint32_t driver_id = 0;
  std::uint32_t subgroup_size = 0;  // The default.
  std::uint32_t min_subgroup_size = 0;
  std::uint32_t max_subgroup_size = 0;
  std::string uuid;  // It tells equal GPUs apart.
  bool can_require_subgroup_size =
      false;  // The program has enabled that, and the device does it for compute.
};

// A compute pipeline that was dispatched.
struct RecordedKernel {
  std::string name;   // Of its files.
  std::string label;  // Its debug name, or empty. Any bytes.
  PipelineIdentity pipeline;
  bool in_bounds = false;       // Robustness is off.
  bool bindings_alias = false;  // In some dispatch, two bindings overlapped.
  bool dispatch_base = false;   // The pipeline allows vkCmdDispatchBase a base.
  std::set<std::string> robustness;
  std::map<std::string, RecordedLaunch> launches;  // By the names of their workloads.
  DeviceTraits device;
  bool has_matrices = true;
  std::optional<std::set<std::string>> flags;  // As in a workload.

  Usage Total() const;
  Usage Replayable() const;
  bool IsWhollyReplayable() const { return Replayable().dispatches == Total().dispatches; }
  std::string Title() const { return label.empty() ? name : label; }
};

inline constexpr const char* kCutShort =
    "The recording was cut short, and may lack kernels. Record the program again.";

// How the layer's warning starts if it has missed something.
inline constexpr const char* kIncomplete = "the recording will be incomplete: ";

inline constexpr const char* kNotSeenToFinish =
    "the program was not seen to finish a dispatch that was being copied";

struct Recording {
  std::vector<std::string> command;
  std::vector<std::string> variables;  // That it was given beside the usual ones, each NAME=VALUE.
  std::uint64_t devices = 0;           // How many the program created.
  std::map<std::string, RecordedKernel> kernels;
  Usage others;                    // Kernels whose code the layer did not get.
  bool is_cut_short = false;       // The program had not done all that it was to be recorded for.
  bool was_ended_by_user = false;  // With Ctrl-C, so the program may never end by itself.
  bool lacks_children = false;     // It left processes running, whose later work is not here.
  std::uint32_t limit_mebibytes = kDefaultRecordingMebibytes;  // That it was made with.
  // By path, the StampOf() the program, its libraries, and the files on its command line.
  std::map<std::string, std::string> files;

  // Without its arguments, which may hold secrets. Reports give no more.
  std::string ProgramName() const;

  // Adds the usage of `part`, and takes what else it knows.
  void Merge(const Recording& part);
  Usage Total() const;
  std::vector<const RecordedKernel*> HottestFirst() const;
  std::vector<const RecordedKernel*> MatrixKernels() const;  // In that order.
};

// The pipeline's part of a workload.
Workload WorkloadOf(std::span<const std::uint32_t> module, const PipelineIdentity& pipeline);
Workload WorkloadOf(std::span<const std::uint32_t> module, const RecordedKernel& kernel);

// With an indent of -1, it is a line of a journal.
std::string FormatRecording(const Recording& recording, int indent);

Recording ParseRecording(std::string_view text, const std::string& origin);

// The index, and whatever journals lie beside it. Throws Error.
Recording ReadRecording(const std::filesystem::path& folder);

}  // namespace coopt::formats
