#include "messages.hpp"

#include <fmt/format.h>

#include <array>

namespace ndcl::cli {

std::string in_command_terms(std::string message) {
  using Rule = std::pair<std::string_view, std::string_view>;
  constexpr auto rules = std::to_array<Rule>(
      {{"force its replacement", "replace it with --force"},
       {"needs its layout", "needs its layout: --shape, --dtype and perhaps --offset"},
       {"name the k-space's axes", "name them, as in --axes x,y,coil"},
       {"name the array's axes",
        "name the array's axes, as in --axes x,y,z,time --spacing 3,3,3.5,2"},
       {"give the array's spacing",
        "give the array's spacing, as in --axes x,y,z,time --spacing 3,3,3.5,2"},
       {"give the trajectory's units", "give --units pixel, radian or fov, and the image's --size"},
       {"; give the image's size", "; give the image's --size, as in --size 256,256"},
       {"give the trajectory", "give --trajectory FILE"},
       {"check the axes' names", "check --axes"},
       {"a check under Oclgrind", "--check"},
       {"give global=", "give --global "},
       {"make a picture of it", "make a picture with ndcl show"},
       {"tune the device again", "run ndcl tune"}});
  for (const auto& [words, replacement] : rules) {
    if (const std::size_t place = message.rfind(words); place != std::string::npos)
      message.replace(place, words.size(), replacement);
  }
  return message;
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", in_command_terms(note));
}

}  // namespace ndcl::cli
