#include "src/runner/tune/lattice.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace coopt::runner {

std::optional<Choice> Lattice::Moved(Choice choice, std::size_t axis, std::ptrdiff_t steps) const {
  const std::vector<std::size_t>& order = orders_[axis];
  std::size_t& option = choice[choice.size() - axes() + axis];
  const std::ptrdiff_t rank = std::ranges::find(order, option) - order.begin() + steps;
  if (rank < 0 || rank >= std::ssize(order)) return std::nullopt;
  option = order[rank];
  return choice;
}

// The nearest allowed point that keeps the value of `moved`.
std::optional<Choice> Lattice::Mended(const Choice& choice, std::size_t moved) const {
  constexpr std::size_t kMostLooks = 500;
  std::vector<Choice> queue = {choice};
  std::set<Choice> seen = {choice};
  for (std::size_t next = 0; next < std::min(queue.size(), kMostLooks); ++next) {
    if (allows_(queue[next])) return queue[next];
    for (std::size_t axis = 0; axis < axes(); ++axis) {
      for (const int step : {1, -1}) {
        const std::optional<Choice> other =
            axis != moved ? Moved(queue[next], axis, step) : std::nullopt;
        if (other && seen.insert(*other).second) queue.push_back(*other);
      }
    }
  }
  return std::nullopt;
}

std::vector<Choice> Lattice::Along(const Choice& center,
                                   const std::vector<std::ptrdiff_t>& distances) const {
  std::vector<Choice> choices;
  for (const std::ptrdiff_t distance : distances) {
    for (const int direction : {1, -1}) {
      for (std::size_t axis = 0; axis < axes(); ++axis) {
        std::optional<Choice> choice = Moved(center, axis, direction * distance);
        if (choice) choice = Mended(*choice, axis);
        if (choice) choices.push_back(*choice);
      }
    }
  }
  return choices;
}

std::vector<Choice> Lattice::Leaps(const Choice& center) const {
  std::size_t longest = 0;
  for (const std::vector<std::size_t>& order : orders_) longest = std::max(longest, order.size());
  std::vector<std::ptrdiff_t> distances;
  for (std::size_t distance = 2; distance < longest;
       distance += std::max<std::size_t>(distance / 3, 1))
    distances.push_back(static_cast<std::ptrdiff_t>(distance));
  return Along(center, distances);
}

std::vector<Choice> Lattice::Diagonals(const Choice& center) const {
  std::vector<Choice> choices;
  for (const auto& [first, second] : {std::pair{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
    for (std::size_t one = 0; one < axes(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        std::optional<Choice> choice = Moved(center, one, first);
        if (choice) choice = Moved(*choice, other, second);
        if (choice && allows_(*choice)) choices.push_back(*choice);
      }
    }
  }
  return choices;
}

std::vector<Choice> Lattice::Scattered(const Choice& center) const {
  constexpr std::size_t kMostLooks = 20'000, kSmall = 64, kFew = 8;
  double points = 1;
  for (const std::vector<std::size_t>& order : orders_) points *= static_cast<double>(order.size());
  // A search that goes on must meet the same points.
  std::mt19937_64 engine;  // NOLINT(bugprone-random-generator-seed)
  std::vector<Choice> choices;
  for (std::size_t look = 0;
       static_cast<double>(look) < std::min<double>(points, kMostLooks) && choices.size() <= kSmall;
       ++look) {
    Choice choice = center;
    for (std::size_t axis = 0, rest = look; axis < axes(); rest /= orders_[axis++].size())
      choice[choice.size() - axes() + axis] =
          (points <= kMostLooks ? rest : engine()) % orders_[axis].size();
    if (allows_(choice)) choices.push_back(choice);
  }
  if (choices.size() <= kSmall) return choices;
  choices.clear();
  for (std::size_t look = 0; look < kMostLooks && choices.size() < kFew; ++look) {
    Choice choice = center;
    for (std::size_t axis = 0; axis < axes(); ++axis)
      choice[choice.size() - axes() + axis] = engine() % orders_[axis].size();
    if (allows_(choice)) choices.push_back(choice);
  }
  return choices;
}

}  // namespace coopt::runner
