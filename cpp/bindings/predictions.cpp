#include "bindings.hpp"

namespace imbstats {

void register_predictions(py::module_&) {}

}  // namespace imbstats
