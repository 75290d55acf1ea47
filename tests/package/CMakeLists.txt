# A project that uses ndcl. tests/package/check copies it out of the checkout and builds it.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(NDCL_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ndcl GIT_REPOSITORY ${NDCL_GIT_URL} GIT_TAG ${NDCL_GIT_TAG})
  FetchContent_MakeAvailable(ndcl)
else()
  find_package(ndcl REQUIRED)
endif()

set(SOURCE smooth.cpp CACHE STRING "The program")
add_executable(smooth ${SOURCE})
target_link_libraries(smooth PRIVATE ndcl::ndcl)

add_executable(computing computing.cpp)
target_link_libraries(computing PRIVATE ndcl::core)
