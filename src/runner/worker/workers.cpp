#include "src/runner/worker/workers.hpp"

#include <cmath>
#include <cstdlib>
#include <thread>

#include "src/platform/children.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/worker/interrupts.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kRequestVariable = "COOPT_WORKER_REQUEST";

// What came of one worker.
struct Ending {
  std::optional<std::string> report;
  std::string failure;
  std::optional<Step> last_step;
  bool is_out_of_time = false;
};

void Take(const Message& message, Ending& ending) {
  if (const auto* step = std::get_if<Step>(&message)) ending.last_step = *step;
  if (const auto* answer = std::get_if<Answer>(&message)) ending.report = answer->report;
  if (const auto* refusal = std::get_if<Refusal>(&message)) ending.failure = refusal->message;
}

Ending RunWorker(const Request& request, const Patience& patience) {
  platform::Variables environment = platform::AllVariables();
  environment[kRequestVariable] = FormatRequest(request);
  platform::Child worker(platform::OwnCommand(), environment);
  const Stopwatch since_start;
  Stopwatch since_step;
  Ending ending;
  for (std::string unread; const auto bytes = worker.Read(std::chrono::milliseconds(100));) {
    ThrowIfInterrupted();
    unread += *bytes;
    for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos;
         unread.erase(0, end + 1)) {
      Take(ParseLine(unread.substr(0, end)), ending);
      since_step = {};
    }
    if (ending.report || !ending.failure.empty()) return ending;
    ending.is_out_of_time = since_start.seconds() > patience.in_all;
    if (ending.is_out_of_time || since_step.seconds() > patience.for_a_step) {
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
Ending RunOnceTheDeviceIsBack(const Request& request, const Patience& patience) {
  Ending ending;
  for (const unsigned seconds : {0, 1, 2, 4}) {
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    ending = RunWorker(request, patience);
    if (ending.last_step || ending.is_out_of_time) break;
  }
  return ending;
}

}  // namespace

std::string Attempts::DescribeBefore(const std::string& more) const {
  std::string text;
  for (const auto& [step, message] : failures)
    text += (text.empty() ? "" : "; ") + step.text + ": " + message;
  return text + (text.empty() || more.empty() ? "" : "; ") + more;
}

std::string Workers::Ask(const Request& request) {
  const Ending ending = RunWorker(request, {});
  if (!ending.report) throw io::Error(ending.failure);
  return *ending.report;
}

Attempts Workers::Attempt(Request request, const Patience& patience) {
  const Stopwatch clock;
  const double budget = request.budget;
  Attempts attempts;
  do {
    Patience own = {.for_a_step = patience.for_a_step};
    if (!patience.first_may_overrun || !attempts.failures.empty())
      own.in_all = patience.in_all - clock.seconds();
    request.budget = std::min(std::max(budget - clock.seconds(), 0.0), kUsableShare * own.in_all);
    const Ending ending =
        has_had_failure_ ? RunOnceTheDeviceIsBack(request, own) : RunWorker(request, own);
    attempts.report = ending.report;
    if (ending.report || ending.is_out_of_time) break;
    if (!ending.last_step) throw NeverStarted(ending.failure);
    has_had_failure_ = true;
    attempts.failures.push_back({*ending.last_step, ending.failure});
    const std::string& culprit = ending.last_step->variant;
    if (culprit.empty() || !request.left_out.insert(culprit).second) break;
  } while (patience.may_retry && clock.seconds() < patience.in_all);
  return attempts;
}

std::optional<Request> OwnRequest() {
  const std::optional<std::string> line = platform::GetVariable(kRequestVariable);
  if (!line) return std::nullopt;
  return ParseRequest(*line);
}

void Serve(const std::function<std::string(const Progress&)>& work) {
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
