#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

namespace coopt::ir {

// A vector of plain values that allocates only beyond `kInPlace` of them.
template <typename T, std::size_t kInPlace>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() = default;
  SmallVector(std::initializer_list<T> values) {
    for (const T& value : values) push_back(value);
  }

  T* begin() { return spilled_.empty() ? in_place_.data() : spilled_.data(); }
  const T* begin() const { return spilled_.empty() ? in_place_.data() : spilled_.data(); }
  T* end() { return begin() + size(); }
  const T* end() const { return begin() + size(); }
  std::size_t size() const { return spilled_.empty() ? size_ : spilled_.size(); }
  bool empty() const { return size() == 0; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  const T& back() const { return end()[-1]; }
  bool operator==(const SmallVector& other) const { return std::ranges::equal(*this, other); }

  void push_back(T value) {
    if (spilled_.empty() && size_ < kInPlace) {
      in_place_[size_++] = value;
      return;
    }
    if (spilled_.empty()) spilled_.assign(in_place_.begin(), in_place_.end());
    size_ = 0;
    spilled_.push_back(value);
  }
  void pop_back() {
    if (spilled_.empty()) {
      --size_;
    } else {
      spilled_.pop_back();
    }
  }
  T* insert(T* place, T value) {
    const auto index = place - begin();
    push_back(value);
    std::move_backward(begin() + index, end() - 1, end());
    return &(begin()[index] = value);
  }
  void erase(T* place) {
    std::move(place + 1, end(), place);
    pop_back();
  }

 private:
  std::array<T, kInPlace> in_place_{};
  std::size_t size_ = 0;    // Of those in place.
  std::vector<T> spilled_;  // All of them, or none.
};

}  // namespace coopt::ir
