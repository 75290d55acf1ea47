#include "sandbox/running/plan_trial.hpp"

#include "ndcl/process/pipeline.hpp"
#include "process/timing.hpp"
#include "runtime/runtime.hpp"
#include "sandbox/running/comparison.hpp"

namespace ndcl::detail {
namespace {

class TunedAs {
 public:
  TunedAs(const CLapp& app, const TuningValues& values, TuningValues* consulted)
      : tuning_(Runtime::of(app)->tuning) {
    tuning_.assign(values);
    tuning_.record_into(consulted);
  }
  TunedAs(const TunedAs&) = delete;
  TunedAs& operator=(const TunedAs&) = delete;
  ~TunedAs() { tuning_.record_into(nullptr); }

 private:
  Tuning& tuning_;
};

}  // namespace

PlanReport PlanTrials::run(const PlanTrialRequest& request) {
  const Pipeline pipeline = Pipeline::parse(request.pipeline);
  PlanReport report;
  inputs_.start_call();
  for (const ArraySpec& spec : request.inputs) {
    announce_(Stage::preparing);
    const SharedData input =
        inputs_.derive({}, to_string(spec), [&] { return XData(benchmark_array(spec)); });
    NDArray result(pipeline.output(spec));

    // A planner may also ask for a value at the launch.
    const auto work_with = [&](const TuningValues& values, TuningValues* consulted) -> Work {
      announce_(Stage::building);
      const TunedAs tuned(app_, values, consulted);
      return [&, values, consulted, plan = std::make_shared<Plan>(pipeline.plan(app_, spec))] {
        announce_(Stage::running);
        const TunedAs tuned_again(app_, values, consulted);
        plan->run(app_, input->array(), result);
      };
    };
    const Work shipped = work_with({}, nullptr);
    const Work variant = work_with(request.values, &report.consulted);
    const SharedData reference = inputs_.derive(input, request.pipeline, [&] {
      shipped();
      return XData(result.clone());
    });

    std::ranges::fill(result.overwrite<std::byte>(), std::byte{0xFF});
    variant();
    const KernelComparison comparison =
        compare_output("the result", result, reference->array(), {});
    if (!comparison.matches) {
      report.mismatch = comparison.description;
      return report;
    }
    const std::vector<double> seconds = median_seconds(app_, {variant, shipped});
    report.seconds += seconds[0];
    report.default_seconds += seconds[1];
  }
  return report;
}

}  // namespace ndcl::detail
