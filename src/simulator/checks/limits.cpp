// What the module asks of a device, against what the target has.
#include <algorithm>
#include <array>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

using Shape = std::array<std::uint32_t, 3>;

std::string Spelled(const Shape& shape) {
  return std::to_string(shape[0]) + "x" + std::to_string(shape[1]) + "x" + std::to_string(shape[2]);
}

class WithinLimits : public Observer {
 public:
  explicit WithinLimits(Machine& machine) : machine_(machine), code_(machine.code) {
    if (!machine.settings.limits) return;
    const Limits& limits = *machine.settings.limits;
    if (code_.invocations() > limits.invocations) {
      Object(code_.entry_point, {code_.invocations()},
             "a workgroup has " + std::to_string(code_.invocations()) + " invocations",
             "at most " + std::to_string(limits.invocations));
    }
    CheckSharedMemory(limits);
    for (const Step& step : std::span(code_.steps).subspan(1)) {
      if (!limits.shapes.empty() && step.obstacle == nullptr) CheckShape(step, limits);
    }
  }

 private:
  void CheckSharedMemory(const Limits& limits) {
    std::uint64_t bytes = 0;
    Memory::StorageId last = 0;
    for (const Memory::Window& window : machine_.memory.windows()) {
      if (machine_.memory.StorageOf(window.storage).kind == MemoryKind::kShared &&
          window.storage > last)
        bytes += window.size;
      last = std::max(last, window.storage);
    }
    if (bytes <= limits.shared_bytes) return;
    const auto is_shared = [&](std::uint32_t index) {
      return code_.steps[index].result.type->storage == spv::StorageClass::Workgroup;
    };
    Object(*std::ranges::find_if(code_.variables, is_shared), {0},
           "the shared variables take " + std::to_string(bytes) + " bytes",
           "at most " + std::to_string(limits.shared_bytes));
  }

  // Any side that a matrix leaves open is 0.
  void CheckShape(const Step& step, const Limits& limits) {
    const Type& matrix = *step.result.type;
    if (!matrix.is_matrix() || step.kind != Step::kOnMatrices) return;
    Shape shape = {matrix.rows, matrix.columns, 0};
    if (matrix.use == spv::CooperativeMatrixUse::MatrixAKHR)
      shape = {matrix.rows, 0, matrix.columns};
    if (matrix.use == spv::CooperativeMatrixUse::MatrixBKHR)
      shape = {0, matrix.columns, matrix.rows};
    const bool multiplies = step.Is(Op::OpCooperativeMatrixMulAddKHR);
    if (multiplies) shape[2] = step[ir::kLeft].type->columns;
    const auto fits = [&](const Shape& offer) {
      return std::ranges::equal(shape, offer, [&](std::uint32_t side, std::uint32_t offered) {
        return side == 0 || side == offered || (limits.takes_multiples && side % offered == 0);
      });
    };
    if (std::ranges::any_of(limits.shapes, fits) &&
        (limits.takes_multiples || !matrix.spans_workgroup))
      return;
    std::string offers;
    for (const Shape& offer : limits.shapes)
      offers += (offers.empty() ? "" : ", ") + Spelled(offer);
    const std::string what = multiplies ? "it multiplies " + Spelled(shape)
                                        : "its matrix is " + std::to_string(matrix.rows) + "x" +
                                              std::to_string(matrix.columns);
    Object(step.index, shape, what + (matrix.spans_workgroup ? " at workgroup scope" : ""),
           offers + (limits.takes_multiples ? " and their multiples" : " at subgroup scope"));
  }

  void Object(std::uint32_t step, const Shape& place, const std::string& asked,
              const std::string& offered) {
    machine_.faults.Add(
        FaultKind::kOverLimit, step, 0, PlaceOf({place[0], place[1], place[2]}),
        [&] { return asked + ", and " + machine_.settings.limits->target + " takes " + offered; });
  }

  Machine& machine_;
  const Code& code_;
};

}  // namespace

std::unique_ptr<Observer> CheckLimits(Machine& machine) {
  return std::make_unique<WithinLimits>(machine);
}

}  // namespace coopt::simulator
