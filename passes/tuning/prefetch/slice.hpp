// The part of a trip's head that some of its loads depend on: their addresses, and every branch
// that decides whether they run. A copy of it makes just those loads, ahead of their trip.
//
//   loop { if (k >= n) break;             do { if (k >= n) break;
//          if (ok) s[i] = p[k + i];            if (ok) p[k + i];
//          barrier; <end> tail }          } while (false)
#pragma once

#include "passes/support/cloner.hpp"
#include "passes/support/context.hpp"

namespace coopt::passes {

class Slice {
 public:
  // The head is what comes before `end`. Every trip that goes on passes that, and it lies in no
  // construct within the loop. Nothing leaves the loop but by its merge. `barrier` is one that
  // is sure to run in each trip before `end`, or null.
  Slice(FunctionAnalyses& analyses, const Loop& loop, const Instruction& end,
        const Instruction* barrier);

  analysis::MaybeConflict WhatChanges(const Access& load) const {
    return analyses_.interference().Advancing(load, loop_, barrier_);
  }

  // Each returns what cannot be computed ahead, and then adds nothing. The exits come first.
  const Instruction* AddExits();
  const Instruction* Add(const Instruction& load);

  // For a new instruction whose operands are in the slice, in a construct that is.
  void Include(const Instruction& instruction) { needed_.insert(&instruction); }

  // Blocks that belong to no function yet. `exit` is empty.
  struct Copy {
    std::vector<Block*> blocks;
    const Block* entry = nullptr;
    Block* exit = nullptr;
  };
  // To run just before the loop.
  Copy ForFirstTrip() const;
  // To run at `end`. It loads nothing unless there will be a next trip.
  Copy ForNextTrip() const;

 private:
  using Construct = analysis::Construct;

  bool IsInHead(const Instruction& each) const {
    return loop_.Contains(each) && each.position < end_.position;
  }
  bool IsInTail(const Instruction& each) const { return loop_.Contains(each) && !IsInHead(each); }
  bool IsKept(const Construct& construct) const {
    return needed_.contains(construct.header->merge());
  }
  bool CanBeRepeated(const Instruction& instruction) const;

  void Need(const Instruction& instruction);
  void NeedOperands(const Instruction& instruction);
  const Instruction* Settle();
  const Instruction* Visit(const Instruction& instruction);
  void VisitConstruct(const Construct& construct);
  const Instruction* FindBlockerInTail(Id value);

  Copy Open() const;
  Id ComputeFromTail(Id value, Cloner& cloner, Block& block) const;
  void CopyHead(Copy& copy, Block& from, Cloner& cloner) const;

  FunctionAnalyses& analyses_;
  ir::Module& module_;
  const analysis::Cfg& cfg_;
  const Loop& loop_;
  const Instruction& end_;
  const Instruction* barrier_;
  std::vector<analysis::LoopShape::Test> tests_in_tail_;
  std::unordered_set<const Instruction*> needed_;  // A construct's merge instruction stands for it.
  std::vector<const Instruction*> unsettled_;
  std::unordered_set<const Instruction*> repeatable_in_tail_;
};

}  // namespace coopt::passes
