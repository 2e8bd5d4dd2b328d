#include <pf_thrust/complex.h>
