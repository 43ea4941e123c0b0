/* What the header of an existing cloud file says, whoever wrote it. */
#pragma once

#include "cloud/formats.h"

typedef struct {
    CloudStyle style;
    Cloud cloud;    /* the counts and layout of a PLY of ours, with no records */
    size_t columns; /* 3 for the position, 3 for a normal and 3 for colour */
    bool is_ours;
    Provenance provenance;
    size_t header_size; /* 0 if the header itself is cut */
    double least_size;  /* of the whole file: its bytes, or for text the lines after the header */
} CloudFile;

/* False unless the bytes, which a NUL follows, start a PLY, a PCD or an NPY of points. */
bool cloud_parse_header(const char *start, size_t size, CloudFile *file);
/* The same for a regular file. */
bool cloud_inspect(const char *path, CloudFile *file);
/* True if the file holds all that its header promises. */
bool cloud_is_whole(const char *path, const CloudFile *file);
