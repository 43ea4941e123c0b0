/* --voxel for a cloud that is held whole on the host. */
#pragma once

#include "cloud/cloud.h"
#include "device/queue.h"

/*
 * Replaces the points by their cells' means, in `storage`. The cloud must be laid out as a PLY's
 * records, and have no faces and no missing points.
 */
bool voxel_cloud(Cloud *cloud, double size, DeviceQueue *queue, size_t threads, Bytes *storage,
                 Error *error);
