# A static library of some C files, for a project that has no CMake build, or none that builds just it.
# Takes the NAME, and the SOURCES and HEADERS as patterns in FOLDER.
cmake_minimum_required(VERSION 3.22)
project(plain C)

foreach(kind SOURCES HEADERS)
  list(TRANSFORM ${kind} PREPEND ${FOLDER}/)
  file(GLOB ${kind} ${${kind}})
endforeach()
add_library(${NAME} STATIC ${SOURCES})
set_target_properties(${NAME} PROPERTIES POSITION_INDEPENDENT_CODE ON)
list(TRANSFORM HEADERS REPLACE "/[^/]*$" "" OUTPUT_VARIABLE header_folders)
target_include_directories(${NAME} PRIVATE ${header_folders})
install(TARGETS ${NAME})
install(FILES ${HEADERS} TYPE INCLUDE)
