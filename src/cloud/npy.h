/* NumPy's array files. Besides clouds, they hold the images of --dump-stages. */
#pragma once

#include "cloud/format.h"

/* The header of a float32 array with these sides. A `third` side of 0 is left out. */
Header npy_array_header(size_t first, size_t second, size_t third);
/* True if the file starts as such a header does, or ends within that start. */
bool npy_is_array_like_ours(const char *path);
