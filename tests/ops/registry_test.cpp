#include "ndcl/process/registry.hpp"

#include "ndcl/core/error.hpp"
#include "ndcl/ops/filter/mean.hpp"
#include "support/catch.hpp"

using namespace ndcl;

namespace {

enum class Scanner { GE, Siemens };

std::span<const std::string_view> names_of(Scanner /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"GE", "Siemens"};
  return names;
}

struct NoteOptions {
  static constexpr auto step = "note";
  static constexpr auto summary = "Does nothing.";

  std::string text;
  bool loud = false;
  Scanner scanner = Scanner::GE;

  void declare(Parameters& parameters) {
    parameters.add("text", text, "Any words.").required = true;
    parameters.add("loud", loud, "A flag.");
    parameters.add("scanner", scanner, "A choice with capitals.");
  }
};

class Note final : public Step<NoteOptions> {
  using Step::Step;
  void build(PlanBuilder& /*builder*/) const override {}
};

}  // namespace

TEST_CASE("text and C++ describe the same pipeline") {
  const Pipeline built = Mean{{.size = {3, 5}, .border = Border::wrap}} |
                         Mean{{.border = Border::constant, .cval = -0.1}};
  CHECK(Pipeline::parse(" mean size=3,+5\tborder=WRAP\n mean border=constant cval=-1e-1").text() ==
        built.text());
  CHECK(Pipeline::parse(built.text()).text() == built.text());
}

TEST_CASE("a misspelt word gets the nearest one") {
  CHECK_REFUSED(Pipeline::parse("maen"), UsageError, "'maen'", "did you mean 'mean'");
  CHECK_REFUSED(Pipeline::parse("mean szie=3"), UsageError, "'szie'", "did you mean 'size'");
  CHECK_REFUSED(Pipeline::parse("mean border=reflekt"), UsageError, "did you mean 'reflect'");
}

TEST_CASE("words that do not form steps are refused") {
  CHECK_REFUSED(Pipeline::parse("size=3 mean"), UsageError, "after the name of a step");
  CHECK_REFUSED(Pipeline::parse("mean size = 3"), UsageError, "size=VALUE");
  CHECK_REFUSED(Pipeline::parse("mean size= 3"), UsageError, "incomplete");
  CHECK_REFUSED(Pipeline::parse("mean size=3 size=5"), UsageError, "twice");
  CHECK_REFUSED(Pipeline::parse("mean size='3"), UsageError, "quote");
  CHECK_REFUSED(Registry::builtin().parse(std::vector<std::string>(1001, "mean")), UsageError,
                "1000 steps");
}

TEST_CASE("text and C++ have the same limits") {
  for (const std::string& size :
       std::vector<std::string>{"0", "-3", "2.5", "3x", "3,,3", "nan", "65536", "1e30"}) {
    CHECK_REFUSED(Pipeline::parse("mean size=" + size), UsageError, "mean size",
                  "from 1 up to 65535");
  }
  CHECK_REFUSED(Mean({.size = 0}), UsageError, "mean size", "from 1 up to 65535");
  CHECK_REFUSED(Mean({.size = {3, 3}}).output({{4, 4, 4}}), UsageError, "2 values", "4x4x4");
}

TEST_CASE("a user's step is parsed and described like ndcl's own") {
  Registry registry = Registry::builtin();
  registry.add<Note>();
  const Pipeline pipeline = registry.parse("note text=\"it's = fine\" loud=true");
  CHECK(registry.parse(pipeline.text()).text() ==
        Note({.text = "it's = fine", .loud = true}).text());
  for (const std::string name : {"Siemens", "siemens"})
    CHECK(registry.parse("note text=a scanner=" + name).text().ends_with("scanner=Siemens"));
  CHECK(registry.find("note").parameters.at(1).default_value == "false");
  CHECK_REFUSED(registry.parse("note"), UsageError, "note needs text");
  CHECK_REFUSED(registry.add<Note>(), UsageError, "'note' already");
}

TEST_CASE("a list as other programs write it gets a hint") {
  for (const char* text : {"mean size=3x3x3", "gaussian sigma=1, 1, 1", "gaussian sigma=1 1 1",
                           "flip axes=0, 1", "crop start=[1,2]"})
    CHECK_REFUSED(Pipeline::parse(text), UsageError, "write a list as 1,2,3");
}

TEST_CASE("parameters are described and set with their types") {
  const Registry registry = Registry::builtin();
  const auto& parameters = registry.find("mean").parameters;
  CHECK(parameters[0].kind == ParameterKind::length);
  CHECK(parameters[0].is_list);
  CHECK(parameters[0].limits.max == 65535);
  CHECK(*parameters[0].initial.get_if<double>() == 3);
  CHECK(parameters[1].choices.at(4) == "wrap");

  CHECK(registry
            .make("gaussian", {{"fwhm", {Length{6, "mm"}, 0.1}},
                               {"axes", {"x", 3}},
                               {"border", Border::wrap},
                               {"nan", "omit"},
                               {"cval", {}}})
            .text() ==
        registry.parse("gaussian fwhm=6mm,0.1 axes=x,3 border=wrap nan=omit").text());
  CHECK(registry.make("fft", {{"centered", true}}).text() == "fft centered=true norm=backward");
  CHECK(registry.make("expr", {{"code", "a * x"}, {"a", "@b"}}).text() == "expr code='a * x' a=@b");
  CHECK_REFUSED(registry.make("mean", {{"size", 2.5}}), UsageError, "mean size", "whole number");
  CHECK_REFUSED(registry.make("mean", {{"cval", std::make_shared<const XData>()}}), UsageError,
                "no array");
  CHECK_REFUSED(registry.make("cast"), UsageError, "needs to");

  for (const StepInfo& step : registry.steps()) {
    for (const StepInfo::Parameter& parameter : step.parameters)
      CHECK(to_string(parameter.initial) == parameter.default_value);
  }
}
