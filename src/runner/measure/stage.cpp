#include "src/runner/measure/stage.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace coopt::runner {
namespace {

using reflect::ByteRange;
using Ranges = vulkan::Memory::Ranges;

constexpr int kRunsOfVariant = 3;
// Windows resets a GPU after 2 s.
constexpr double kLongestSubmission = 0.2;

bool IsAny(const Ranges& ranges) {
  return std::ranges::any_of(ranges, [](ByteRange range) { return range.size != 0; });
}

Ranges AllOf(const reflect::Launch& launch) {
  Ranges ranges;
  for (std::size_t i = 0; i < launch.buffers.size(); ++i) ranges.push_back({0, launch.SizeOf(i)});
  return ranges;
}

Ranges GivenOf(const reflect::Launch& launch) {
  Ranges ranges;
  for (std::size_t i = 0; i < launch.buffers.size(); ++i) ranges.push_back(launch.Given(i));
  return ranges;
}

// A kernel that copies too much would put filler on filler. So what lies near gets random floats.
reflect::Launch WithNoisyMargins(reflect::Launch launch) {
  constexpr std::uint64_t kNear = 256 << 10;
  const Ranges given = GivenOf(launch);
  launch.TakeInMargins(kNear);
  std::minstd_rand engine(launch.buffers.size());
  for (const auto& [buffer, margins] : launch.margins) {
    const auto strew = [&](std::uint64_t begin, std::uint64_t end) {
      for (std::uint64_t at = begin + begin % 2; at < end; at += 2)
        launch.buffers[buffer][at - margins.before] = static_cast<std::uint8_t>(engine() >> 8);
    };
    strew(margins.before, given[buffer].offset);
    strew(given[buffer].end(), launch.Given(buffer).end());
  }
  return launch;
}

}  // namespace

Stage::Stage(vulkan::Device& device, vulkan::Scanner& scanner, Plan plan,
             std::optional<Tolerance> tolerance)
    : device_(device),
      scanner_(scanner),
      labels_(std::move(plan.labels)),
      tolerance_(tolerance),
      given_(GivenOf(plan.launch)),
      memory_(device, WithNoisyMargins(std::move(plan.launch))),
      changed_(AllOf(launch())) {}

std::uint64_t Stage::bytes() const {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < labels_.size(); ++i) total += launch().SizeOf(i);
  return total;
}

Stage::Bound& Stage::Bind(const Pipeline& pipeline) {
  return bound_.try_emplace(pipeline, device_, pipeline, memory_).first->second;
}

void Stage::MarkChanged(const Ranges& ranges) {
  for (std::size_t i = 0; i < ranges.size(); ++i) changed_[i] = Hull(changed_[i], ranges[i]);
}

double Stage::RunOnce(const Pipeline& pipeline) {
  Bound& bound = Bind(pipeline);
  memory_.Reset(std::exchange(changed_, Ranges(labels_.size())));
  return *(bound.seconds = bound.kernel.Dispatch());
}

Ranges Stage::Scan(const Outputs& outputs, bool margins) {
  Ranges ranges = memory_.FindDifferences(scanner_, outputs, margins);
  MarkChanged(outputs.ranges);
  MarkChanged(ranges);
  return ranges;
}

ByteRange Stage::AroundElements(std::size_t buffer, ByteRange range) const {
  constexpr std::uint64_t kLargestElement = 8;
  if (range.size == 0) return {};
  const std::uint64_t before = std::min(range.offset, kLargestElement);
  return reflect::Intersection({range.offset - before, before + range.size + kLargestElement},
                               {0, launch().SizeOf(buffer)});
}

Differences Stage::Weigh(const Outputs& outputs, const Ranges& ranges) {
  Differences differences;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const ByteRange range = AroundElements(i, ranges[i]);
    if (range.size == 0) continue;
    const auto weigh = [&](ByteRange part, const std::optional<Tolerance>& tolerance) {
      if (part.size == 0) return;
      AddDifferences(labels_[i], part.offset, memory_.Read(outputs, i, part), memory_.Read(i, part),
                     tolerance, differences);
    };
    weigh(range, tolerance_);
    if (!tolerance_ || differences.count != 0) continue;
    // No tolerance covers a write to where the original makes none.
    const ByteRange own = Hull(given_[i], AroundElements(i, expected_.ranges[i]));
    weigh(Intersection(range, {0, own.offset}), std::nullopt);
    weigh(Intersection(range, {own.end(), range.end()}), std::nullopt);
  }
  return differences;
}

