/* The column titles of a pose file, as people and programs spell them. */
#pragma once

#include <stdbool.h>

enum { TX, TY, TZ, QX, QY, QZ, QW, TIME, NANOSECONDS, FRAME, COLUMN_KINDS, ABSENT = -1 };

typedef struct {
    int count;                 /* of all titles */
    int columns[COLUMN_KINDS]; /* where each kind stands, or ABSENT */
    int known;                 /* how many of the pose's seven are there */
    double per_metre, per_second;
    bool has_odd_unit; /* a length that is not known, or that no title owns */
    bool has_angles;   /* roll, pitch and yaw, or a rotation vector */
    bool is_numbered;  /* the quaternion is q0 to q3 */
} PoseTitles;

/* Reads one line, which may be a comment, in the way that best fits rows of `width` values. */
PoseTitles pose_titles_read(const char *line, int width);
/* True if there is a title for each of the pose's seven values, within such a row. */
bool pose_titles_fit(const PoseTitles *titles, int width);
