// Tensor layouts and views, and the loads and stores through them.
#pragma once

#include "src/simulator/turn.hpp"

namespace coopt::simulator {

// Each is null unless the load or store has it.
struct TensorOperands {
  const Value* view;
  const Value* decode;
  const Value* decode_vector;  // Its type is that of the function's result.
};
TensorOperands TensorOperandsOf(const Step& step);

// Of the layout of a load or store.
std::uint32_t InnermostBlockSize(const Turn& turn);

}  // namespace coopt::simulator
