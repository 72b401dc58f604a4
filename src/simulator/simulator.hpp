// Runs a compute module as the specification describes it, counts what it does, and reports what a
// driver would let pass. It uses no analysis of the optimizer's. docs/check.md has its rules.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

#include "coopt/result.hpp"
#include "src/reflect/launch.hpp"
#include "src/simulator/profile/source_profile.hpp"

namespace coopt::simulator {

using reflect::Bytes;

// Something that it does not know, or a limit. There is no result, rather than a guess.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::uint32_t kMaxSubgroupSize = 128;
inline constexpr std::uint64_t kDefaultStepLimit = 20'000'000;

// How a matrix's elements are dealt to the invocations: one by one, as RDNA3 does an accumulator's;
// in equal runs; or as RDNA4 does.
enum class Mapping { kStrided, kBlocked, kRdna4 };
// In which subgroups run, from each workgroup barrier to the next.
enum class Order { kAscending, kDescending };
// Whose matrix accesses to shared memory the bank conflicts are counted for.
enum class Banks { kNvidia, kRdna3, kRdna4 };

// What a kind of GPU takes.
struct Limits {
  std::string target;
  std::uint64_t shared_bytes = 0;
  std::uint32_t invocations = 0;
  // Rows, columns and depth of the multiply-adds of subgroup scope. Empty if they are not known.
  std::vector<std::array<std::uint32_t, 3>> shapes;
  bool takes_multiples = false;  // Of those, and at workgroup scope too.
};

struct Settings {
  Mapping mapping = Mapping::kStrided;
  Order order = Order::kAscending;
  Banks banks = Banks::kNvidia;
  std::uint64_t sample = 0;                      // Workgroups, from the first to the last. 0: all.
  std::uint64_t step_limit = kDefaultStepLimit;  // For all subgroups of one workgroup.
  // Two matrix accesses of one subgroup need no barrier between them.
  bool matrices_keep_order = false;
  // An access without NonPrivatePointer counts as coherent, as its author meant it where a front
  // end forgot the flags. So it always does in the GLSL450 memory model.
  bool implies_coherence = false;
  // Outside a bound buffer, stores do nothing, and no access is a fault.
  bool robust_buffers = false;
  bool robust_matrices = false;
  bool robust_loads_give_zero = true;    // Or else any value.
  bool objects_to_stray_stores = false;  // However robust they are.
  bool lists_reads = false;
  bool profiles = false;  // Fill in the outcome's `profile`.
  std::optional<Limits> limits;
  std::vector<std::array<std::uint32_t, 3>>
      only;  // If any, the workgroups to run in place of a sample.
  std::function<void(std::uint64_t done, std::uint64_t workgroups)> progress;
};

// An access is one instruction of one subgroup. Its bytes are those of all its invocations.
struct Traffic {
  std::uint64_t accesses = 0;
  std::uint64_t bytes = 0;
};

struct MemoryCounts {
  Traffic loads, stores, atomics;
};

// Each subgroup that runs an instruction counts once.
struct Counts {
  MemoryCounts global, shared;
  std::uint64_t bank_conflicts = 0;  // Passes over the banks beyond the fewest possible.
  std::uint64_t workgroup_barriers = 0;
  std::uint64_t subgroup_barriers = 0;
  std::uint64_t matrix_loads = 0;
  std::uint64_t matrix_stores = 0;
  std::uint64_t multiply_adds = 0;
};

enum class FaultKind {
  kDataRace,
  kOutOfBounds,
  kUnwrittenRead,
  kUndefinedValue,
  kDivergence,
  kUndefinedBehavior,
  kMisaligned,
  kOverLimit,
  kSubgroupSize,  // No run shows it, but only two beside each other.
};

// All that one instruction did wrong in one way.
struct Fault {
  FaultKind kind = FaultKind::kDataRace;
  std::string message;  // About the first time. It may hold any bytes of the module's names.
  Site site;
  std::optional<Site> other;  // The earlier access of a race, or where an undefined value matters.
  // Hashes of the words or invocations concerned. Unlike sites, they survive optimization.
  std::unordered_set<std::uint64_t> places;
  // Padding moves the words of a shared array. These are hashes of such arrays with their sizes,
  // and of each array with an invocation that is at fault there.
  std::unordered_set<std::uint64_t> arrays, culprits;
  bool follows = false;  // It is only what becomes of the value of an access out of bounds.
};

// Bytes of which the bits of `mask` may hold anything.
struct UndefinedBytes {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint8_t mask = 0;
};

// Its buffers are the bytes that the launch gives, and offsets count from the first of those.
struct Outcome {
  std::vector<Bytes> buffers;
  std::vector<std::vector<UndefinedBytes>> undefined;  // By buffer.
  std::vector<std::vector<bool>> written;              // By buffer and byte.
  // By buffer: the bytes of its margins that are filler no more, by their offsets in the whole.
  std::vector<std::map<std::uint64_t, std::uint8_t>> in_margins;
  std::vector<Fault> faults;
  Counts counts;
  std::uint64_t workgroups = 0;
  // With `lists_reads`. Each stands for a word of memory, and a subgroup that read it.
  std::unordered_set<std::uint64_t> buffer_reads, shared_reads;
  bool workgroups_synchronize = false;  // Atomics were all that kept two of them from a race.
  SourceProfile profile;

  // Gives `other` this outcome's bits where those are undefined.
  void Excuse(std::size_t buffer, Bytes& other) const;
};

// The pipeline must give a subgroup size. `buffer_names` are for messages. Throws Refusal.
Outcome Simulate(std::span<const std::uint32_t> words, const reflect::PipelineSettings& pipeline,
                 const reflect::Launch& launch, const Settings& settings,
                 std::span<const std::string> buffer_names = {});

// What Simulate would refuse in the module if it came to it, or nothing.
std::string FindObstacle(std::span<const std::uint32_t> words,
                         const reflect::PipelineSettings& pipeline);

std::string Name(FaultKind kind);        // "data-race"
std::string Describe(const Site& site);  // "OpLoad %12 at kernel.comp:40"

}  // namespace coopt::simulator
