/* A focal length that was found along with the poses. Saved poses carry it, as they need it. */
#pragma once

#include "base/error.h"

/* What tracking does for a camera that nothing states. Nothing when zeroed. */
typedef struct {
    bool is_sought; /* so an image of any size gets a stand-in */
    double pixels;  /* 0, or the focal length that was found for images of this size: */
    int width, height;
} FoundFocal;

typedef struct {
    char text[80];
} FocalRemark;

/* The end of a file's first line. It is empty if none was found. */
FocalRemark found_focal_remark(FoundFocal focal);
/* Reads that remark, in any letter case and with any separators. A line need not have one. */
bool found_focal_read(const char *line, const char *label, FoundFocal *focal, Error *error);
