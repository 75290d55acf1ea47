find_package(Catch2 REQUIRED)

# The brute-force references take most of the tests' time unless they are optimised.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cpp)
add_library(ndcl_reference OBJECT ${reference_sources})
target_include_directories(ndcl_reference PUBLIC .)
target_link_libraries(ndcl_reference PUBLIC ndcl_core_objects)
compile_by_module(ndcl_reference ${CMAKE_CURRENT_SOURCE_DIR} ${reference_sources})
set_target_properties(ndcl_reference PROPERTIES POSITION_INDEPENDENT_CODE ON)

# These put their own functions in the place of OpenCL's, as only Linux lets a program do.
set(left_out "^$")
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(left_out "support/faults|runtime/(faults|kernels)_test")
endif()

# These need a POSIX shell, its limits on a process, a terminal, or programs such as Octave and mpirun.
if(WIN32)
  string(APPEND left_out "|^(cross|docs|matlab)/|cli/overwriting|io/(keeping|octave|replacing|safety)"
         "|mri/(converters|ismrmrd)|runtime/(laptop|oclgrind|surroundings)|slabs/(files|ranks)")
  # One needs PoCL's own cache, and the other a more exact sinl than MinGW's.
  string(APPEND left_out "|python/first_run|array/real_functions")
endif()

file(GLOB test_sources CONFIGURE_DEPENDS support/*.cpp */*_test.cpp)
list(FILTER test_sources EXCLUDE REGEX ${left_out})
# The tests reach what libndcl hides, so they have its objects. They are a library too, since the
# sandbox's process loads the one that started it.
add_library(ndcl_test_cases SHARED ${test_sources})
add_dependencies(ndcl_test_cases ndcl_worker)
target_link_libraries(ndcl_test_cases PRIVATE ndcl_internal ndcl_reference Catch2::Catch2)
target_compile_definitions(ndcl_test_cases PRIVATE NDCL_CATCH_VERSION=${Catch2_VERSION_MAJOR}
                                                   NDCL_DATA_FOLDER="${PROJECT_SOURCE_DIR}/data")
if(NOT MSVC)
  target_compile_options(ndcl_reference PRIVATE -O1 -fno-sanitize=all)
  # The tests' own code is not what is being timed, and compiles much faster this way.
  target_compile_options(ndcl_test_cases PRIVATE -O0)
  # Without the checkout's path in them, a compiler cache serves any checkout.
  target_compile_options(ndcl_test_cases PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  # Catch's macros use __COUNTER__.
  target_compile_options(ndcl_test_cases PRIVATE -Wno-c2y-extensions)
endif()
precompile(ndcl_test_cases support/catch.hpp)
compile_by_module(ndcl_test_cases ${CMAKE_CURRENT_SOURCE_DIR} ${test_sources})
add_executable(ndcl_tests main.cpp)
target_link_libraries(ndcl_tests PRIVATE ndcl_test_cases)
set_source_files_properties(support/session.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                        SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(fuzz)

set(NDCL_PYTHON python3 CACHE STRING "A Python with the packages in tests/requirements.txt")

set(NDCL_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "Where tests keep compiled kernels")
set(test_environment
    "NDCL_CACHE_DIR=${NDCL_TEST_CACHE}/ndcl"
    "POCL_CACHE_DIR=${NDCL_TEST_CACHE}/pocl"
    "NDCL_TUNING_FILE=${NDCL_TEST_CACHE}/no-tuning.json"
    # Small arrays would otherwise leave the optimised kernels untested.
    "NDCL_DRAFTS=0"
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    "OPENBLAS_NUM_THREADS=1"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    "NDCL_BIN=$<TARGET_FILE_DIR:ndcl_cli>")

# Beside the library's tests, `./dev sanitize` has time for these of the command.
set(sanitized_commands "cli/|io/(arrays|hdf5|microscopy|mrc|nifti|pictures|safety)|mri/ismrmrd|sandbox/arguments")

# A test for each file, so that they run side by side.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp */*_test.py)
# runtime/oclgrind runs that one.
list(REMOVE_ITEM test_files runtime/kernels_test.cpp)
list(FILTER test_files EXCLUDE REGEX ${left_out})
foreach(file IN LISTS test_files)
  string(REGEX REPLACE "_test\\..*" "" name ${file})
  cmake_path(GET file STEM stem)
  if(file MATCHES "cpp$")
    # "-#" tags each case with its file's name.
    add_test(NAME ${name} COMMAND ndcl_tests "-#" "[#${stem}]~[.]")
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
  else()
    add_test(NAME ${name} COMMAND ${NDCL_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                  ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    # pytest's summary when the real data is absent and nothing else is in the file.
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
    if(name MATCHES "^(cross|python)/" AND NOT NDCL_WITH_BINDINGS)
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
  endif()
  if(name MATCHES "/large$")
    set_tests_properties(${name} PROPERTIES LABELS large)
  elseif(file MATCHES "cpp$" OR name MATCHES "${sanitized_commands}")
    set_tests_properties(${name} PROPERTIES LABELS sanitized)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 900)
endforeach()

# The longest start first, so that none is left running alone.
set_tests_properties(ops/every_step PROPERTIES COST 300)
set_tests_properties(mri/encoding ops/mean_random PROPERTIES COST 100)
if(TEST runtime/oclgrind)
  set_tests_properties(runtime/oclgrind PROPERTIES COST 100)
endif()

# `./dev races` runs this under ThreadSanitizer.
add_test(NAME threads COMMAND ndcl_tests "[threads]" CONFIGURATIONS threads)
set_tests_properties(threads PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 900
                                        FAIL_REGULAR_EXPRESSION "No tests ran")
