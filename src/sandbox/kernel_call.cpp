#include "ndcl/sandbox/kernel_call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "ndcl/core/path.hpp"
#include "ndcl/io/location.hpp"
#include "runtime/source.hpp"

namespace ndcl {
namespace {

void replace_once(std::string& text, std::string_view mark, const std::string& replacement) {
  text.replace(text.find(mark), mark.size(), replacement);
}

/// Many a good name for a file, such as filter-2 or half, is none for a function.
std::string kernel_name(std::string stem) {
  std::ranges::replace_if(stem, std::not_fn(is_word_part), '_');
  return (is_identifier(stem) ? "" : "_") + stem + "_kernel";
}

}  // namespace

std::string ParameterType<KernelValue>::format(const KernelValue& value) {
  return value.data ? fmt::format("<{}>", to_string(value.data->array().spec())) : value.text;
}

void KernelCall::declare(Parameters& parameters) {
  parameters.add("file", file, "The .cl file.").required = true;
  parameters.add("source", source, "In its place, the OpenCL C itself.").replaces = "file";
  parameters.add("name", name, "The kernel, if the file has several.");
  parameters.add("global", global, "The work items; by default one for each output element.");
  parameters.add("local", local, "The work group; by default the driver's choice.");
  parameters.add("include", include, "Folders in which to look for an #include.");
  parameters.add("more_files", more_files, "Files that follow the first in one program.");
  parameters.add("build_options", build_options, "For the compiler, as in -cl-fast-relaxed-math.");
  parameters.add("row_major", row_major,
                 "Whether the kernel has the last axis varying fastest, as in C.");
  parameters.add_family("define.", defines, "A macro.");
  parameters.add_family("", arguments, "An argument, as for `ndcl kernel`.");
}

void write_starter_kernel(const std::string& file) {
  const std::filesystem::path path = path_of(file);
  std::error_code absent;
  if (exists(path, absent)) refuse_write(path, "it exists already; choose another name");

  std::string source(
      std::ranges::find(embedded_kernels(), "sandbox/starter.cl", &EmbeddedFile::name)->text);
  // The name stands in a comment, which a line break would end.
  std::string shown = quote_word(file);
  std::ranges::replace_if(
      shown, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  replace_once(source, "STARTER_NAME", kernel_name(text_of(path.stem())));
  replace_once(source, "STARTER_FILE", shown);
  save_text(file, source);
}

}  // namespace ndcl
