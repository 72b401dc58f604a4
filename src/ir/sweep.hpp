// A list of blocks or instructions that fetches ahead while it is iterated. In a function that no
// longer fits the processor's caches, a sweep would otherwise wait for memory at every step.
#pragma once

#include <iterator>
#include <span>
#include <type_traits>

namespace coopt::ir {

template <typename T>
class Sweep : public std::span<T* const> {
 public:
  class Iterator {
   public:
    using value_type = T*;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(T* const* at, T* const* fetch_end) : at_(at), fetch_end_(fetch_end) {}

    T* const& operator*() const { return *at_; }
    bool operator==(const Iterator& other) const { return at_ == other.at_; }
    [[gnu::always_inline]] Iterator& operator++() {
      if (++at_ < fetch_end_) FetchAhead();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }

   private:
    // GCC drops a call whose only effect is a prefetch, so these two must be inlined first.
    [[gnu::always_inline]] static void Fetch([[maybe_unused]] const void* object) {
#ifdef __GNUC__
      constexpr int kCacheLine = 64;
      __builtin_prefetch(object);
      __builtin_prefetch(static_cast<const char*>(object) + kCacheLine);
#endif
    }

    [[gnu::always_inline]] void FetchAhead() const {
      Fetch(at_[kAhead]);
      // A block's list can be read once the block has arrived, and so on.
      if constexpr (requires { at_[0]->instructions; }) {
        Fetch(static_cast<const void*>(at_[kAhead * 2 / 3]->instructions.data()));
        for (const auto* instruction : at_[kAhead / 3]->instructions) Fetch(instruction);
      }
    }

    T* const* at_ = nullptr;
    T* const* fetch_end_ = nullptr;
  };

  Sweep(std::span<T* const> items) : std::span<T* const>(items) {}

  Iterator begin() const {
    return {this->data(), this->data() + (this->size() < kFewest ? 0 : this->size() - kAhead)};
  }
  Iterator end() const { return {this->data() + this->size(), nullptr}; }

 private:
  static constexpr std::size_t kAhead = 36;
  // Shorter lists are in the caches anyway.
  static constexpr std::size_t kFewest = 8192;
};

}  // namespace coopt::ir

template <typename T>
inline constexpr bool std::ranges::enable_borrowed_range<coopt::ir::Sweep<T>> = true;
