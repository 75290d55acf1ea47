# Any Linux on x86-64 with glibc 2.28 or newer, by conda-forge's compilers in the folder `tools`.
set(tools ${CMAKE_CURRENT_LIST_DIR}/tools/bin/x86_64-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
foreach(kind EXE SHARED MODULE)
  # A driver brings the system's own C++ library into the process, which must not meet this one.
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--exclude-libs,ALL")
endforeach()
# HDF5 converts halves, for which older systems have no functions.
set(CMAKE_CXX_STANDARD_LIBRARIES -lgcc)
include(${CMAKE_CURRENT_LIST_DIR}/root.cmake)
