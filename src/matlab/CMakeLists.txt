# The function ndcl for whichever of MATLAB and Octave is found. It is left in BUILD/matlab.
file(GLOB mex_sources CONFIGURE_DEPENDS *.cpp)
set(installed_folder ${CMAKE_INSTALL_DATADIR}/ndcl/matlab)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/ndcl/matlab ${CMAKE_INSTALL_FULL_LIBDIR})

function(finish_mex target folder)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ndcl PREFIX "" INSTALL_RPATH "$ORIGIN/${to_library}"
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_link_libraries(${target} ndcl)
  # `clear all` would unload the drivers under their own threads.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  compile_by_module(${target} ${PROJECT_SOURCE_DIR}/src ${mex_sources})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  foreach(script ndcl.m ndcl_command.m)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR}/${folder}/${script}
         SYMBOLIC)
  endforeach()
endfunction()

function(add_octave_mex target folder)
  add_library(${target} MODULE ${mex_sources})
  set_target_properties(${target} PROPERTIES SUFFIX .mex)
  target_include_directories(${target} SYSTEM PRIVATE ${octave_headers})
  finish_mex(${target} ${folder})
endfunction()

find_package(Matlab QUIET COMPONENTS MX_LIBRARY)
if(Matlab_FOUND)
  matlab_add_mex(NAME ndcl_matlab MODULE SRC ${mex_sources} R2018a)
  finish_mex(ndcl_matlab matlab)
  add_dependencies(ndcl_products ndcl_matlab)
  install(TARGETS ndcl_matlab DESTINATION ${installed_folder})
endif()

find_program(NDCL_MKOCTFILE mkoctfile)
if(NDCL_MKOCTFILE)
  execute_process(COMMAND ${NDCL_MKOCTFILE} -p OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_octave_mex(ndcl_octave matlab)
  add_dependencies(ndcl_products ndcl_octave)
  install(TARGETS ndcl_octave DESTINATION ${installed_folder})
  # Octave can have MATLAB's layout of complex numbers too, which is how that is tested.
  if(NDCL_BUILD_TESTS)
    add_octave_mex(ndcl_octave_interleaved matlab_interleaved)
    target_compile_definitions(ndcl_octave_interleaved PRIVATE MX_HAS_INTERLEAVED_COMPLEX=1)
  endif()
endif()
