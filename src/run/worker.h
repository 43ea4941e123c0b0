/* A thread that takes frames from file to cloud, one after another. */
#pragma once

#include "frame/load.h"
#include "frame/pack.h"
#include "frame/prepare.h"
#include "run/frame_queue.h"
#include "scene/voxels.h"
#include "sink/cloud_outputs.h"

/* What the workers share. */
typedef struct {
    const Settings *settings;
    TempFiles *temp_files;
    DeviceContext context;
    FrameQueue frames;
    Destinations destinations; /* of the one frame, or of the merge */
    /* A merge gathers in one of these two. */
    CloudOutputs merged;
    VoxelGrid *voxels;
} RunState;

/* Zero all but the workshop. */
typedef struct {
    RunState *state;
    pthread_t thread;
    Inputs inputs;
    DeviceQueue queue;
    Stages stages;
    PackStage pack;
    VoxelGrid *voxels; /* for --voxel on single frames */
    VoxelCache *cache;
    Bytes means;
    Profile profile;
} Worker;

/* The thread's function; it takes a Worker. */
void *worker_run(void *argument);
/* Made on first use, once the engine is open. NULL on failure. */
DeviceQueue *worker_queue(Worker *worker, Error *error);
void worker_free(Worker *worker);

/* The records that the device packs, and that voxels are averaged into. */
RecordLayout worker_layout(const Settings *settings, const CloudStyle *style, bool has_color);
