// Results as text for a terminal, and as JSON, CSV and HTML. Names from modules, files and drivers
// stay text in each of them.
#pragma once

#include <string>
#include <vector>

#include "src/runner/machine_code/estimate.hpp"
#include "src/runner/suite/suite.hpp"
#include "src/runner/tune/tuning.hpp"

namespace coopt::runner {

// Of the JSON and CSV reports. Keys and columns may be added without raising it.
inline constexpr int kReportVersion = 1;

std::string DevicesText(const std::vector<vulkan::DeviceInfo>& devices);
std::string DevicesJson(const std::vector<vulkan::DeviceInfo>& devices);

std::string ComparisonText(const vulkan::DeviceInfo& device, const Comparison& comparison);
std::string ComparisonJson(const vulkan::DeviceInfo& device, const Comparison& comparison);

// With `all`, every statistic of the driver and not only the common figures.
std::string EstimatesText(const vulkan::DeviceInfo& device, const std::vector<Estimate>& estimates,
                          bool all);
std::string EstimatesJson(const vulkan::DeviceInfo& device, const std::vector<Estimate>& estimates);

std::string TuningText(const vulkan::DeviceInfo& device, const Tuning& tuning);
std::string TuningJson(const vulkan::DeviceInfo& device, const std::vector<std::string>& targets,
                       const Tuning& tuning);

std::string SuiteText(const SuiteResult& suite);
std::string SuiteJson(const SuiteResult& suite);
// Reads SuiteJson's text back. Of a report from before runs could be resumed, which has no
// `settings`, nothing is kept. Throws Error.
SuiteResult ParseSuiteJson(const std::string& text);
std::string SuiteCsv(const SuiteResult& suite);
std::string SuiteHtml(const SuiteResult& suite);

}  // namespace coopt::runner
