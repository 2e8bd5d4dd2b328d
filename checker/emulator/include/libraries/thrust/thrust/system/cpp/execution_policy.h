#include <pf_thrust/all.h>
