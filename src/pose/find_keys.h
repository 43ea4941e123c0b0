/*
 * Finds where a document holds transforms, at any depth of nesting. A place is a matrix or a table
 * under one key, a rotation beside a translation, or an object of numbers such as x, y, z and qw.
 */
#pragma once

#include "pose/sense.h"
#include "pose/titles.h"
#include "text/document.h"

/* A chosen limit. Places count only if they agree, and no file repeats itself this often. */
enum { PLACES_MAX = 16 };

/* What the keys around a place say of it. The nearest key wins. */
typedef struct {
    Sense sense;
    const char *sense_name;
    const char *body_frame; /* NULL, or a camera's frame in ROS that has no optical axes */
    double per_metre;
    bool names_pose, names_opengl;
    bool is_spare; /* it lies beside a matrix, so it does no harm if it cannot be read */
} KeyContext;

typedef struct {
    Node parent; /* the object that holds it */
    Node value;  /* the whole transform or its rotation; absent if `parent` has it by numbers */
    Node translation; /* absent unless `value` is a rotation */
    KeyContext context;
} Place;

/* It borrows from the document. */
typedef struct {
    Place items[PLACES_MAX];
    size_t count; /* may exceed PLACES_MAX, though only that many are stored */
} Places;

/* Only the places with the most telling keys are kept: "pose" displaces "arr_0", and that "K". */
Places places_find(Node root, PoseUse use);
/* Reads an object's single numbers as a row of a table, and their keys as its titles. */
PoseTitles object_as_row(Node object, double row[TEXT_FIELDS_MAX]);
