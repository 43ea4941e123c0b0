/* Undoes PNG's row filters for png_fast.c. */
#pragma once

#include "image/image.h"

/* Readable bytes that must follow the filtered rows. */
enum { PNG_FILTERS_SLACK = 16 };

/* Fills a 16-bit grey or 8-bit RGB image. May overwrite `filtered`. False on an unknown filter. */
bool png_unfilter(uint8_t *filtered, Image *image);
