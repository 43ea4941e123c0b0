/* Turns arrays, and the values of a document's keys, into poses. */
#pragma once

#include "array/npy.h"
#include "pose/trajectory.h"
#include "text/document.h"

/* An array's sides, without those of length 1. A single number has no axes. */
typedef struct {
    size_t axes, sides[NPY_AXES_MAX];
    size_t count; /* 0 if the value holds no numbers */
} Shape;

/* Of a number, nested lists, a string of numbers, OpenCV's matrix, or the keys x, y, z and w. */
Shape shape_of(Node node);
/* How many numbers each pose has in an array of this shape; 0 if it is no shape of poses. */
size_t shape_pose_width(Shape shape);
/* The value's numbers by rows, NaN included. The caller frees them. NULL on failure. */
double *values_of(Node node, Error *error);

/* Each adds poses to an empty trajectory. */
bool poses_from_npy(ByteView file, Trajectory *trajectory, Error *error);
/* Matrices, or rows as in a table without titles. */
bool poses_from_array(Node node, Trajectory *trajectory, Error *error);
/* Rotations and translations side by side. The rotation's key tells a quaternion's order. */
bool poses_from_parts(Node rotation, Node translation, Trajectory *trajectory, Error *error);
