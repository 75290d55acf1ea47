# The package ndcl, which is left in BUILD/python. pip installs the component "wheel".
find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET NO_CMAKE_FIND_ROOT_PATH)
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs Python's headers, as in Debian's python3-dev")
  endif()
  message(STATUS "Python's headers or nanobind are missing, so there is no Python package")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/ndcl)
file(GLOB module_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(ndcl_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN ndcl ${module_sources})
set_target_properties(ndcl_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
find_libraries_in(ndcl_python ${NDCL_SHARED_DIR})
target_link_libraries(ndcl_python PRIVATE ndcl ndcl_system)
target_compile_definitions(ndcl_python PRIVATE NDCL_VERSION="${PROJECT_VERSION}")
compile_by_module(ndcl_python ${PROJECT_SOURCE_DIR}/src ${module_sources})
# The warnings of nanobind's own sources are not ours to mend.
foreach(target nanobind-static nanobind-static-abi3)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -w)
  endif()
endforeach()

# Windows lets few users make links, and then folders are to be copied too.
if(POLICY CMP0205)
  cmake_policy(SET CMP0205 NEW)
endif()
file(MAKE_DIRECTORY ${package})
file(GLOB python_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ndcl ndcl/*)
foreach(source IN LISTS python_sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ndcl/${source} ${package}/${source} SYMBOLIC COPY_ON_ERROR)
endforeach()
add_custom_command(
  OUTPUT ${package}/_steps.py ${package}/_steps.pyi
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/write_steps.py ${package}
          ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:ndcl_cli>
  DEPENDS write_steps.py step_examples.txt ndcl_cli ndcl)
add_custom_target(ndcl_package ALL DEPENDS ndcl_python ${package}/_steps.py)
add_dependencies(ndcl_products ndcl_package)

set(for_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS ndcl_python DESTINATION ndcl ${for_wheel})
install(FILES ${package}/_steps.py ${package}/_steps.pyi DESTINATION ndcl ${for_wheel})
install(FILES ndcl_command.py DESTINATION . ${for_wheel})
install(TARGETS ndcl_cli DESTINATION ndcl/bin ${for_wheel})
install(TARGETS ndcl_worker DESTINATION ndcl/${NDCL_SHARED_DIR}/ndcl-sandbox ${for_wheel})
# A wheel cannot hold links.
install(PROGRAMS $<TARGET_FILE:ndcl> DESTINATION ndcl/${NDCL_SHARED_DIR} RENAME ${NDCL_LOADED_NAME}
        ${for_wheel})
if(NDCL_CARRIED_LICENSES)
  install(DIRECTORY ${NDCL_CARRIED_LICENSES}/ DESTINATION ndcl/licenses ${for_wheel})
endif()
