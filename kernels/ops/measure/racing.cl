// For an int of which any value that it has had will do, even one that a cache remembers. Items may
// then race for it wherever a word is read and written whole.
#pragma once

#if defined(__x86_64__) || defined(__aarch64__) || defined(__NV_CL_C_VERSION)
#define MAY_RACE 1
#define RACING_READ(pointer) (*(pointer))
#define RACING_WRITE(pointer, value) (*(pointer) = (value))
#else
#define MAY_RACE 0
#define RACING_READ(pointer) atomic_or(pointer, 0)
#define RACING_WRITE(pointer, value) atomic_xchg(pointer, value)
#endif
