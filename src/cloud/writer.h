/*
 * Writes a cloud file, whole or in parts, in constant memory. A writer that is closed ignores what
 * it is given. The caller commits `file` and `sides` once it is finished.
 */
#pragma once

#include "base/output.h"
#include "cloud/format.h"

/* Closed when zeroed. It must not move while open. */
typedef struct {
    CloudStyle style;
    bool for_viewer, has_begun;
    bool is_header_final; /* else it is written again at the end, with the counts and bounds */
    bool is_turned;       /* the points go through `file_from_output` */
    Transform file_from_output;
    Cloud written; /* the file's layout, and its counts and bounds so far */
    const char *path;
    Output file, sides[SIDE_FILE_COUNT];
    Path side_paths[SIDE_FILE_COUNT];
    Output point_spool; /* for a pipe: holds the points until the header can be written */
    Output face_spool;  /* holds the faces until all points are written */
} CloudWriter;

/* Call writer_close whatever the result. `path` is borrowed until then. */
bool writer_open(CloudWriter *writer, const char *path, const CloudStyle *style,
                 TempFiles *temp_files, Error *error);
/* The same for a viewer's copy: a PLY that is upright, has normals and lacks missing points. */
bool writer_open_for_viewer(CloudWriter *writer, const char *path, bool labels, bool mesh,
                            TempFiles *temp_files, Error *error);

/*
 * Adds the whole cloud, or a part whose faces count their corners from its first point. The first
 * part decides whether the file has colour, and its provenance decides which way is up. Only a
 * whole cloud may have a texture.
 */
bool writer_add(CloudWriter *writer, const Cloud *part, bool is_whole, const Provenance *provenance,
                Error *error);
/*
 * Follows at least one part. `provenance` must have the first's `upright_from_output`.
 */
bool writer_finish(CloudWriter *writer, const Provenance *provenance, Error *error);
/* Discards the file, unless it was committed. */
void writer_close(CloudWriter *writer);
