/* What view/piped.c must know to read back the PLY that ply.c writes. */
#pragma once

#include "cloud/format.h"

/* A binary face is a byte that counts its corners, then their indices. */
enum { PLY_FACE_SIZE = 1 + sizeof(Face) };
