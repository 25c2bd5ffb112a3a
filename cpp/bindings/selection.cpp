#include "bindings.hpp"

namespace imbstats {

void register_selection(py::module_&) {}

}  // namespace imbstats
