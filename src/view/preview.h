/* --preview: a picture of a cloud, drawn on the device. */
#pragma once

#include "device/queue.h"
#include "view/preview_sample.h"

/* Fills `png` with the file. The sketch is used up; `upright` is as for sample_project. */
bool preview_draw(DeviceQueue *queue, PreviewSample *sample, const Transform *upright, Bytes *png,
                  Error *error);
