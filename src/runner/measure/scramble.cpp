#include "src/runner/measure/scramble.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "src/formats/contents.hpp"
#include "src/runner/measure/outputs.hpp"
#include "src/runner/measure/ratio.hpp"

namespace coopt::runner {
namespace {

// Bytes that the launch gives, by their offsets in the whole buffer.
struct Stretch {
  std::size_t buffer = 0;
  reflect::ByteRange range;
  std::vector<reflect::Field> fields;
  bool is_read = true;
};

std::vector<Stretch> StretchesOf(const Words& words, const Workload& workload, const Plan& plan) {
  const reflect::Launch& launch = plan.launch;
  const auto reach = launch.addresses.empty() ? ReachOf(words, workload) : std::nullopt;
  const reflect::ModuleInfo module =
      reflect::Reflect(words, formats::ResolveSettings(workload, words).spec, workload.entry_point);
  std::vector<Stretch> stretches;
  stretches.reserve(launch.addresses.size() + launch.bindings.size());
  for (const reflect::AddressPatch& patch : launch.addresses)
    stretches.push_back(
        {patch.buffer, launch.Given(patch.buffer), plan.labels[patch.buffer].fields});
  for (const auto& [slot, buffer] : launch.bindings) {
    const reflect::Slot first = {slot.set, slot.binding};
    const auto resource = std::ranges::find(module.resources, first, &reflect::Resource::slot);
    if (resource == module.resources.end()) continue;
    const bool is_followed = reach && (resource->kind == reflect::ResourceKind::kStorageBuffer ||
                                       resource->kind == reflect::ResourceKind::kUniformBuffer);
    if (is_followed && !reach->contains(first)) continue;
    Stretch stretch = {buffer, {0, launch.SizeOf(buffer)}, plan.labels[buffer].fields};
    if (launch.parts.contains(slot)) {
      stretch = {buffer, launch.parts.at(slot), resource->layout.fields};
      for (reflect::Field& field : stretch.fields) field.offset += stretch.range.offset;
    }
    if (is_followed) {
      const auto [begin, end, is_read] = reach->at(first);
      const std::uint64_t last = std::min(end, stretch.range.size), start = std::min(begin, last);
      stretch.range = {stretch.range.offset + start, last - start};
      stretch.is_read = is_read;
    }
    stretch.range = Intersection(stretch.range, launch.Given(buffer));
    stretches.push_back(std::move(stretch));
  }
  return stretches;
}

class Scrambler {
 public:
  Scrambler(reflect::Launch& launch, std::uint64_t seed) : launch_(launch), engine_(~seed) {}

  std::span<std::uint8_t> BytesOf(const Stretch& stretch) const {
    if (stretch.range.size == 0) return {};
    return std::span(launch_.buffers[stretch.buffer])
        .subspan(stretch.range.offset - launch_.MarginsOf(stretch.buffer).before,
                 stretch.range.size);
  }

  void FillWithNoise(const Stretch& stretch) {
    std::ranges::generate(BytesOf(stretch), [&] { return static_cast<std::uint8_t>(engine_()); });
  }

  // Each is a NaN as any kind of float, so that not even a product with 0 hides a stray read.
  void FillWithNans(std::size_t buffer) {
    std::uint64_t offset = launch_.MarginsOf(buffer).before;
    for (std::uint8_t& byte : launch_.buffers[buffer])
      byte = offset++ % 2 == 0 ? static_cast<std::uint8_t>(engine_() | 0xF1) : 0xFF;
  }

