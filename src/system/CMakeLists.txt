# All that differs between operating systems: their calls, and what their compilers and linkers take.

if(WIN32)
  set(NDCL_PROCESS_SOURCE windows/process.c)
  set(sources windows/console.cpp windows/files.cpp windows/machine.cpp)
else()
  set(NDCL_PROCESS_SOURCE posix/process.c)
  set(sources posix/console.cpp posix/files.cpp posix/machine.cpp
              posix/$<IF:$<PLATFORM_ID:Darwin>,macos,linux>.cpp)
endif()
set(NDCL_PROCESS_SOURCE ${NDCL_PROCESS_SOURCE} PARENT_SCOPE)

# Where shared libraries are installed, and the file of ndcl's that programs load.
if(WIN32)
  set(NDCL_SHARED_DIR ${CMAKE_INSTALL_BINDIR} PARENT_SCOPE)
  set(NDCL_LOADED_FILE $<TARGET_FILE:ndcl> PARENT_SCOPE)
  set(NDCL_LOADED_NAME $<TARGET_FILE_NAME:ndcl> PARENT_SCOPE)
else()
  set(NDCL_SHARED_DIR ${CMAKE_INSTALL_LIBDIR} PARENT_SCOPE)
  set(NDCL_LOADED_FILE $<TARGET_SONAME_FILE:ndcl> PARENT_SCOPE)
  set(NDCL_LOADED_NAME $<TARGET_SONAME_FILE_NAME:ndcl> PARENT_SCOPE)
endif()

# It has no state, so each library and program has its own copy.
add_library(ndcl_process STATIC ${NDCL_PROCESS_SOURCE})
target_include_directories(ndcl_process PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ndcl_process PRIVATE ${CMAKE_DL_LIBS})
add_library(ndcl_system STATIC ${sources})
target_link_libraries(ndcl_system PUBLIC ndcl_process Threads::Threads PRIVATE ndcl_headers)
set_target_properties(ndcl_process ndcl_system PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)

if(APPLE)
  target_compile_definitions(ndcl_headers INTERFACE CL_SILENCE_DEPRECATION)
endif()

# Has a shared library export what the public headers declare, and where that can be said no more.
function(export_public_names library)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  if(MSVC)
    # The command is ndcl.exe, and the two must not share their other files.
    set_target_properties(${library} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON PREFIX lib)
  elseif(WIN32)
    target_link_options(${library} PRIVATE LINKER:--export-all-symbols)
  elseif(NOT APPLE)
    target_link_options(${library} PRIVATE LINKER:--version-script=${folder}/posix/exports.map)
    set_target_properties(${library} PROPERTIES LINK_DEPENDS ${folder}/posix/exports.map)
  endif()
endfunction()

# Has an installed program or library look for libraries in those folders, relative to its own.
# Windows looks in that alone.
function(find_libraries_in target)
  list(TRANSFORM ARGN PREPEND "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/")
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN}")
endfunction()

# Gives a program its arguments as UTF-8, and with patterns such as *.nii expanded.
function(take_arguments_as_shells_give program)
  if(WIN32)
    target_sources(${program} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/windows/program.rc)
  endif()
  if(MSVC)
    target_link_options(${program} PRIVATE /MANIFEST:NO setargv.obj)
  elseif(WIN32)
    target_link_libraries(${program} PRIVATE -l:CRT_glob.o)
  endif()
endfunction()
