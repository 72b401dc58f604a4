// What the checks share: how a fault is worded and placed, and which operands make an address.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/simulator/checks/ordering.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {

// ", in invocation 3 of workgroup 0,0,0"
std::string Whereabouts(const Turn& turn, Lanes lanes);
std::uint64_t PlaceOfLanes(const Turn& turn, Lanes lanes);

// A fault of these invocations, and not of some memory.
void Report(const Turn& turn, FaultKind kind, Lanes lanes, const char* problem);

// A fault at one word of memory. `other` is a second step, or 0.
void Report(const Turn& turn, FaultKind kind, const Piece& piece, std::uint64_t word,
            std::uint32_t other, const std::function<std::string()>& describe);

// "subgroup 1 writes"
std::string WhoDoesWhat(const Access& access, const Piece& piece);

// Of a barrier or an atomic.
Semantics SemanticsOf(const Turn& turn);

// The pointer that a step accesses, with the layout and the stride of a matrix.
std::vector<const Value*> AddressOperandsOf(const Step& step);

}  // namespace coopt::simulator
