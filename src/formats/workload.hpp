// How to run a module: what the module itself cannot say. docs/workloads.md has the file format.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "coopt/profile.hpp"
#include "src/formats/digest.hpp"
#include "src/io/error.hpp"
#include "src/reflect/launch.hpp"

namespace coopt::formats {

using coopt::Tolerance;

using io::Error;
using ir::Scalar;
using reflect::Bytes;

// A push constant, or an item of a buffer that is given value by value.
struct Value {
  Scalar type = Scalar::kU32;
  std::uint64_t bits = 0;
  std::optional<std::uint64_t> offset;  // Empty: after the previous value, aligned to its size.
  std::string address;                  // If set, the value is the address of this buffer.
  std::string name;                     // For readers only.
  std::uint64_t plus = 0;               // For an address: bytes from that buffer's start.
};

struct RandomContents {
  std::optional<std::array<double, 2>> range;  // Empty: one that suits the type.
  std::vector<double> special;  // Values for some of its floats, alone and in long runs.
  std::uint64_t row = 0;        // If given, those runs are whole rows of so many elements.
};
struct ConstantContents {
  double value = 0;
};
struct FileContents {
  std::filesystem::path path;
};
using ListedContents = std::vector<Value>;

struct BufferDescription {
  std::string name;
  std::vector<reflect::Slot> slots;  // None if it is reached by address only.
  std::optional<Scalar> type;        // Empty: as the module declares it.
  std::optional<std::uint64_t> count;
  std::optional<std::uint64_t> bytes;
  std::variant<RandomContents, ConstantContents, FileContents, ListedContents> contents;
  std::optional<std::array<std::uint32_t, 3>> extent;  // For an image.
  std::string place;                                   // Where it was described, for errors.
  std::map<reflect::Slot, reflect::ByteRange> parts;   // Those of its slots that get only a part.
  std::uint64_t offset = 0;                            // Where it lay in the program's memory.
  std::optional<std::vector<Value>> addresses;         // If set, all that it holds.
  // The hash of its bytes after the program's own dispatch, with 0 for its addresses.
  std::optional<Digest> after;
  // If set, a file that says which of its words that dispatch changed.
  std::filesystem::path changed;
  // If set, the file holds only these of its bytes, and the rest are filler. `after` and `changed`
  // are then of these alone.
  std::optional<reflect::ByteRange> kept;
};

struct SpecSetting {
  std::string text;   // Read by the constant's type.
  std::string name;   // For readers only.
  std::string place;  // Where it was given, for errors.
};

struct Workload {
  std::string entry_point;
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  std::uint32_t subgroup_size = 0;
  std::map<std::uint32_t, SpecSetting> spec;
  std::vector<Value> push;
  std::vector<BufferDescription> buffers;
  std::uint64_t seed = 1;
  double operations = 0;  // In one dispatch; 0 if unknown.
  std::optional<Tolerance> tolerance;
  // Of the command line: special values for the random buffer of that name, or with none for all.
  std::map<std::string, std::vector<double>> special;
  bool open_subgroup_size = false;
  std::set<std::string> robustness;  // The names of Vulkan's features.
  bool dispatch_base = true;         // The ids of its workgroups may start from a base.
  std::optional<std::set<std::string>>
      flags;  // Of the pipeline. Empty: those that the module needs.
};

struct JsonNode;
std::set<std::string> ReadPipelineFlags(const JsonNode& list);

// Errors name `origin`, the line and the key. Files are relative to the folder of `origin`.
Workload ParseWorkload(std::string_view bytes, const std::filesystem::path& origin);

std::string FormatWorkload(const Workload& workload);

}  // namespace coopt::formats
