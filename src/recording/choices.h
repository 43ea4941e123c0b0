/* What the command line says about where the frames are, and which of them to take. */
#pragma once

#include "recording/poses.h"

/* --frames and --shard. */
typedef struct {
    long first, end, step;
    long shard, shard_count;
} FrameSelection;

#define ALL_FRAMES ((FrameSelection){.end = LONG_MAX, .step = 1, .shard_count = 1})

/* True if it takes the frame that has this place among all. */
static inline bool selection_has(const FrameSelection *frames, size_t index)
{
    long from_first = (long)index - frames->first;
    return from_first >= 0 && (long)index < frames->end && from_first % frames->step == 0 &&
           from_first / frames->step % frames->shard_count == frames->shard;
}

enum { RIG_CAMERAS_MAX = 64 };

/* The values of an option that may be given once for each camera of a rig. */
typedef struct {
    const char *names[RIG_CAMERAS_MAX];
    int count;
} Topics;

/* What the command line asks of a source. Its strings are borrowed. */
typedef struct {
    const char *depth, *color; /* one frame, */
    const char *recording;     /* or a recording, */
    const char *color_folder;  /* (with its colour here, if not NULL), */
    const char *list;          /* or a list, */
    char *const *images;       /* or two or more images, which end with NULL, */
    char *const *roots;        /* or several recordings, likewise; see tree.h */
    const char *color_video;   /* NULL, or a video that has the colour of any but a list or roots */
    const char *mask, *labels; /* each a file or a folder, or NULL */
    bool descends;             /* --recursive: all recordings below the roots count */
    bool is_rig;               /* --rig: those recordings are cameras that filmed together */
    bool finds_cameras;        /* with --track: where they stand is found from their frames */
    Topics depth_topics, color_topics;
    const char *folder_cameras; /* NULL, or all that share `recording`; see camera_names.h */
    bool is_in_tree;            /* `recording` is one of those below `roots` */
    bool seeks_no_video;        /* only the depth will be looked at */
    bool needs_masks;           /* --mask-id or --mask-min is given */
    bool wants_confidence;      /* an app's confidence maps are looked for */
    bool wants_poses, saves_poses;
    PoseChoices poses;
    double max_time_diff;
    bool max_time_diff_given;
    bool camera_given, focal_given; /* the options state a whole camera, or its focal length */
    unsigned stated;                /* for notes_settle */
    bool depth_may_be_picture;      /* an option says how to read depth of 8 bits a channel */
    ContainerChoices containers;
    FrameSelection frames;
    bool reads_all_first; /* a stream is read to its end before any frame is given */
    void (*tell_of_wait)(const char *cause); /* NULL, or called before waiting for a stream's end */
    bool keeps_strings; /* frames keep all that they borrow until source_close */
} SourceChoices;

/* False only if the command line names a single frame. */
static inline bool source_may_have_many(const SourceChoices *choices)
{
    return choices->recording || choices->list || choices->images || choices->roots;
}

/* True if frames will be matched with other files, which may go by time. */
static inline bool source_needs_times(const SourceChoices *choices)
{
    return choices->poses.path || choices->saves_poses || choices->is_rig ||
           (choices->mask && path_is_folder(choices->mask)) ||
           (choices->labels && path_is_folder(choices->labels));
}

/* True for the folder of --mask or --labels. */
static inline bool source_has_side_images_in(const SourceChoices *choices, const char *folder)
{
    return (choices->mask && path_is_same_file(choices->mask, folder)) ||
           (choices->labels && path_is_same_file(choices->labels, folder));
}
