// The module ndcl._core. The package around it prepares arrays and keywords; see _core.pyi.

#include "module.hpp"

#include "ndcl/core/error.hpp"
#include "variable.hpp"

namespace ndcl::python {
namespace {

template <class Kind>
const char* name_if(const Error& error, const char* name, const char* otherwise) {
  return dynamic_cast<const Kind*>(&error) != nullptr ? name : otherwise;
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = name_if<UsageError>(error, "UsageError", "Error");
    name = name_if<TypeError>(error, "DTypeError", name);
    name = name_if<IndexError>(error, "OutOfBoundsError", name);
    name = name_if<AxisError>(error, "AxisError", name);
    name = name_if<OverflowError>(error, "IntegerOverflowError", name);
    name = name_if<FileError>(error, "FileError", name);
    name = name_if<DeviceError>(error, "DeviceError", name);
    name = name_if<BuildError>(error, "BuildError", name);
    name = name_if<SolverError>(error, "SolverError", name);
    name = name_if<MemoryError>(error, "OutOfMemoryError", name);
    const nb::module_ errors = nb::module_::import_("ndcl._errors");
    // It may quote a file's name or contents, in any encoding.
    const nb::object text = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(errors.attr(name).ptr(), errors.attr("in_python_terms")(text).ptr());
  }
}

}  // namespace
}  // namespace ndcl::python

NB_MODULE(_core, module) {
  namespace python = ndcl::python;
  // A daemon thread may hold arrays beyond the end.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::translate);
  module.attr("version") = NDCL_VERSION;
  python::bind_devices(module);
  python::bind_geometry(module);
  nanobind::class_<python::Variable> variable = python::bind_variables(module);
  python::bind_host(module, variable);
  python::bind_indexing(variable);
  python::bind_elementwise(module, variable);
  python::bind_functions(module);
  python::bind_steps(module);
  python::bind_sandbox(module);
}
