#include "cli/in_out.hpp"

#include <fmt/format.h>

#include "cli/file_options.hpp"
#include "io/array_file.hpp"

namespace ndcl::cli {

std::vector<Option> InOut::around(std::vector<Option> options) {
  options.insert(options.begin(), {{"IN", Option::required, "The input, PATH or PATH:NAME"},
                                   {"OUT", Option::required,
                                    "The output; PATH:NAME keeps the file's other variables"}});
  return with_save_options(with_load_options(std::move(options)));
}

InOut::InOut(const Arguments& arguments)
    : in_(parse_location(arguments.text("IN"))),
      out_(parse_location(arguments.text("OUT"))),
      load_options_(load_options(arguments, arguments.list("IN"))),
      save_options_(save_options(arguments)) {
  check_writable(out_, save_options_);
}

XData InOut::load() {
  const ArrayFile file(in_.path, load_options_);
  XData data = file.load(in_.name);
  input_shape_ = data.array().shape();
  companions_ = file.companions_of(in_.name);

  // Writing back to the input's file replaces that variable and keeps the others.
  std::error_code absent;
  if (out_.name.empty() && equivalent(in_.path, out_.path, absent)) {
    out_.name = data.name();
    check_writable(out_, save_options_);
  }
  return data;
}

std::string InOut::save(const XData& result) {
  const std::string location = out_.path.string() + (out_.name.empty() ? "" : ":" + out_.name);
  std::error_code absent;
  const bool stay_in_file = equivalent(in_.path, out_.path, absent);
  const bool still_fit = result.array().shape() == input_shape_;
  if (save_options_.mat_layout == MatLayout::opencliper && still_fit && !companions_.empty()) {
    opencliper::save(out_, result.array(), result.geometry().axes,
                     result.name() == opencliper::kdata_name, companions_, save_options_);
  } else {
    ndcl::save(location, result, save_options_);
    if (!companions_.empty() && !stay_in_file) {
      fmt::print(
          stderr, "note: the input's maps, masks and trajectories are left out{}\n",
          still_fit ? "; --mat-layout opencliper keeps them" : ", since the shape has changed");
    }
  }
  return fmt::format("{} ({})", location, to_string(result.array().spec()));
}

}  // namespace ndcl::cli
