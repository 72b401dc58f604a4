#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coopt {

// An instruction that a remark is about.
struct Site {
  std::string opcode;    // "OpCooperativeMatrixLoadKHR"
  std::uint32_t id = 0;  // Its result; for a store, its pointer; for a loop or a branch, its block.
                         // Ids of the input are kept, and copies made by unrolling get new ones.
  std::string name;      // From OpName, or empty. Any bytes: escape it before showing it.
  std::string file;      // From OpLine or DebugLine, or empty. Any bytes, too.
  std::uint32_t line = 0;
};

// One decision of a pass.
struct Remark {
  enum class Kind { kApplied, kMissed };

  Kind kind = Kind::kApplied;
  std::string pass;             // "promote"
  std::string reason;           // A stable code, listed in docs/passes.md: "dynamic-element-index".
  std::string message;          // For people; its wording may change.
  Site site;                    // Its opcode is empty when the remark is about the whole module.
  std::optional<Site> blocker;  // For a missed rewrite, what stands in its way.
  std::optional<Site>
      related;  // For an applied one, where its value comes from, or what it serves.
};

// The reason of the remark that says that a rewrite went wrong, and so none was made. It is given
// even without Options::remarks.
inline constexpr std::string_view kAbandonedReason = "rewrite-abandoned";

// What a module holds. Loads and stores are the cooperative-matrix ones, tensor forms included.
struct Counts {
  std::uint32_t words = 0;
  std::uint32_t instructions = 0;
  std::uint32_t matrix_variables = 0;  // Function variables that hold a matrix.
  std::uint32_t matrix_loads = 0;
  std::uint32_t matrix_stores = 0;
  std::uint32_t multiply_adds = 0;
  std::uint32_t loop_matrix_loads = 0;  // Those inside a loop.
  std::uint32_t loop_matrix_stores = 0;
  std::uint32_t loops = 0;

  bool operator==(const Counts&) const = default;
};

struct Statistics {
  Counts before;
  Counts after;
  // How often each rewrite was made, by "pass.reason": "number.load-reused".
  std::map<std::string, std::uint32_t> rewrites;
};

enum class Status {
  kOk,
  kBadOptions,     // An unknown pass or environment, or a value that does not suit its constant.
  kInvalidInput,   // Not SPIR-V, cut short, too new for the linked SPIRV-Tools, or invalid.
  kInvalidOutput,  // With spirv-opt's passes in the list, the result does not validate.
  kPassFailed,     // A pass gave up, for lack of ids or memory for instance.
};

struct Result {
  Status status = Status::kOk;
  std::string error;                 // Names the cause unless status is kOk.
  std::vector<std::uint32_t> words;  // In host byte order. Empty unless status is kOk.
  bool changed = false;              // If false, `words` is the input.
  std::vector<Remark> remarks;
  Statistics statistics;

  bool ok() const { return status == Status::kOk; }
};

}  // namespace coopt
