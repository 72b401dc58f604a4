// The only file that includes SPIRV-Tools' private headers. A pass serializes the Optimizer's
// module, runs the library on the words, and loads the result back.

#include "source/opt/pass.h"

#include <memory>
#include <string>
#include <utility>

#include "coopt/coopt.hpp"
#include "coopt/passes.hpp"
#include "source/opt/ir_context.h"
#include "source/opt/ir_loader.h"

namespace coopt {
namespace {

namespace opt = spvtools::opt;

constexpr std::size_t kBoundWord = 3;

spv_result_t LoadHeader(void* loader, spv_endianness_t, std::uint32_t magic, std::uint32_t version,
                        std::uint32_t generator, std::uint32_t bound, std::uint32_t schema) {
  static_cast<opt::IrLoader*>(loader)->SetModuleHeader(magic, version, generator, bound, schema);
  return SPV_SUCCESS;
}

spv_result_t LoadInstruction(void* loader, const spv_parsed_instruction_t* instruction) {
  const bool added = static_cast<opt::IrLoader*>(loader)->AddInstruction(instruction);
  return added ? SPV_SUCCESS : SPV_ERROR_INVALID_BINARY;
}

bool ReplaceModule(opt::IRContext& context, const std::vector<std::uint32_t>& words) {
  context.InvalidateAnalysesExceptFor(opt::IRContext::kAnalysisNone);
  context.ResetFeatureManager();
  // The context cannot be given another module, and assigning to this one would keep its old
  // instructions.
  opt::Module* module = context.module();
  std::destroy_at(module);
  std::construct_at(module)->SetContext(&context);

  opt::IrLoader loader(context.consumer(), module);
  const spvtools::Context syntax(context.GetTargetEnv());
  const spv_result_t status = spvBinaryParse(syntax.CContext(), &loader, words.data(), words.size(),
                                             LoadHeader, LoadInstruction, nullptr);
  loader.EndModule();
  return status == SPV_SUCCESS;
}

class BoundPass : public opt::Pass {
 public:
  BoundPass(std::string_view flag, Options options, PassObserver observer)
      : name_(flag.starts_with("--") ? flag.substr(2) : flag),
        options_(std::move(options)),
        observer_(std::move(observer)) {
    options_.passes = {std::string(flag)};
    options_.validate = false;
    options_.target_env.clear();
    options_.remarks = options_.remarks && observer_;
  }

  const char* name() const override { return name_.c_str(); }

  Status Process() override {
    std::vector<std::uint32_t> words;
    context()->module()->ToBinary(&words, /*skip_nop=*/true);
    const Result result = Optimize(words, options_);
    if (observer_) observer_(result);
    if (!result.ok()) return Fail(result.error);
    if (!result.changed) return Status::SuccessWithoutChange;
    if (result.words[kBoundWord] > context()->max_id_bound()) {
      return Fail("the result needs more ids than the optimizer's max_id_bound allows");
    }
    if (!ReplaceModule(*context(), result.words)) return Fail("the result could not be loaded");
    return Status::SuccessWithChange;
  }

 private:
  Status Fail(const std::string& cause) const {
    if (consumer()) consumer()(SPV_MSG_ERROR, "", {}, (name_ + ": " + cause).c_str());
    return Status::Failure;
  }

  std::string name_;
  Options options_;
  PassObserver observer_;
};

}  // namespace

spvtools::Optimizer::PassToken PassFactory::operator()(Options options,
                                                       PassObserver observer) const {
  return {std::make_unique<BoundPass>(flag, std::move(options), std::move(observer))};
}

}  // namespace coopt
