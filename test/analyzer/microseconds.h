/* For timelines in microseconds, the scale of launches and kernels. A script starts with US. */
#pragma once

#include "harness.h"

#define US "clock 1000000\n"
#define assert_us(metric, path, location, expected) \
    assert_severity(metric, path, location, (expected)*PATAN_MICROSECOND)
#define assert_gain(script, expected, ...) \
    assert_int_equal(predict(script, __VA_ARGS__)->what_if.prediction.gain, (expected)*PATAN_MICROSECOND)
