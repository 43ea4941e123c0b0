/* What the command line asks to be written. */
#pragma once

#include "cloud/formats.h"
#include "view/preview.h"

/* What a run makes of its frames. */
typedef enum {
    PRODUCT_FRAME,          /* the only frame's cloud */
    PRODUCT_FILE_PER_FRAME, /* a cloud for each frame, named after it or by a list */
    PRODUCT_SCENE,          /* one cloud or mesh from all frames, merged or fused */
    /* A scene for each of several recordings. Each gets a run of its own, of a PRODUCT_SCENE. */
    PRODUCT_SCENE_PER_RECORDING,
    PRODUCT_POSES /* only the file of --save-poses; the sink gets no frame */
} Product;

typedef struct {
    bool is_on;
    bool is_for_showing; /* it is simplified even without --faces */
    int min_views;       /* 0 if not given */
    int min_triangles;   /* -1 if not given: only specks go */
    int texture_side;    /* the most pixels along a side of the atlas; 0: no texture */
} FusionChoices;

/* Its strings are borrowed, and each may be NULL. */
typedef struct {
    Product product;
    const char *path; /* -o: a folder if the product is many files, else a file */
    const char *preview;
    PreviewChoices picture;
    const char *poses; /* --save-poses */
    bool view;
    bool is_only_for_viewer; /* frames are merged only to be viewed, so they must be few */
    bool is_one_instant;     /* a rig's frames are merged only as they are of one instant */
    CloudStyle style;        /* without a format, each file's suffix decides */
    CloudStyle path_style;   /* `style` completed for `path`, or for the files in that folder */
    bool tells_bounds;       /* of a scene that is held whole */
    bool has_crop;
    Bounds crop;
    double voxel;         /* 0: off */
    uint8_t uncolored[3]; /* the colour of a voxel or a vertex that got none */
    int sample;           /* the points that a cloud gets; 0: all */
    long seed;
    int max_faces;         /* 0 if not given */
    bool declines_texture; /* --texture=0, for a saved mesh that has one */
    FusionChoices fusion;  /* it implies a scene and a `voxel` */
} OutputChoices;

static inline bool output_makes_scenes(const OutputChoices *output)
{
    return output->product == PRODUCT_SCENE || output->product == PRODUCT_SCENE_PER_RECORDING;
}

/* A scene is made whole in memory first; any other is written as its frames come. */
static inline bool output_holds_scene(const OutputChoices *output)
{
    return output->voxel > 0 || output->sample || output->max_faces;
}

static inline bool output_is_shown(const OutputChoices *output)
{
    return output->view || output->preview;
}
