cmake_minimum_required(VERSION 3.22)
project(
  ndcl
  VERSION 0.2.0
  DESCRIPTION "N-dimensional arrays and filters on any OpenCL device"
  LANGUAGES C CXX)

option(NDCL_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NDCL_WITH_MPI "Let the command share work among MPI ranks, if MPI is found" ON)
option(NDCL_WITH_BINDINGS "Build for Python, MATLAB and Octave, if found" ${PROJECT_IS_TOP_LEVEL})
option(NDCL_UNITY "Compile each module as one file, which makes a clean build much faster" ON)
option(NDCL_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(MSVC)
  # 4068 is for GCC's pragmas.
  add_compile_options(/W3 /wd4068 /permissive- /Zc:preprocessor /utf-8 /bigobj
                      $<$<BOOL:${NDCL_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
                      $<$<BOOL:${NDCL_WERROR}>:-Werror>)
endif()
# Newer Clangs find a deprecated call in the stable_sort of GCC 12's library.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-error=deprecated-declarations>)

# The first folder under `root` is the module. So the names that are private to a file must differ
# within that.
function(compile_by_module target root)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NDCL_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path ${root} ${source})
    string(REGEX MATCH "^[a-z]+" module ${path})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${module})
  endforeach()
endfunction()

# It halves Clang's time for an unoptimised file, and gains nothing with GCC.
function(precompile target)
  if(NDCL_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_precompile_headers(${target} PRIVATE <ndcl/process/step.hpp> <fmt/ranges.h> ${ARGN})
  endif()
endfunction()

# The least versions are Debian 12's, on which ndcl is tested. docs/library.md lists them.
set(least_GNU 12)
set(least_Clang 14)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "ndcl needs GCC ${least_GNU} or Clang ${least_Clang}, and this compiler's version is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Debian 12 and Ubuntu 24.04 have all that it needs.")
endif()

include(GNUInstallDirs)
include(cmake/libraries.cmake)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.cl)
# A file that is renamed keeps its time.
file(CONFIGURE OUTPUT kernel_list.txt CONTENT "${kernel_files}")
add_custom_command(
  OUTPUT embedded_kernels.cpp
  COMMAND ${CMAKE_COMMAND} -DKERNELS=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=embedded_kernels.cpp -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  DEPENDS ${kernel_files} ${PROJECT_BINARY_DIR}/kernel_list.txt cmake/embed_kernels.cmake
  VERBATIM)

# The modules that only compute, and those that use files.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli/|matlab/|matlab/engine/|python/|sandbox/(tracer|worker)/|system/.*)?[^/]*$")
set(file_modules "/src/(io|io/[a-z]+|sandbox|sandbox/[a-z]+|scans|slabs/files)/[^/]*$")
set(file_sources ${core_sources})
list(FILTER file_sources INCLUDE REGEX ${file_modules})
foreach(pattern IN LISTS sources_left_out)
  list(FILTER file_sources EXCLUDE REGEX ${pattern})
endforeach()
list(FILTER core_sources EXCLUDE REGEX ${file_modules})

