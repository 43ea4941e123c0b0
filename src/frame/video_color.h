/*
 * Colour from a video is loaded in two steps: its size before the cameras are found, and its pixels
 * after. A phone's video has 56 times the pixels of its depth, and where both show the same view,
 * ffmpeg need convert and send only those that the depth uses.
 */
#pragma once

#include "frame/frame.h"

/* Sets all of frame->color but its pixels. */
void video_color_describe(Frame *frame);
/* Call it once frame->rgbd is final. It may give the colour, and its camera, the depth's size. */
bool video_color_read(Frame *frame, bool mirrors, Error *error);
