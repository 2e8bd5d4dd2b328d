#include "recorded/math_constants.h"
