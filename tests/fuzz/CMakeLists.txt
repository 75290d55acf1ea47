# `./dev fuzz` builds these with Clang, and everything they call with its sanitizers.
foreach(name cfl_header imagej_header npy_header step_text variable_path)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp entry.cpp)
  target_include_directories(fuzz_${name} PRIVATE ..)
  target_link_libraries(fuzz_${name} PRIVATE ndcl_internal -fsanitize=fuzzer)
  list(APPEND fuzzers fuzz_${name})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})
