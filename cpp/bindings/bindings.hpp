#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "runtime/cancel.hpp"

namespace imbstats {

namespace py = pybind11;

void register_tables(py::module_& module);
void register_c_api(py::module_& module);
void register_predictions(py::module_& module);
void register_selection(py::module_& module);

// Runs `body` without the GIL. Ctrl-C surfaces from the next poll() as a Python exception.
template <class Body>
auto without_gil(const Body& body) {
  const py::gil_scoped_release release;
  const CancelScope scope([] {
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  return body();
}

}  // namespace imbstats
