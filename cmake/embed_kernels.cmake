# Writes OUTPUT, a C++ source that holds every .cl file under KERNELS. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE "${KERNELS}" "${KERNELS}/*.cl")
set(entries "")
foreach(name IN LISTS names)
  file(READ "${KERNELS}/${name}" text)
  # MSVC takes 16 KB in one literal, so each paragraph gets its own.
  string(REPLACE "\n\n" "\n)ndcl_kernel\" R\"ndcl_kernel(\n" text "${text}")
  string(APPEND entries "      {\"${name}\", R\"ndcl_kernel(${text})ndcl_kernel\"sv},\n")
endforeach()

file(WRITE "${OUTPUT}" "// Generated from kernels/ by cmake/embed_kernels.cmake.
#include \"runtime/source.hpp\"

std::span<const ndcl::EmbeddedFile> ndcl::embedded_kernels() {
  using namespace std::string_view_literals;
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
