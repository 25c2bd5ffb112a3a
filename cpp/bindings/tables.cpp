#include "bindings.hpp"

namespace imbstats {

void register_tables(py::module_&) {}

}  // namespace imbstats
