/* Turns the rows of a table into poses, whether the table is text or an array. */
#pragma once

#include "pose/titles.h"
#include "pose/trajectory.h"

#define POSE_WIDTHS "[time] tx ty tz qx qy qz qw, [time] and 12 or 16 numbers"

typedef struct {
    Trajectory *trajectory;
    PoseTitles titles;     /* titles.count is 0 if the row's width alone decides */
    const char *unit;      /* what messages call a row: "line" */
    bool labels_are_names; /* the column of TIME holds the names of images */
    bool guesses_labels;   /* the first column has an unknown title */
} PoseTable;

/* True if a row of that many values is a pose even without titles. */
bool pose_table_knows_width(size_t width);
/* Settles what each column holds. The titles must fit, or the width must be known. */
void pose_table_start(PoseTable *table, const double *first_row, int width);
/* Adds the pose in a row. Only the values in the table's columns are read. */
bool pose_table_add(const PoseTable *table, const double *row, long place, Error *error);
