/* Writes a cloud file in one piece or in many, in constant memory. */
#pragma once

#include "base/output.h"
#include "base/transform.h"
#include "cloud/format.h"

/* Closed when zeroed. It must not move while open. */
typedef struct {
    CloudStyle style;
    bool counts_known;
    bool for_viewer; /* move the points by `turn`, and leave out NaN */
    Transform turn;
    Cloud written; /* the file's layout and its counts so far */
    Output file;
    Output point_spool; /* holds points back from a pipe until their count is known */
    Output face_spool;  /* faces follow all points */
} CloudWriter;

/* Call writer_close whatever the result. `path` is borrowed until then. */
bool writer_open(CloudWriter *writer, const char *path, const CloudStyle *style,
                 TempFiles *temp_files, Error *error);
/* `whole` gives the counts to come if `counts_known`, and whether there is colour in any case. */
bool writer_begin(CloudWriter *writer, const Cloud *whole, bool counts_known,
                  const Provenance *provenance, Error *error);
/* Instead of that: the points are moved by `upright`, NaN is left out, and stamps are ignored. */
bool writer_begin_for_viewer(CloudWriter *writer, const Cloud *whole, const Transform *upright,
                             Error *error);
/* Records in another layout than the file's are converted. Faces count from the part's start. */
bool writer_add(CloudWriter *writer, const Cloud *part, Error *error);
/* The stamp is that of writer_begin, or, if the counts were not known, has at least its view. */
bool writer_commit(CloudWriter *writer, const Provenance *provenance, Error *error);
/* Discards the file unless it was committed. */
void writer_close(CloudWriter *writer);
