find_package(Catch2 REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(ndcl_tests ${test_sources})
target_include_directories(ndcl_tests PRIVATE .)
target_link_libraries(ndcl_tests PRIVATE ndcl_internal Catch2::Catch2)
target_compile_definitions(ndcl_tests PRIVATE NDCL_CATCH_VERSION=${Catch2_VERSION_MAJOR})
# The tests' own code is not what is being timed, and compiles much faster this way.
target_compile_options(ndcl_tests PRIVATE -O0)
set_source_files_properties(support/reference.cpp PROPERTIES COMPILE_OPTIONS -O2)

set(test_environment "NDCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/ndcl"
                     "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/pocl")

# A test for each file, so that they run side by side. "-#" tags each case with its file's name.
foreach(source IN LISTS test_sources)
  if(source MATCHES "/([a-z]+)/([a-z_]+)_test.cpp$")
    set(name "${CMAKE_MATCH_1}/${CMAKE_MATCH_2}")
    add_test(NAME ${name} COMMAND ndcl_tests "-#" "[#${CMAKE_MATCH_2}_test]")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}")
  endif()
endforeach()
