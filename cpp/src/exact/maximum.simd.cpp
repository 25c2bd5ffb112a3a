#include "simd/elementary.hpp"
