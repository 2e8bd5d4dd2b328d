#include <pf_thrust/random.h>
