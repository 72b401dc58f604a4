#include "bench/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

bool counting = false;
std::ptrdiff_t live_bytes = 0;
std::ptrdiff_t peak_bytes = 0;

void* Counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (counting) {
    live_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(block));
    peak_bytes = std::max(peak_bytes, live_bytes);
  }
  return block;
}

void Release(void* block) {
  if (counting) live_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  std::free(block);
}

}  // namespace

// The array and nothrow forms call these.
void* operator new(std::size_t size) { return Counted(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return Counted(memalign(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* block) noexcept { Release(block); }
void operator delete(void* block, std::size_t) noexcept { Release(block); }
void operator delete(void* block, std::align_val_t) noexcept { Release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { Release(block); }

namespace coopt::bench {

std::size_t PeakHeapBytes(const std::function<void()>& work) {
  live_bytes = peak_bytes = 0;
  counting = true;
  work();
  counting = false;
  return peak_bytes;
}

}  // namespace coopt::bench
