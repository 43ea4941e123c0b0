/* The ways to read a number in a file name as a time or as a frame number. */
#pragma once

#include "match/names.h"

enum { PLACE_LAST = -1 };
/*
 * In "scan1.10", a number below this before the point may be a take, with a frame number after it.
 * A chosen limit: takes have one or two digits, and larger numbers are more likely seconds.
 */
enum { TAKE_NUMBER_LIMIT = 100 };

/* Reads the name's number at index `place`, or PLACE_LAST. NaN if it has another form. */
typedef double NameReader(const Name *name, int place);

/* These give seconds. */
NameReader read_time, read_unpadded_time;
NameReader read_with_milliseconds, read_with_microseconds, read_with_nanoseconds;
NameReader read_date, read_date_with_fraction; /* UTC; with a fraction: 20240301_120000_033 */

/* These give frame numbers. */
NameReader read_frame_number, read_frame_number_after_point;
