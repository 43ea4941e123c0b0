/* Defines HAS_OPENEXR if the system has the OpenEXRCore library. The Makefile asks this file too.
 */
#pragma once

#if __has_include(<OpenEXR/openexr.h>)
#define HAS_OPENEXR 1
#endif
