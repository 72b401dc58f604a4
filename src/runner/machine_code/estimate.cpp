#include "src/runner/machine_code/estimate.hpp"

#include <algorithm>
#include <cctype>

#include "coopt/coopt.hpp"

namespace coopt::runner {
namespace {

// For each of kFigures, the drivers' names in lower case. A driver's matches are added up.
constexpr std::array<std::string_view, kFigures.size()> kDriverNames = {
    "|instructions|instruction count|",
    "|vgprs|number of gprs|register count|grf registers|registers used|numusedvgprs|",
    "|spilled vgprs|spilled sgprs|spills to memory|spill count|",
    "|subgroups per simd|max warps/sm|max waves per core|",
    "|latency|static cycle count|cycle count|"};

// NVIDIA's own driver gives two of the figures only as sizes in bytes.
struct SizeOfFigure {
  std::string_view name;
  std::string_view figure;
  double bytes_each;
};
constexpr SizeOfFigure kSizes[] = {{"Binary Size", "instructions", 16},
                                   {"Stack Size", "spills", 4},
                                   {"Local Memory Size", "spills", 4}};

}  // namespace

std::optional<double> Estimate::Figure(std::string_view which) const {
  return figures.at(std::ranges::find(kFigures, which) - kFigures.begin());
}

std::array<std::optional<double>, kFigures.size()> CommonFigures(
    std::span<const vulkan::Statistic> statistics) {
  std::array<std::optional<double>, kFigures.size()> figures;
  for (const vulkan::Statistic& statistic : statistics) {
    std::string key = "|" + statistic.name + "|";
    for (char& c : key) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    for (std::size_t i = 0; i < figures.size(); ++i) {
      if (kDriverNames[i].find(key) == std::string_view::npos) continue;
      figures[i] = figures[i].value_or(0) + statistic.value;
    }
  }
  const auto counted = figures;
  for (const vulkan::Statistic& statistic : statistics) {
    const auto* size = std::ranges::find(kSizes, statistic.name, &SizeOfFigure::name);
    if (size == std::end(kSizes)) continue;
    const auto i = std::ranges::find(kFigures, size->figure) - kFigures.begin();
    if (!counted[i]) figures[i] = figures[i].value_or(0) + statistic.value / size->bytes_each;
  }
  return figures;
}

std::vector<Estimate> EstimateVariants(const vulkan::Device& device,
                                       const std::vector<Variant>& variants,
                                       const Workload& workload) {
  std::vector<Estimate> estimates;
  for (const Variant& variant : variants) {
    Estimate estimate = {.name = variant.name,
                         .identical = !estimates.empty() && variant.words == variants[0].words,
                         .made_for = variant.made_for,
                         .counts = Count(variant.words)};
    const auto twin = static_cast<std::size_t>(
        std::ranges::find(variants, variant.words, &Variant::words) - variants.begin());
    if (twin < estimates.size()) {
      estimate.statistics = estimates[twin].statistics;
      estimate.listings = estimates[twin].listings;
    } else {
      const vulkan::Pipeline pipeline(device,
                                      WithoutUnusedCapabilities(variant.words, device.info()),
                                      formats::ResolveSettings(workload, variant.words),
                                      /*capture_statistics=*/true);
      estimate.statistics = pipeline.Statistics();
      estimate.listings = pipeline.Listings();
    }
    estimate.figures = CommonFigures(estimate.statistics);
    estimate.main_loop = CountMainLoop(estimate.listings);
    estimates.push_back(std::move(estimate));
  }
  return estimates;
}

std::optional<double> SpillsOf(const vulkan::Device& device, const Variant& variant,
                               const Workload& workload) {
  if (!device.info().features->Has("pipelineExecutableInfo")) return std::nullopt;
  return EstimateVariants(device, {variant}, workload)[0].Figure("spills");
}

}  // namespace coopt::runner
