/* Defines HAS_OPENEXR if the system has OpenEXRCore. The Makefile asks this file too. */
#pragma once

#if __has_include(<OpenEXR/openexr.h>)
#define HAS_OPENEXR 1
#endif
