#pragma once
#include "factor.h"

void scale_all(int *values, int count, int threads);
