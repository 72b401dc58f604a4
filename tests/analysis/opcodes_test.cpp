// Holds the table of effects against SPIRV-Headers' grammar, so that a new opcode gets a decision.
#include "src/analysis/opcodes.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/support/compile.hpp"

namespace coopt::test {
namespace {

using analysis::Behavior;

struct GrammarEntry {
  std::string name;
  std::string category;
  Behavior behavior;
  bool has_result;
};

std::vector<GrammarEntry> ReadGrammar() {
  const auto grammar = nlohmann::json::parse(std::ifstream(COOPT_SPIRV_GRAMMAR));
  std::vector<GrammarEntry> entries;
  for (const auto& instruction : grammar.at("instructions")) {
    const std::size_t opcode = instruction.at("opcode");
    entries.push_back(
        {instruction.at("opname"), instruction.at("class"),
         opcode < analysis::kBehaviors.size() ? analysis::kBehaviors[opcode] : Behavior::kUnknown,
         std::ranges::any_of(
             instruction.value("operands", nlohmann::json::array()),
             [](const auto& each) { return each.at("kind") == "IdResult"; })});
  }
  return entries;
}

std::set<std::string> ReadClobbers() {
  std::set<std::string> names;
  std::ifstream file(SourcePath("tests/analysis/clobbers.txt"));
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    names.insert(std::istream_iterator<std::string>(words), {});
  }
  return names;
}

TEST(Opcodes, EachIsInTheTableOrKnownToBeLeftOut) {
  // These stand outside functions, or belong to OpenCL.
  const std::set<std::string> elsewhere = {
      "Annotation",          "Constant-Creation", "Debug", "Extension",
      "Mode-Setting",        "Type-Declaration",  "Graph", "Pipe",
      "Device-Side_Enqueue", "@exclude"};
  const std::set<std::string> clobbers = ReadClobbers();
  for (const GrammarEntry& entry : ReadGrammar()) {
    if (elsewhere.contains(entry.category)) continue;
    if (entry.name.starts_with("OpRayQuery") || entry.name.starts_with("OpHitObject")) {
      EXPECT_EQ(entry.behavior, Behavior::kUnknown) << entry.name;
      continue;
    }
    EXPECT_EQ(entry.behavior == Behavior::kUnknown, clobbers.contains(entry.name))
        << entry.name << " belongs in src/analysis/opcodes.cpp or in clobbers.txt, and not in both";
  }
}

// The table lists runs of opcodes, which a new one could fall into.
TEST(Opcodes, EffectsFitTheClassInTheGrammar) {
  using enum Behavior;
  const std::map<std::string, std::set<Behavior>> allowed = {
      {"Arithmetic", {kPure, kCallback}},
      {"Atomic", {kAtomic}},
      {"Barrier", {kControlBarrier, kMemoryBarrier}},
      {"Bit", {kPure}},
      {"Composite", {kPure}},
      {"Control-Flow", {kControl, kValue}},
      {"Conversion", {kPure}},
      {"Derivative", {kTangled}},
      {"Group", {kTangled}},
      {"Non-Uniform", {kTangled}},
      {"Relational_and_Logical", {kPure}}};
  for (const GrammarEntry& entry : ReadGrammar()) {
    if (entry.behavior == kPure || entry.behavior == kValue) {
      EXPECT_TRUE(entry.has_result) << entry.name;
    }
    if (const auto found = allowed.find(entry.category);
        found != allowed.end() && entry.behavior != kUnknown) {
      EXPECT_TRUE(found->second.contains(entry.behavior)) << entry.name;
    }
  }
}

}  // namespace
}  // namespace coopt::test
