#pragma once

#include <nanobind/nanobind.h>

namespace ndcl::python {

namespace nb = nanobind;

struct Variable;

void bind_devices(nb::module_& module);
void bind_geometry(nb::module_& module);
nb::class_<Variable> bind_variables(nb::module_& module);
void bind_host(nb::module_& module, nb::class_<Variable>& variable);
void bind_indexing(nb::class_<Variable>& variable);
void bind_elementwise(nb::module_& module, nb::class_<Variable>& variable);
void bind_functions(nb::module_& module);
void bind_steps(nb::module_& module);
void bind_sandbox(nb::module_& module);

}  // namespace ndcl::python
