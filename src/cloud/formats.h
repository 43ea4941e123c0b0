/* The headers and text rows of PLY, PCD and NPY files. */
#pragma once

#include "cloud/cloud.h"
#include "cloud/provenance.h"

typedef enum { FORMAT_PLY, FORMAT_PCD, FORMAT_NPY, FORMAT_COUNT } CloudFormat;

typedef struct {
    CloudFormat format;
    bool ascii, normals, mesh;
} CloudStyle;

/* How the comment lines start. An NPY header has none, so its stamp is an extended attribute. */
#define PLY_COMMENT "comment rgbd2ply"
#define PCD_COMMENT "# .PCD v0.7 from rgbd2ply"
#define NPY_ATTRIBUTE "user.rgbd2ply"

enum { HEADER_MAX = 1024, TEXT_ROW_MAX = 160 };

typedef struct {
    char text[HEADER_MAX];
    size_t size;
} Header;

const char *format_name(CloudFormat format);
/* The format that the path's suffix names, or else PLY. */
CloudFormat format_of_path(const char *path);
RecordLayout format_layout(const CloudStyle *style, bool has_color);

/*
 * Describes `cloud`, whose records it does not read. The size of a `padded` header does not depend
 * on the counts or the stamp's words, so that it can be written before they are known.
 */
Header format_header(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                     bool padded);
/* The header of a float32 NumPy array. A `third` side of 0 is left out. */
Header format_array_header(size_t first, size_t second, size_t third);

/* Each writes one line of at most TEXT_ROW_MAX bytes and returns its length. */
size_t format_point_row(const Point *point, RecordLayout layout, char *row);
size_t format_face_row(const int32_t corners[3], char *row);
