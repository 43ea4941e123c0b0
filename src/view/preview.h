/* --preview: a picture of a cloud, drawn on the device. */
#pragma once

#include "device/queue.h"
#include "view/preview_sample.h"

/* Fills `png` with the file. The sketch is used up; `upright` is as for sketch_frame. */
bool preview_draw(Lane *lane, Sketch *sketch, const Transform *upright, Bytes *png, Error *error);
