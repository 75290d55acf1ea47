cmake_minimum_required(VERSION 3.22)
project(
  ndcl
  VERSION 0.1.0
  DESCRIPTION "N-dimensional arrays and filters on any OpenCL device"
  LANGUAGES C CXX)

option(NDCL_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NDCL_WITH_MPI "Let the command share work among MPI ranks, if MPI is found" ON)
option(NDCL_UNITY "Compile each module as one file, which makes a clean build much faster" ON)
option(NDCL_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
                    $<$<BOOL:${NDCL_WERROR}>:-Werror>)

# So the names that are private to a file must differ within its folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NDCL_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# It halves Clang's time for an unoptimised file, and gains nothing with GCC.
function(precompile target)
  if(NDCL_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_precompile_headers(${target} PRIVATE <ndcl/ndcl.hpp> <fmt/ranges.h> ${ARGN})
  endif()
endfunction()

include(GNUInstallDirs)
find_package(OpenCL REQUIRED)
find_path(NDCL_CLHPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(cereal REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(ISMRMRD REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(unpackers REQUIRED IMPORTED_TARGET libdeflate liblzma libzstd)
# Debian's NIFTIConfig.cmake names files that its packages lack.
find_path(NDCL_NIFTI_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NDCL_NIFTI_LIBRARY nifti2 REQUIRED)
find_path(NDCL_STB_DIR stb/stb_easy_font.h REQUIRED)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.cl)
add_custom_command(
  OUTPUT embedded_kernels.cpp
  COMMAND ${CMAKE_COMMAND} -DKERNELS=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=embedded_kernels.cpp -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  DEPENDS ${kernel_files} cmake/embed_kernels.cmake
  VERBATIM)

# Shared, so that programs which link ndcl need none of its own dependencies but OpenCL.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|sandbox/worker)/[^/]*$")
add_library(ndcl SHARED ${library_sources} embedded_kernels.cpp)
add_library(ndcl::ndcl ALIAS ndcl)
set_target_properties(ndcl PROPERTIES VERSION ${PROJECT_VERSION}
                                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(ndcl PUBLIC cxx_std_20)
target_include_directories(
  ndcl
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_include_directories(ndcl SYSTEM PUBLIC $<BUILD_INTERFACE:${NDCL_CLHPP_DIR}>)
target_include_directories(ndcl SYSTEM PRIVATE ${NDCL_NIFTI_DIR})
target_link_libraries(
  ndcl
  PUBLIC OpenCL::OpenCL
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::matio HDF5::HDF5 PNG::PNG TIFF::TIFF
          ZLIB::ZLIB ${NDCL_NIFTI_LIBRARY} cereal::cereal Eigen3::Eigen ISMRMRD::ISMRMRD
          PkgConfig::unpackers Threads::Threads ${CMAKE_DL_LIBS})

compile_by_folder(ndcl ${library_sources})
precompile(ndcl)

# The library finds the sandbox's process beside itself.
add_executable(ndcl_worker src/sandbox/worker/main.cpp)
set_target_properties(ndcl_worker PROPERTIES OUTPUT_NAME worker RUNTIME_OUTPUT_DIRECTORY
                                                                "$<TARGET_FILE_DIR:ndcl>/ndcl")
target_link_libraries(ndcl_worker PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(ndcl ndcl_worker)

# For the command, tests and benchmarks, which may use the headers in src/.
add_library(ndcl_internal INTERFACE)
target_include_directories(ndcl_internal INTERFACE src)
target_link_libraries(ndcl_internal INTERFACE ndcl fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(ndcl_cli ${command_sources})
set_target_properties(ndcl_cli PROPERTIES OUTPUT_NAME ndcl)
target_compile_definitions(ndcl_cli PRIVATE NDCL_VERSION="${PROJECT_VERSION}")
target_include_directories(ndcl_cli SYSTEM PRIVATE ${NDCL_STB_DIR})
target_link_libraries(ndcl_cli PRIVATE ndcl_internal CLI11::CLI11)
target_compile_options(ndcl_cli PRIVATE $<$<CONFIG:Release>:-O1>)
compile_by_folder(ndcl_cli ${command_sources})
set_source_files_properties(src/cli/main.cpp src/builtin_steps.cpp
                            PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# Only the command links MPI, so a program that uses the library may link any implementation.
set(MPI_CXX_SKIP_MPICXX ON)
if(NDCL_WITH_MPI)
  find_package(MPI COMPONENTS CXX)
endif()
if(MPI_FOUND)
  target_link_libraries(ndcl_cli PRIVATE MPI::MPI_CXX)
endif()
target_compile_definitions(ndcl_cli PRIVATE NDCL_HAS_MPI=$<BOOL:${MPI_FOUND}>)

include(cmake/package.cmake)

if(NDCL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
