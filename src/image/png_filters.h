/* Undoes PNG's row filters for png_fast.c. */
#pragma once

#include "image/image.h"

/* Readable bytes that must follow the filtered rows. */
enum { PNG_FILTERS_SLACK = 16 };

/*
 * Fills a grey or an 8-bit RGB image. `is_flat`, which says that few pixels differ from their
 * neighbours, changes only the speed. May overwrite `filtered`. False on an unknown filter.
 */
bool png_unfilter(uint8_t *filtered, bool is_flat, Image *image);
