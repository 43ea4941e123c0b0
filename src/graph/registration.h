/* Global registration: puts the pieces that odometry leaves into one world, and takes out drift. */
#pragma once

#include <pthread.h>

#include "graph/given_world.h"
#include "graph/pairs.h"
#include "track/tracker.h"

/* It borrows the tracker. It must not move. Only one thread at a time may use it, but for its
 * features. */
typedef struct {
    const Tracker *tracker;
    int threads;        /* that it may start for the work on the host */
    Features *features; /* of each key frame */
    size_t feature_count;
    pthread_mutex_t features_lock; /* while the frames are tracked */
    PoseGraph graph;
    PairChooser chooser;
    Links candidates; /* between pieces that are still apart */
    int world;        /* the piece whose frames get poses */
    GivenWorld given; /* after registration_solve */
} Registration;

/* Told of each step of registration_solve, as it ends. */
typedef struct {
    void (*on_step)(void *context);
    void *context;
} StepListener;

size_t registration_count_steps(void);

Registration registration_make(const Tracker *tracker, int threads);
void registration_free(Registration *registration);

/* Keeps a copy of a key frame's features. Any thread may call it, for the key frames in any order.
 */
bool registration_add_features(Registration *registration, int key, const Features *features,
                               Error *error);

/* Forgets all links, and which pairs were tried. The graph then has only the odometry. */
bool registration_restart(Registration *registration, Error *error);

/* These three need the features of all key frames, and finish the queue. */

/* Chooses pairs of the graph's key frames, and adds their likely motions to `proposals`. */
bool registration_propose(Registration *registration, const PairRequest *request,
                          DeviceQueue *queue, Proposals *proposals, Error *error);

/*
 * For poses that are needed at once: tries to join the newest piece to the first, which is the
 * world. No pose that was known changes.
 */
bool registration_relocalise(Registration *registration, DeviceQueue *queue, Error *error);
/*
 * After the last frame: solves all poses. The piece with the most frames is placed, in the world of
 * the given poses if there are any, and else in that of its first frame.
 */
bool registration_solve(Registration *registration, DeviceQueue *queue, StepListener listener,
                        Error *error);

/* False if the frame has no pose in the world. */
bool registration_pose(const Registration *registration, size_t sequence,
                       Transform *world_from_camera);
/* True if the frame's piece matches another, but in more ways than one. */
bool registration_is_ambiguous(const Registration *registration, size_t sequence);
