/* The header of a PLY file, whoever wrote it: its elements, their properties, and its comments. */
#pragma once

#include "array/stored.h"
#include "cloud/format.h"
#include "text/words.h"

#define PLY_COMMENT "comment rgbd2ply"

/* Far more than programs write: a Gaussian splat has 62 properties. */
enum { PLY_ELEMENTS_MAX = 32, PLY_PROPERTIES_MAX = 1024, PLY_IMAGES_MAX = 64 };

/* What a property is to us. The first three triples are in the order of a record's attributes. */
typedef enum {
    PLY_UNUSED,
    PLY_POSITION,
    PLY_NORMAL = PLY_POSITION + 3,
    PLY_COLOR = PLY_NORMAL + 3,
    PLY_LABEL = PLY_COLOR + 3,
    PLY_PACKED_COLOR,
    PLY_ALPHA,
    PLY_U,
    PLY_V,
    PLY_IMAGE_NUMBER,
    PLY_GRID_WIDTH,
    PLY_GRID_HEIGHT,
    PLY_CORNERS, /* this and the next are lists */
    PLY_CORNER_UVS,
    PLY_ROLE_COUNT
} PlyRole;

typedef struct {
    Word name;
    StoredType type, count_type; /* the second has the size 0 unless this is a list */
    PlyRole role;
} PlyProperty;

typedef struct {
    Word name;
    size_t count;
    PlyProperty *first, *end;
} PlyElement;

/* It borrows its words from the file's bytes, and must not move. */
typedef struct {
    size_t size;        /* 0 if it has no end */
    size_t bad_line;    /* the first, from 1, that is not understood or exceeds a limit; or 0 */
    const char *format; /* "ascii", "binary_little_endian", "binary_big_endian" or NULL */
    bool is_text, is_swapped, is_ours;
    Provenance provenance;
    size_t grid_width, grid_height; /* 0 unless they are stated */
    size_t element_count, property_count, image_count;
    PlyElement elements[PLY_ELEMENTS_MAX];
    const PlyElement *vertices, *faces; /* each may be NULL */
    PlyProperty *roles[PLY_ROLE_COUNT]; /* NULL for those that no property has */
    Word images[PLY_IMAGES_MAX];        /* the textures' file names */
    PlyProperty properties[PLY_PROPERTIES_MAX];
} PlyHeader;

/* False unless the bytes, which a NUL follows, start a PLY. They need not hold all of it. */
bool ply_header_read(const char *start, size_t size, PlyHeader *header);
/* Makes the properties with these roles unused. */
void ply_header_forget(PlyHeader *header, PlyRole first, int count);
/* As a CloudFormat's `parse_header`. */
bool ply_parse_header(const char *start, size_t size, CloudFile *file);
