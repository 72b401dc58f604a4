// Linking heap.cpp replaces operator new, for the shared libraries too.
#pragma once

#include <cstddef>
#include <functional>

namespace coopt::bench {

// The most bytes that were allocated at once during the work, beyond those before it. For one
// thread. Outside this call nothing is counted, so timings are not disturbed.
std::size_t PeakHeapBytes(const std::function<void()>& work);

}  // namespace coopt::bench
