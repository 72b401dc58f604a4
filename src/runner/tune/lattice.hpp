// Where to look next among constants. Their values have an order, so near ones tend to be alike.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace coopt::runner {

// One option for each axis. Option 0 changes nothing, so all of those are the original.
using Choice = std::vector<std::size_t>;

// The last axes of a Choice. It gives only points that are allowed, the likeliest first.
class Lattice {
 public:
  // `orders` has the options of each axis by rising value.
  Lattice(std::vector<std::vector<std::size_t>> orders, std::function<bool(const Choice&)> allows)
      : orders_(std::move(orders)), allows_(std::move(allows)) {}

  std::size_t axes() const { return orders_.size(); }

  // One step along an axis. Where that is not allowed, others give way.
  std::vector<Choice> Steps(const Choice& center) const { return Along(center, {1}); }
  std::vector<Choice> Leaps(const Choice& center) const;
  // One step along each of two axes.
  std::vector<Choice> Diagonals(const Choice& center) const;
  // All of a small space, or a few from anywhere in a large one. They are the same for any center.
  std::vector<Choice> Scattered(const Choice& center) const;

 private:
  std::optional<Choice> Moved(Choice choice, std::size_t axis, std::ptrdiff_t steps) const;
  std::optional<Choice> Mended(const Choice& choice, std::size_t moved) const;
  std::vector<Choice> Along(const Choice& center,
                            const std::vector<std::ptrdiff_t>& distances) const;

  std::vector<std::vector<std::size_t>> orders_;
  std::function<bool(const Choice&)> allows_;
};

}  // namespace coopt::runner