Stage::Check Stage::RunOriginal(const Pipeline& pipeline) {
  const double seconds = RunOnce(pipeline);
  expected_ = memory_.Keep(scanner_);
  MarkChanged(expected_.ranges);
  return Repeat(pipeline, {.first_run_seconds = seconds}, expected_);
}

// Margins are large and are not restored between runs, so one look after the last is enough.
Stage::Check Stage::Run(const Pipeline& pipeline) {
  Check check = {.first_run_seconds = RunOnce(pipeline)};
  const Ranges ranges = Scan(expected_, /*margins=*/false);
  check.differences = Weigh(expected_, ranges);
  check = IsAny(ranges) ? Repeat(pipeline, check, memory_.Keep(scanner_))
                        : Repeat(pipeline, check, expected_);
  if (launch().margins.empty()) return check;
  const Ranges with_margins = Scan(expected_, /*margins=*/true);
  if (check.differences.count == 0 && IsAny(with_margins))
    check.differences = Weigh(expected_, with_margins);
  return check;
}

Stage::Check Stage::Repeat(const Pipeline& pipeline, Check check, const Outputs& first) {
  MarkChanged(first.ranges);
  for (int run = 1; run < kRunsOfVariant && check.repeatable; ++run) {
    RunOnce(pipeline);
    const Ranges ranges = Scan(first, /*margins=*/false);
    if (!IsAny(ranges)) continue;
    check.repeatable = Weigh(first, ranges).count == 0;
    if (check.differences.count == 0)
      check.differences.Take(Weigh(expected_, Scan(expected_, /*margins=*/false)));
  }
  return check;
}

Differences Stage::Written() {
  Differences written;
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    const ByteRange range = AroundElements(i, expected_.ranges[i]);
    AddDifferences(labels_[i], range.offset, launch().Contents(i, range),
                   memory_.Read(expected_, i, range), std::nullopt, written);
  }
  return written;
}

std::vector<Bytes> Stage::Expected() {
  std::vector<Bytes> buffers;
  buffers.reserve(labels_.size());
  for (std::size_t i = 0; i < labels_.size(); ++i)
    buffers.push_back(memory_.Read(expected_, i, given_[i]));
  return buffers;
}

std::optional<bool> Stage::MatchesProgram() {
  std::optional<bool> matches;
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    const BufferLabel& label = labels_[i];
    if (!label.after) continue;
    Bytes bytes = memory_.Read(expected_, i, given_[i]);
    for (const reflect::AddressPatch& patch : launch().addresses) {
      if (patch.into == i) WriteBits(Scalar::kU64, 0, &bytes[patch.offset - label.first_kept]);
    }
    matches = matches.value_or(true) && label.after->Matches(bytes);
  }
  return matches;
}

Differences Stage::ExpectedAgainst(const Pipeline& pipeline, const Tolerance& tolerance) {
  RunOnce(pipeline);
  const Ranges ranges = Scan(expected_, /*margins=*/false);
  Differences differences;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const ByteRange range = AroundElements(i, ranges[i]);
    AddDifferences(labels_[i], range.offset, memory_.Read(i, range),
                   memory_.Read(expected_, i, range), tolerance, differences);
  }
  changed_ = AllOf(launch());
  return differences;
}

bool Stage::PrepareSamples(const Pipeline& original) {
  RunOnce(original);
  Bind(original).kernel.Dispatch();
  const bool feeds_on_itself = Weigh(expected_, Scan(expected_, /*margins=*/false)).count != 0;
  feedback_ = feeds_on_itself ? changed_ : Ranges();
  changed_ = AllOf(launch());  // No sample is scanned.
  return feeds_on_itself;
}

double Stage::Sample(const Pipeline& pipeline, std::uint32_t dispatches, bool is_cold) {
  Bound& bound = Bind(pipeline);
  if (!feedback_.empty()) memory_.Reset(feedback_);
  double seconds = 0;
  for (std::uint32_t left = dispatches; left != 0;) {
    const double most =
        std::floor(kLongestSubmission / std::max(bound.seconds.value_or(kLongestSubmission), 1e-9));
    const auto count = static_cast<std::uint32_t>(std::clamp<double>(most, 1, left));
    const double taken =
        is_cold ? bound.kernel.DispatchCold(count, scanner_) : bound.kernel.Dispatch(count);
    bound.seconds = taken / count;
    seconds += taken;
    left -= count;
  }
  return seconds;
}

}  // namespace coopt::runner
