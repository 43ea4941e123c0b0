/* Recognises the column titles of a pose file in their many spellings: "tx", "Position X (mm)". */
#pragma once

#include <stdbool.h>

enum { TX, TY, TZ, QX, QY, QZ, QW, TIME, NANOSECONDS, FRAME, ABSENT = -1 };
/* The 16 entries of a matrix follow by rows, and then the 11 numbers of a PoseCamera. */
enum { MATRIX = FRAME + 1, CAMERA_COLUMN = MATRIX + 16, COLUMN_KINDS = CAMERA_COLUMN + 11 };

typedef struct {
    int count;                    /* all titles, recognised or not */
    int columns[COLUMN_KINDS];    /* the column index of each kind, or ABSENT */
    bool is_sure[COLUMN_KINDS];   /* the title can hardly mean anything else */
    bool has_ties;                /* two titles fit one of TX to QW equally well */
    bool has_two_matrices;        /* and nothing says which is the camera's pose */
    int known;                    /* how many of TX to QW were found; 7 for any whole pose */
    double per_metre, per_second; /* the file's units per metre and per second */
    bool has_unused_unit; /* a position's unit is unknown, or mm or cm is outside a known title */
    bool has_unit, has_mixed_units; /* the positions' titles name a unit, or different ones */
    bool has_angles;                /* roll, pitch and yaw, or three axes that may be either */
    bool has_rotation_vector;       /* QX to QZ are titled rvec or rotvec, and hold that */
    bool has_unread_camera; /* it names only a part of a camera, or more than a PoseCamera holds */
    int name_column;        /* that of the images' names, or ABSENT */
    bool has_q0_to_q3;      /* the quaternion is q0 to q3 */
    bool has_q4; /* it is q1 to q4, which some makers start with the scalar part and others end */
} PoseTitles;

/* True if a title or a key names the frames' images. */
bool title_names_images(const char *letters);
/* True if it names any part of a camera's calibration but the image's size. */
bool title_names_camera(const char *letters);

/* With every column ABSENT. */
PoseTitles pose_titles_none(void);
/* Parses one line, which may be a comment, split in the way that best fits `width` columns. */
PoseTitles pose_titles_read(const char *line, int width);
/* True if the titles name a whole pose, and suit rows of `width` values. */
bool pose_titles_fit(const PoseTitles *titles, int width);
