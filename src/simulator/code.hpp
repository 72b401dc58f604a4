// A module, decoded for one pipeline.
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "src/simulator/registers.hpp"
#include "src/simulator/simulator.hpp"

namespace coopt::simulator {

class Code {
 public:
  Code(std::span<const std::uint32_t> words, const reflect::PipelineSettings& pipeline);

  const ir::Module& module() const { return *module_; }
  Site SiteOf(const Step& step) const;
  std::string NameOf(Id id) const;
  [[noreturn]] void Refuse(const Step& step, const std::string& why) const;

  std::uint32_t invocations() const { return local_size[0] * local_size[1] * local_size[2]; }
  std::uint32_t subgroups() const { return (invocations() + subgroup_size - 1) / subgroup_size; }

  // A construct's merge comes after all of its blocks, and a loop's continue target after its body.
  // Step 0 stands for none.
  std::vector<Step> steps;
  std::vector<std::uint32_t> variables;  // The steps that declare those outside functions.
  // Of one invocation, with the constants. A variable's contents follow its pointer.
  Registers first_registers;
  std::uint32_t first_in_functions = 0;
  std::uint32_t entry_point = 0;
  std::array<std::uint32_t, 3> local_size = {1, 1, 1};
  std::uint32_t subgroup_size;
  bool has_vulkan_memory_model = true;
  struct Loop {
    std::uint32_t header = 0;  // Its first step.
    std::uint32_t parent = 0;
  };
  std::vector<Loop> loops = {{}};  // Loop 0 stands for none.
  // The first of the cells in which a callback leaves its result.
  static constexpr std::uint32_t kMaxReturnedCells = 8;
  std::uint32_t returned = 0;

 private:
  class Decoder;

  std::unique_ptr<ir::Module> module_;
  Types types_;
  std::vector<Value> values_;  // By id.
  std::unordered_map<Id, const ir::Instruction*> names_;
  std::deque<std::string> reasons_;  // That obstacles point to.
};

}  // namespace coopt::simulator
