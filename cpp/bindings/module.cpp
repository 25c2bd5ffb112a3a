#include "bindings.hpp"
#include "runtime/parallel.hpp"
#include "simd/dispatch.hpp"

PYBIND11_MODULE(_core, module, pybind11::mod_gil_not_used()) {
  module.def("instruction_set", imbstats::instruction_set_name);
  module.def("available_cores", imbstats::available_cores);
  imbstats::register_tables(module);
  imbstats::register_c_api(module);
  auto predictions = module.def_submodule("predictions");
  imbstats::register_predictions(predictions);
  auto selection = module.def_submodule("selection");
  imbstats::register_selection(selection);
}
