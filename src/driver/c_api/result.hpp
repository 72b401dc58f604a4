#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "coopt/coopt.h"
#include "coopt/result.hpp"

namespace coopt {

// Hands what `make` makes of the words to a C caller. It may throw std::invalid_argument.
coopt_status Deliver(const uint32_t* words, size_t word_count, coopt_result** result,
                     const std::function<Result(std::span<const std::uint32_t>)>& make);

}  // namespace coopt
