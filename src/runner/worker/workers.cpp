#include "src/runner/worker/workers.hpp"

#include <cmath>
#include <cstdlib>
#include <thread>
#include <utility>

#include "src/io/file.hpp"
#include "src/platform/children.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "src/runner/worker/temporary_folder.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kRequestVariable = "COOPT_WORKER_REQUEST";
// Windows' limit is a little higher. A longer request goes in a file, as "@PATH".
constexpr std::size_t kLongestVariable = 30'000;

// Of the time that is left, so that a worker mostly ends by itself.
constexpr double kUsableShare = 0.9;

// What came of one worker.
struct Ending {
  std::optional<std::string> report;
  std::string failure;
  std::optional<Step> last_step;

  bool is_out_of_time = false;
  bool is_slow = false;
};

void Take(const Message& message, Ending& ending) {
  if (const auto* step = std::get_if<Step>(&message)) ending.last_step = *step;

  if (const auto* answer = std::get_if<Answer>(&message)) ending.report = answer->report;
  if (const auto* refusal = std::get_if<Refusal>(&message)) ending.failure = refusal->message;
}

Ending RunWorker(const Request& request, const Patience& patience, const Send& watch) {
  platform::Variables environment = platform::AllVariables();
  std::string& text = environment[kRequestVariable] = FormatRequest(request);
  std::optional<TemporaryFolder> scratch;
  if (text.size() > kLongestVariable) {
    const std::string file = scratch.emplace() / "request";
    io::WriteFile(file, std::exchange(text, "@" + file));
  }
  platform::Child worker(platform::OwnCommand(), environment);
  const Stopwatch since_start;
  Stopwatch since_step;
  Ending ending;
  for (std::string unread; const auto bytes = worker.Read(std::chrono::milliseconds(100));) {
    ThrowIfInterrupted();
    unread += *bytes;
    for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos;
         unread.erase(0, end + 1)) {
      const Message message = ParseLine(unread.substr(0, end));
      Take(message, ending);
      watch(message);
      since_step = {};
    }
    if (ending.report || !ending.failure.empty()) return ending;
    if (ending.last_step) watch(*ending.last_step);
    ending.is_slow = ending.last_step && !ending.last_step->variant.empty() &&
                     since_step.seconds() > patience.for_a_variant;
    ending.is_out_of_time = !ending.is_slow && since_start.seconds() > patience.in_all;
    if (ending.is_out_of_time || ending.is_slow || since_step.seconds() > patience.for_a_step) {
      ending.failure = "time-out: nothing happened for " +
                       std::to_string(std::lround(since_step.seconds())) + " s";
      return ending;
    }
  }
  ThrowIfInterrupted();
  ending.failure = worker.End();
  return ending;
}

// A GPU takes some seconds to reset, and meanwhile it cannot be opened.
Ending RunOnceTheDeviceIsBack(const Request& request, Patience patience, const Send& watch) {
  Ending ending;
  for (const unsigned seconds : {0, 1, 2, 4}) {
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    patience.in_all -= seconds;
    ending = RunWorker(request, patience, watch);
    if (ending.last_step || ending.is_out_of_time) break;
  }
  return ending;
}

}  // namespace

std::string Attempts::DescribeBefore(const std::string& more) const {
  std::string text;
  for (const Failure& failure : failures)
    text += (text.empty() ? "" : "; ") + failure.step.text + ": " + failure.message;
  return text + (text.empty() || more.empty() ? "" : "; ") + more;
}

std::string Workers::Ask(const Request& request) {
  const Ending ending = RunWorker(request, {}, [](const Message&) {});
  if (!ending.report) throw io::Error(ending.failure);
  return *ending.report;
}

Attempts Workers::Attempt(Request request, const Patience& patience) {
  const Stopwatch clock;
  const double budget = request.budget;
  Attempts attempts;
  so_far_.reset();
  const auto watch = [&](const Message& message) {
    if (const auto* step = std::get_if<Step>(&message)) watch_(*step);
    if (const auto* point = std::get_if<Checkpoint>(&message))
      std::tie(so_far_, request.findings) = std::tie(point->report, point->findings);
  };
  while (true) {
    Patience own = {.for_a_step = patience.for_a_step, .for_a_variant = patience.for_a_variant};
    if (!patience.first_may_overrun || !attempts.failures.empty())
      own.in_all = patience.in_all - clock.seconds();
    request.budget = std::min(std::max(budget - clock.seconds(), 0.0), kUsableShare * own.in_all);
    const Ending ending = has_had_failure_ ? RunOnceTheDeviceIsBack(request, own, watch)
                                           : RunWorker(request, own, watch);
    attempts.report = ending.report;
    attempts.is_out_of_time = ending.is_out_of_time;
    if (ending.report || ending.is_out_of_time) break;
    if (!ending.last_step) throw NeverStarted(ending.failure);
    has_had_failure_ = true;
    attempts.failures.push_back({*ending.last_step, ending.failure, ending.is_slow});
    const std::string& culprit = ending.last_step->variant;
    if (culprit.empty() || !request.left_out.insert(culprit).second || !patience.may_retry) break;
    attempts.is_out_of_time = clock.seconds() >= patience.in_all;
    if (attempts.is_out_of_time) break;
  }
  if (attempts.is_out_of_time) attempts.report = so_far_;
  return attempts;
}

std::optional<Request> OwnRequest() {
  const std::optional<std::string> line = platform::GetVariable(kRequestVariable);
  if (!line) return std::nullopt;
  return ParseRequest(line->starts_with('@') ? io::ReadFile(line->substr(1)) : *line);
}

void Serve(const std::function<std::string(const Send&)>& work) {
  std::FILE* pipe = platform::TakeStandardOutput();
  const auto send = [pipe](const Message& message) {
    // With the first process gone, nobody wants the device kept busy.
    if (std::fputs(FormatLine(message).c_str(), pipe) < 0 || std::fflush(pipe) != 0) std::_Exit(1);
  };
  try {
    send(Answer{work(send)});
  } catch (const std::bad_alloc&) {
    send(Refusal{kOutOfHostMemory});
  } catch (const std::exception& error) {
    send(Refusal{error.what()});
  }
  std::_Exit(0);  // After a time-out, the driver's exit handlers would wait for the kernel.
}

}  // namespace coopt::runner