add_library(ndcl_headers INTERFACE)
target_compile_features(ndcl_headers INTERFACE cxx_std_20)
target_include_directories(ndcl_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(ndcl_headers SYSTEM INTERFACE $<BUILD_INTERFACE:${NDCL_CLHPP_DIR}>)
target_link_libraries(ndcl_headers INTERFACE OpenCL::OpenCL)

add_subdirectory(src/system)

add_library(ndcl_core_objects OBJECT ${core_sources} embedded_kernels.cpp)
target_link_libraries(ndcl_core_objects PUBLIC ndcl_headers ndcl_system fmt::fmt nlohmann_json::nlohmann_json
                                        PRIVATE Eigen3::Eigen found::FAST_FLOAT)
add_library(ndcl_file_objects OBJECT ${file_sources})
target_link_libraries(
  ndcl_file_objects PRIVATE ndcl_headers ndcl_system fmt::fmt nlohmann_json::nlohmann_json found::CEREAL
                            Eigen3::Eigen found::FAST_FLOAT ndcl_format_libraries)
foreach(part core file)
  set_target_properties(ndcl_${part}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  compile_by_module(ndcl_${part}_objects ${PROJECT_SOURCE_DIR}/src ${${part}_sources})
  precompile(ndcl_${part}_objects)
endforeach()

# Shared, so that programs which link ndcl need none of its own dependencies but OpenCL. Each stands
# alone, and exports only what the public headers declare.
add_library(ndcl SHARED)
target_link_libraries(ndcl PRIVATE ndcl_core_objects ndcl_file_objects)
add_library(ndcl_core SHARED src/without_files.cpp)
target_link_libraries(ndcl_core PRIVATE ndcl_core_objects)
set_target_properties(ndcl_core PROPERTIES EXPORT_NAME core CXX_VISIBILITY_PRESET hidden)
add_library(ndcl::ndcl ALIAS ndcl)
add_library(ndcl::core ALIAS ndcl_core)
foreach(library ndcl ndcl_core)
  set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_libraries(${library} PUBLIC ndcl_headers)
  export_public_names(${library})
endforeach()

# The library finds the sandbox's process beside itself.
add_executable(ndcl_worker src/sandbox/worker/main.cpp)
set_target_properties(ndcl_worker PROPERTIES OUTPUT_NAME worker RUNTIME_OUTPUT_DIRECTORY
                                                                "$<TARGET_FILE_DIR:ndcl>/ndcl-sandbox")
target_link_libraries(ndcl_worker PRIVATE ndcl_process)
take_arguments_as_shells_give(ndcl_worker)
add_dependencies(ndcl ndcl_worker)

# So does its plugin for Oclgrind, which counts what a kernel does.
find_path(NDCL_OCLGRIND_DIR oclgrind/Plugin.h)
if(NDCL_OCLGRIND_DIR AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(ndcl_tracer MODULE src/sandbox/tracer/plugin.cpp)
  set_target_properties(ndcl_tracer PROPERTIES OUTPUT_NAME tracer PREFIX "" CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:ndcl>/ndcl-sandbox")
  target_include_directories(ndcl_tracer SYSTEM PRIVATE ${NDCL_OCLGRIND_DIR})
  target_include_directories(ndcl_tracer PRIVATE src ${OpenCL_INCLUDE_DIRS})
  target_compile_features(ndcl_tracer PRIVATE cxx_std_20)
  # Oclgrind has none for its classes.
  target_compile_options(ndcl_tracer PRIVATE -fno-rtti -fno-sanitize=all)
  add_dependencies(ndcl_worker ndcl_tracer)
  install(TARGETS ndcl_tracer DESTINATION ${NDCL_SHARED_DIR}/ndcl-sandbox)
  install(TARGETS ndcl_tracer DESTINATION ndcl/${NDCL_SHARED_DIR}/ndcl-sandbox COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

# For tests and benchmarks, which may use the headers in src/.
add_library(ndcl_internal INTERFACE)
target_link_libraries(ndcl_internal INTERFACE ndcl_core_objects ndcl_file_objects
                      $<TARGET_OBJECTS:ndcl_core_objects> $<TARGET_OBJECTS:ndcl_file_objects>)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(ndcl_cli ${command_sources})
set_target_properties(ndcl_cli PROPERTIES OUTPUT_NAME ndcl)
target_compile_definitions(ndcl_cli PRIVATE NDCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(ndcl_cli PRIVATE ndcl ndcl_system CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                       found::STB)
take_arguments_as_shells_give(ndcl_cli)
compile_by_module(ndcl_cli ${PROJECT_SOURCE_DIR}/src ${command_sources})
if(NOT MSVC)
  target_compile_options(ndcl_cli PRIVATE $<$<CONFIG:Release>:-O1>)
  set_source_files_properties(src/cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

# Only the command links MPI, so a program that uses the library may link any implementation.
set(MPI_CXX_SKIP_MPICXX ON)
if(NDCL_WITH_MPI)
  find_package(MPI COMPONENTS CXX)
endif()
if(MPI_FOUND)
  target_link_libraries(ndcl_cli PRIVATE MPI::MPI_CXX)
endif()
target_compile_definitions(ndcl_cli PRIVATE NDCL_HAS_MPI=$<BOOL:${MPI_FOUND}>)

# All that is installed, without the tests.
add_custom_target(ndcl_products)
add_dependencies(ndcl_products ndcl_cli ndcl_core)

if(NDCL_WITH_BINDINGS)
  add_subdirectory(src/python)
  add_subdirectory(src/matlab)
endif()
include(cmake/package.cmake)

if(NDCL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
