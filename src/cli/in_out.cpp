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

InOut::InOut(const std::string& in, const std::string& out, const LoadOptions& load_options,
             const SaveOptions& save_options)
    : in_(parse_location(in)), out_(parse_location(out)), save_options_(save_options) {
  protect_pairs(out_, {in});
  check_writable(out_, save_options_);
  const ArrayFile file(in_.path, load_options);
  input_ = file.open(in_.name);
  companions_ = file.companions_of(in_.name);

  // Writing back to the input's file replaces that variable and keeps the others.
  std::error_code absent;
  is_in_place_ = equivalent(in_.path, out_.path, absent);
  if (out_.name.empty() && is_in_place_) {
    out_.name = input_.name;
    check_writable(out_, save_options_);
  }
}

void InOut::confirm(const Overwriting& overwriting, bool is_in_folder) const {
  std::set<std::string> written = variables_for(input_.name, save_options_);
  if (keeps_companions(input_.spec.shape)) written.insert(companions_.begin(), companions_.end());
  std::vector<std::string> inputs;
  if (!is_in_folder) inputs.push_back(to_string(Location{in_.path, input_.name}));
  overwriting.confirm(out_, written, inputs);
}

bool InOut::keeps_companions(const Shape& result) const {
  return !companions_.empty() && save_options_.mat_layout == MatLayout::opencliper &&
         result == input_.spec.shape;
}

void InOut::save(const XData& result) const {
  if (!keeps_companions(result.array().shape()))
    return ndcl::save(to_string(out_), result, save_options_);
  std::vector<XData> companions(companions_.size());
  std::ranges::transform(companions_, companions.begin(), [&](const std::string& name) {
    return load(to_string(Location{in_.path, name}));
  });
  opencliper::save(out_, result.array(), result.geometry().axes,
                   result.name() == opencliper::kdata_name, companions, save_options_);
}

std::string InOut::describe(const ArraySpec& result) const {
  if (!companions_.empty() && !is_in_place_ && !keeps_companions(result.shape)) {
    fmt::print(stderr, "note: the input's maps, masks and trajectories are left out{}\n",
               result.shape == input_.spec.shape ? "; --mat-layout opencliper keeps them"
                                                 : ", since the shape has changed");
  }
  return fmt::format("{} ({})", to_string(out_), to_string(result));
}

}  // namespace ndcl::cli
