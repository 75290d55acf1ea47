#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sandbox/code/preprocessor.hpp"

namespace ndcl::detail {

/// The functions and types of a preprocessed source. Places count its tokens.
class Declarations {
 public:
  struct Function {
    std::vector<std::string> parameters;
    /// Its braces.
    std::size_t open;
    std::size_t close;
  };

  struct Member {
    std::string name;
    std::string type;
    bool is_array;
  };

  explicit Declarations(Tokens tokens);

  /// Empty outside the source.
  [[nodiscard]] const std::string& text(std::size_t place) const;
  [[nodiscard]] bool is_word(std::size_t place) const;
  /// The other bracket of a pair; for any other token its own place.
  [[nodiscard]] std::size_t partner(std::size_t place) const { return partners_.at(place); }
  /// The places of the commas within a bracket, and last that of its end.
  [[nodiscard]] std::vector<std::size_t> item_ends(std::size_t open) const;

  /// There are several if it is overloaded.
  [[nodiscard]] std::vector<const Function*> functions(const std::string& name) const;
  /// The places of the tokens in a function, and in those that it calls.
  [[nodiscard]] std::vector<std::size_t> reach(const std::string& function) const;

  /// What is behind any typedefs, such as "float4" or "struct pair".
  [[nodiscard]] std::string resolved(std::string type) const;
  /// Empty unless it is a struct.
  [[nodiscard]] std::vector<Member> members(const std::string& type) const;
  [[nodiscard]] bool is_array_member(const std::string& name) const;

 private:
  /// Each takes the first token of a declaration, and the place after its last.
  void add_function(std::size_t first, std::size_t open);
  std::vector<Member> declared_in(std::size_t first, std::size_t end);
  std::string add_struct(std::size_t keyword, std::size_t open);

  Tokens tokens_;
  std::vector<std::size_t> partners_;
  std::multimap<std::string, Function> functions_;
  std::map<std::string, std::string> typedefs_;
  std::map<std::string, std::vector<Member>> structs_;
};

}  // namespace ndcl::detail
