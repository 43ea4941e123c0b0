/* A queue on the device under test, for cmocka's group set-up and tear-down. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "device/buffer.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* The state is a DeviceQueue, ready for commands. RGBD2PLY_DEVICE may be gpu or cpu. */
int fixture_open(void **state);
int fixture_close(void **state);
/* Fails the test unless all commands went well. */
void fixture_finish(DeviceQueue *queue);

/* Within `tolerance`, and not NaN. */
#define assert_near(found, expected, tolerance)                                                    \
    assert_true((found) - (expected) <= (tolerance) && (expected) - (found) <= (tolerance))
