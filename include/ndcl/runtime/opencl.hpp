#pragma once

// ndcl needs OpenCL 1.2. To target a newer version, or to turn on CLHPP's exceptions, include
// <CL/opencl.hpp> with your own settings first: ndcl uses its classes only to own handles.
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif

#include <CL/opencl.hpp>
#include <string>

#pragma GCC visibility push(default)
namespace ndcl {

/// The name of an OpenCL status code, such as "CL_OUT_OF_RESOURCES".
std::string error_name(cl_int code);

}  // namespace ndcl
#pragma GCC visibility pop