  // Sizes only shrink, so that nothing overflows that did not. Masks keep their infinities.
  void VaryFloats(const Stretch& stretch, const reflect::Field& field) {
    constexpr std::size_t kSample = 4096;
    std::vector<double> sizes;
    bool has_negatives = false;
    ForEach(stretch, field, [&](const std::uint8_t* bytes) {
      const double value = Decode(field.type, ReadBits(field.type, bytes));
      has_negatives |= value < 0;
      if (sizes.size() < kSample && std::isnormal(value)) sizes.push_back(std::abs(value));
    });
    const double usual = sizes.empty() ? 1 : Quantile(sizes, 0.5);
    ForEach(stretch, field, [&](std::uint8_t* bytes) {
      const double value = Decode(field.type, ReadBits(field.type, bytes));
      if (std::isinf(value)) return;
      const std::uint64_t dice = engine_();
      const double share = 0.5 + static_cast<double>(dice >> 12) * 0x1p-53;
      const double sign = has_negatives && dice % 2 != 0 ? -1 : 1;
      WriteBits(field.type,
                Encode(field.type, sign * share * (std::isnormal(value) ? std::abs(value) : usual)),
                bytes);
    });
  }

  void VaryIntegers(const Stretch& stretch, const reflect::Field& field, std::uint8_t bits) {
    ForEach(stretch, field, [&](std::uint8_t* bytes) { *bytes ^= engine_() & bits; });
  }

 private:
  void ForEach(const Stretch& stretch, const reflect::Field& field, const auto& visit) const {
    const std::span<std::uint8_t> bytes = BytesOf(stretch);
    if (const auto rest = RestOf(field, stretch.range.offset))
      formats::ForEachOffset(*rest, bytes.size(),
                             [&](std::uint64_t offset) { visit(&bytes[offset]); });
  }

  reflect::Launch& launch_;
  std::mt19937_64 engine_;
};

}  // namespace

std::optional<std::map<reflect::Slot, reflect::Reach>> ReachOf(const Words& words,
                                                               const Workload& workload) {
  reflect::DispatchFacts facts = {formats::ResolveSettings(workload, words).spec, workload.groups,
                                  formats::PackValues(workload.push)};
  const reflect::ModuleInfo module = reflect::Reflect(words, facts.spec, workload.entry_point);
  facts.push_constants.resize(module.push_constants.size);
  if (workload.subgroup_size != 0)
    facts.least_subgroup_size = facts.most_subgroup_size = workload.subgroup_size;
  return FindReach(words, module, facts);
}

void Scramble(const Words& words, const Workload& workload, bool varies_integers, Plan& plan) {
  const std::vector<Stretch> stretches = StretchesOf(words, workload, plan);
  constexpr std::uint64_t kNear = 16 << 20;
  plan.launch.TakeInMargins(kNear);
  for (const auto& [buffer, margins] : plan.launch.margins)
    plan.labels[buffer].first_kept = margins.before;
  Scrambler scrambler(plan.launch, workload.seed);
  std::vector<Bytes> inputs;
  inputs.reserve(stretches.size());
  for (const Stretch& each : stretches) {
    const auto bytes = each.is_read ? scrambler.BytesOf(each) : std::span<std::uint8_t>();
    inputs.emplace_back(bytes.begin(), bytes.end());
  }
  for (std::size_t buffer = 0; buffer < plan.labels.size(); ++buffer)
    scrambler.FillWithNans(buffer);
  for (const Stretch& each : stretches) {
    if (!each.is_read) scrambler.FillWithNoise(each);
  }
  for (std::size_t i = 0; i < stretches.size(); ++i)
    std::ranges::copy(inputs[i], scrambler.BytesOf(stretches[i]).begin());
  for (const Stretch& input : stretches) {
    // Beside floats, what is declared as an integer may be one of them in another view.
    const std::uint8_t bits =
        std::ranges::any_of(input.fields, ir::IsFloat, &reflect::Field::type) ? 0x01 : 0xFF;
    for (const reflect::Field& field : input.fields) {
      if (!input.is_read || field.pointee) continue;
      if (IsFloat(field.type)) {
        scrambler.VaryFloats(input, field);
      } else if (varies_integers) {
        scrambler.VaryIntegers(input, field, bits);
      }
    }
  }
  for (BufferLabel& label : plan.labels) label.after.reset();
}

}  // namespace coopt::runner
