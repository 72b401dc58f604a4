#include "src/layer/profile_use.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "src/driver/hash.hpp"
#include "src/io/file.hpp"
#include "src/io/text.hpp"

namespace coopt::layer {

class ProfileUse::Warning {
 public:
  // Most programs never destroy their instance, so these last until the process ends.
  static std::shared_ptr<Warning> For(const Settings& settings) {
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<Warning>> all;
    [[maybe_unused]] static const int registered = std::atexit([] {
      const std::scoped_lock lock(mutex);
      for (const auto& [path, warning] : all) warning->GiveIfNothingMatched();
    });
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Warning>& warning = all[settings.profile];
    if (!warning) warning = std::make_shared<Warning>(settings);
    return warning;
  }

  explicit Warning(const Settings& settings) : log_(settings), path_(settings.profile) {}

  void Give(const std::string& text) {
    if (!is_given_.test_and_set()) log_.Write(LogLevel::kWarnings, path_ + ": ", text);
  }

  std::atomic<bool> has_missed = false;
  std::atomic<bool> has_matched = false;

 private:
  void GiveIfNothingMatched() {
    if (!has_missed || has_matched) return;
    Give("the profile changed nothing: it is for other shaders, or older ones; tune again");
  }

  const Log log_;
  const std::string path_;
  std::atomic_flag is_given_;
};

ProfileUse::ProfileUse(const Settings& settings)
    : log_(settings), allowed_(settings.allowed), warning_(Warning::For(settings)) {
  try {
    profile_ = ParseProfile(io::DecodeText(io::ReadFile(settings.profile)));
    if (!profile_.error.empty()) throw io::Error("the profile is damaged: " + profile_.error);
  } catch (const io::Error& error) {
    warning_->Give(error.what() + std::string("; no shader will be changed"));
  }
}

Cache::Value ProfileUse::Apply(const Request& request) const {
  if (!profile_.has_winners()) return nullptr;
  Result result = ApplyProfile(profile_, request.words, request.Identity(), request.in_bounds,
                               request.dispatch_base, allowed_);
  return Report(request, result) ? std::make_shared<const Words>(std::move(result.words)) : nullptr;
}

bool ProfileUse::HasLaunchesOf(std::span<const std::uint32_t> words) const {
  return has_launches() &&
         std::ranges::count(profile_.launches, Hash(words),
                            [](const auto& entry) { return entry.first.module_hash; }) != 0;
}

std::vector<LaunchVariant> ProfileUse::ApplyToLaunches(const Request& request) const {
  std::vector<LaunchVariant> variants =
      coopt::ApplyToLaunches(profile_, request.words, request.Identity(), request.in_bounds,
                             request.dispatch_base, allowed_);
  if (variants.empty() && !request.has_matrices) Apply(request);  // For its warning.
  std::erase_if(variants, [&](const LaunchVariant& each) { return !Report(request, each.result); });
  return variants;
}

bool ProfileUse::Report(const Request& request, const Result& result) const {
  const Remark& remark = result.remarks.at(0);
  if (remark.kind == Remark::Kind::kApplied) {
    warning_->has_matched = true;
    log_.Write(LogLevel::kInfo,
               request.Name() + ": applied the profile's winner: ", remark.message);
    return true;
  }
  log_.Write(LogLevel::kInfo, request.Name(), ": left alone");
  if (remark.reason == "no-winner") {
    warning_->has_missed = true;
  } else if (remark.reason == "not-allowed") {
    warning_->Give(remark.message + "; using the program's own shader; to allow that, set " +
                   "COOPT_FAST_MATH=1 or COOPT_ASSUME_BINDINGS_DISTINCT=1 as it needs, or "
                   "COOPT_ABSOLUTE_TOLERANCE and COOPT_RELATIVE_TOLERANCE");
  } else {
    warning_->Give((remark.reason == "stale" ? "the profile is stale: " : "") + remark.message +
                   "; using the program's own shaders; tune again");
  }
  return false;
}

}  // namespace coopt::layer
