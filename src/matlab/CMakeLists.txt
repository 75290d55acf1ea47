# The toolbox for MATLAB and Octave, which is left in BUILD/matlab. Its MEX file is built for whichever
# of them is found, and any other compiles its own with ndclsetup.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  # A program of this build writes the methods.
  return()
endif()
set(toolbox ${PROJECT_BINARY_DIR}/matlab)
set(installed_folder ${CMAKE_INSTALL_DATADIR}/ndcl/matlab)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/ndcl/matlab/engine ${CMAKE_INSTALL_FULL_LIBDIR})

file(GLOB_RECURSE toolbox_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/toolbox toolbox/*)
foreach(file IN LISTS toolbox_files)
  configure_file(toolbox/${file} ${toolbox}/${file} COPYONLY)
endforeach()
# So the MEX file's sources are all the C files in `mex` and below it.
foreach(file process.h ${NDCL_PROCESS_SOURCE})
  configure_file(../system/${file} ${toolbox}/mex/system/${file} COPYONLY)
endforeach()

file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(ndcl_engine_objects OBJECT ${engine_sources})
target_include_directories(ndcl_engine_objects PUBLIC toolbox/mex)
target_link_libraries(ndcl_engine_objects PUBLIC ndcl ndcl_system fmt::fmt)
set_target_properties(ndcl_engine_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                     VISIBILITY_INLINES_HIDDEN ON)
compile_by_module(ndcl_engine_objects ${PROJECT_SOURCE_DIR}/src ${engine_sources})

add_library(ndcl_engine SHARED)
target_link_libraries(ndcl_engine PRIVATE ndcl_engine_objects)
add_executable(ndcl_server server.cpp toolbox/mex/wire.c)
target_compile_features(ndcl_server PRIVATE cxx_std_20)
target_link_libraries(ndcl_server PRIVATE ndcl_engine ndcl_headers ndcl_process)
set_target_properties(
  ndcl_engine ndcl_server
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${toolbox}/engine RUNTIME_OUTPUT_DIRECTORY ${toolbox}/engine)
find_libraries_in(ndcl_engine . ${to_library})
find_libraries_in(ndcl_server . ${to_library})
target_include_directories(ndcl_server PRIVATE toolbox/mex)

add_executable(ndcl_write_methods write_methods.cpp)
target_link_libraries(ndcl_write_methods PRIVATE ndcl_engine_objects)
file(MAKE_DIRECTORY ${toolbox}/lowercase/@ndclArray)
add_custom_command(OUTPUT ${toolbox}/@ndclArray/plus.m COMMAND ndcl_write_methods ${toolbox}
                   DEPENDS ndcl_write_methods)
add_custom_target(ndcl_toolbox ALL DEPENDS ${toolbox}/@ndclArray/plus.m)
add_dependencies(ndcl_toolbox ndcl_server)
add_dependencies(ndcl_products ndcl_toolbox)

file(GLOB mex_sources CONFIGURE_DEPENDS toolbox/mex/*.c)
function(finish_mex target)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ndcl_mex PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${toolbox})
  target_link_libraries(${target} ndcl_process)
  add_dependencies(ndcl_toolbox ${target})
endfunction()

find_package(Matlab QUIET COMPONENTS MX_LIBRARY)
if(Matlab_FOUND)
  matlab_add_mex(NAME ndcl_matlab MODULE SRC ${mex_sources} R2018a)
  finish_mex(ndcl_matlab)
endif()

find_program(NDCL_MKOCTFILE mkoctfile)
if(NDCL_MKOCTFILE AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND ${NDCL_MKOCTFILE} -p OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_library(ndcl_octave MODULE ${mex_sources})
  set_target_properties(ndcl_octave PROPERTIES SUFFIX .mex)
  target_include_directories(ndcl_octave SYSTEM PRIVATE ${octave_headers})
  target_compile_definitions(ndcl_octave PRIVATE MX_HAS_INTERLEAVED_COMPLEX=1)
  finish_mex(ndcl_octave)
endif()

install(DIRECTORY ${toolbox}/ DESTINATION ${installed_folder} COMPONENT matlab PATTERN engine EXCLUDE)
install(TARGETS ndcl_engine ndcl_server DESTINATION ${installed_folder}/engine COMPONENT matlab)

add_custom_target(
  ndcl_toolbox_packages
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DFOLDER=${installed_folder} -DVERSION=${PROJECT_VERSION}
          -DLIBRARY=${NDCL_LOADED_FILE} -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake
  DEPENDS ndcl_toolbox
  VERBATIM)
