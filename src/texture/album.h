/* The photos for a texture: the sharpest frame from each viewpoint, in bounded memory. */
#pragma once

#include "frame/prepare.h"

typedef struct {
    Image color, depth, mask; /* the mask has no pixels unless the user gave one */
    RgbdCamera rgbd;          /* its colour camera is set whatever the colour's source */
    Transform world_from_camera;
    Transform viewpoint; /* the pose of the first frame that this photo stood for */
    double distance;     /* its median depth */
    double sharpness;    /* from photo_sharpness */
} Photo;

/* Empty when zeroed. It owns its photos and their images. */
typedef struct {
    Photo *photos;
    size_t count;
    double spacing; /* viewpoints that are closer than this share one photo */
    Processing processing;
} Album;

/* About 1 over the blur's width in pixels, in the direction in which that is widest. */
double photo_sharpness(const Image *color);
/* Keeps a copy if it is worth keeping. Only its images, cameras, pose and measures need be set. */
bool album_offer(Album *album, const Photo *photo, const DeviceFrame *frame, Error *error);
void photo_free(Photo *photo);
void album_free(Album *album);
