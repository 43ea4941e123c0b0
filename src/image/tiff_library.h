/*
 * libtiff is loaded when the first TIFF is met. With the libraries that it needs in turn, it would
 * add 2 ms to the start of every call. Only tiff.c includes this file.
 */
#pragma once

#include <tiffio.h>

#include "base/library.h"

#define TIFF_HAS_OPEN_OPTIONS (TIFFLIB_VERSION >= 20221213) /* 4.5 */

// clang-format off
#if TIFF_HAS_OPEN_OPTIONS
#define TIFF_OPENERS(ROW) \
    ROW(TIFFClientOpenExt) ROW(TIFFOpenOptionsAlloc) ROW(TIFFOpenOptionsFree) \
    ROW(TIFFOpenOptionsSetMaxSingleMemAlloc)
#else
#define TIFF_OPENERS(ROW) ROW(TIFFClientOpen)
#endif
#define TIFF_FUNCTIONS(ROW) \
    TIFF_OPENERS(ROW) ROW(TIFFClose) ROW(TIFFComputeStrip) ROW(TIFFCurrentDirOffset) \
    ROW(TIFFGetField) ROW(TIFFGetFieldDefaulted) ROW(TIFFGetStrileOffset) ROW(TIFFIsTiled) \
    ROW(TIFFLastDirectory) ROW(TIFFReadDirectory) ROW(TIFFReadEncodedStrip) ROW(TIFFReadTile) \
    ROW(TIFFSetErrorHandler) ROW(TIFFSetField) ROW(TIFFSetWarningHandler) ROW(TIFFStripSize64) \
    ROW(TIFFTileSize64)
// clang-format on
LIBRARY_DEFINE(libtiff, TIFF_SONAME, TIFF_FUNCTIONS)
