// Writes the methods of ndclArray into the toolbox, from the table of functions.

#include <fmt/os.h>

#include <algorithm>
#include <array>

#include "engine/functions.hpp"

namespace {

using ndcl::matlab::Function;

constexpr auto gathering = R"(function varargout = {0}(varargin)
  [varargin{{:}}] = gather(varargin{{:}});
  [varargout{{1:nargout}}] = feval('{0}', varargin{{:}});
end
)";

constexpr auto uploading = R"(function result = {0}(varargin)
  if nargin > 1 && strcmp(varargin{{end - 1}}, 'like')
    if ~isreal(varargin{{end}})
      error('ndcl:gather', '{0}: draw the real and the imaginary parts on their own');
    end
    varargin = [varargin(1:end - 2), {{underlyingType(varargin{{end}})}}];
  end
  [varargin{{:}}] = gather(varargin{{:}});
  result = ndclArray(feval('{0}', varargin{{:}}));
end
)";

constexpr auto with_neighbourhood = R"(function result = {0}(image, element, varargin)
  if isa(element, 'strel')
    if numel(element) ~= 1 || ~isflat(element)
      error('ndcl:gather', '{0}: an ndclArray takes one flat strel; call gather first');
    end
    element = getnhood(element);
  end
  result = ndcl_mex('{0}', image, element, varargin{{:}});
end
)";

// Lists of arguments and of outputs are slow, so a function has them only if it needs them.
constexpr auto with_one_operand = R"(function result = {0}(a)
  result = ndcl_mex('{0}', a);
end
)";

constexpr auto with_two_operands = R"(function result = {0}(a, b)
  result = ndcl_mex('{0}', a, b);
end
)";

constexpr auto with_one_output = R"(function result = {0}(varargin)
  result = ndcl_mex('{0}', varargin{{:}});
end
)";

constexpr auto with_any_outputs = R"(function varargout = {0}(varargin)
  [varargout{{1:nargout}}] = ndcl_mex('{0}', varargin{{:}});
end
)";

/// MATLAB has these with further arguments or outputs, for which the engine says to gather.
constexpr std::array having_more{"round",  "log2",      "pagemtimes", "bitand",   "bitor",
                                 "bitxor", "im2double", "im2single",  "im2uint8", "im2uint16",
                                 "eps",    "bwdist",    "imfill",     "del2",     "ismember",
                                 "histc",  "histcounts"};
constexpr std::array taking_strel{"imdilate", "imerode", "imopen", "imtophat"};

const char* form_of(const Function& function) {
  if (function.kind == Function::Kind::gathering) return gathering;
  if (function.kind == Function::Kind::uploading) return uploading;
  if (std::ranges::count(taking_strel, function.name) > 0) return with_neighbourhood;
  if (function.most_outputs != 1 || std::ranges::count(having_more, function.name) > 0)
    return with_any_outputs;
  if (function.least_arguments != function.most_arguments || function.most_arguments > 2)
    return with_one_output;
  return function.most_arguments == 1 ? with_one_operand : with_two_operands;
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) return 2;
  for (const auto& [name, function] : ndcl::matlab::function_table()) {
    if (function.kind == Function::Kind::internal) continue;
    // Windows and macOS cannot keep them in one folder with NaN.m and Inf.m.
    const char* const folder = name == "nan" || name == "inf" ? "lowercase/" : "";
    fmt::output_file(fmt::format("{}/{}@ndclArray/{}.m", words[1], folder, name))
        .print(fmt::runtime(form_of(function)), name);
  }
}
