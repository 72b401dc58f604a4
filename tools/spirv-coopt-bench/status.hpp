// The exit statuses.
#pragma once

namespace coopt::bench {

inline constexpr int kEqual = 0, kFailed = 1, kDifferent = 2, kOwnFault = 3;

inline constexpr const char* kValidationFailed = "the validation layer complained";

}  // namespace coopt::bench
