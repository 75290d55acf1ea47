# Windows on x86-64, with MinGW-w64's libraries. Clang, unlike GCC there, exports only what the
# public headers declare. A copy of this file lies beside the folder `usr` of `packaging/libraries`.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(triple x86_64-w64-mingw32)
file(GLOB runtime /usr/lib/gcc/${triple}/*-posix)
set(CMAKE_C_COMPILER ${triple}-gcc-posix)
set(CMAKE_RC_COMPILER ${triple}-windres)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_COMPILER_TARGET ${triple})
# GCC's library keeps its thread-local variables that way. MinGW-w64 10 includes two headers of
# Clang's that it does not agree with, and nothing needs.
set(CMAKE_CXX_FLAGS_INIT "-femulated-tls -D__CPUID_H -D_MM3DNOW_H_INCLUDED")
add_link_options("$<$<LINK_LANGUAGE:CXX>:-fuse-ld=lld;-static;-pthread;-L${runtime}>")
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
include(${CMAKE_CURRENT_LIST_DIR}/root.cmake)
