# `./dev fuzz` builds these with Clang, and everything they call with its sanitizers.
foreach(name cfl_header mrc_header nifti_extensions npy_header step_text tiff_description
             variable_path)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp entry.cpp)
  target_include_directories(fuzz_${name} PRIVATE ..)
  target_link_libraries(fuzz_${name} PRIVATE ndcl_internal ndcl_format_libraries -fsanitize=fuzzer)
  list(APPEND fuzzers fuzz_${name})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})
