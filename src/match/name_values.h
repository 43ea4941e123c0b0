/* The ways in which a number of a file's name can tell a time or count a frame. */
#pragma once

#include "match/names.h"

enum { LAST = -1 };

/* `place` says which number, from 0, or is LAST. NaN for a name that cannot be read so. */
typedef double NameReader(const Name *name, int place);

/* These give seconds. */
NameReader read_time, read_unpadded_time;
NameReader read_with_milliseconds, read_with_microseconds, read_with_nanoseconds;
NameReader read_date, read_split_date; /* as UTC; the second takes a further number as a fraction */

NameReader read_count, read_count_after_point;
