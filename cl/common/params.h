/*
 * The constants and structs that the host and the kernels share. This compiles as C and as OpenCL
 * C. The structs hold only 4-byte scalars, so that both languages lay them out alike.
 */
#ifndef RGBD2PLY_PARAMS_H
#define RGBD2PLY_PARAMS_H

/* What became of a pixel. The first two give a point. cli/describe.c has words for the rest. */
enum {
    PIXEL_KEPT,
    PIXEL_UNCOLORED, /* the colour camera cannot see it */
    PIXEL_NO_READING,
    PIXEL_TOO_NEAR,
    PIXEL_TOO_FAR,
    PIXEL_MASKED,
    PIXEL_NO_RAY,
    PIXEL_EDGE,
    PIXEL_UNCOLORED_DROPPED, /* uncoloured, and --uncolored is drop */
    PIXEL_CROPPED,
    PIXEL_MOVED, /* it shows a moving object, in a tracked scene */
    PIXEL_STATUS_COUNT
};

/* A tile's counts: the cells of each status, then these. Depths are the bits of floats. */
#define FIELD_RECORDS PIXEL_STATUS_COUNT
#define FIELD_NEAREST (FIELD_RECORDS + 1)
#define FIELD_FARTHEST (FIELD_RECORDS + 2)
#define FIELD_COUNT (FIELD_RECORDS + 3)

/*
 * How depth is stored. ROTATED is SUN RGB-D's: linear, with the bits rotated left by 3. SHIFTED is
 * the Kinect for Windows SDK's: linear, above 3 bits for a player's number. DISPARITY is any value
 * that is affine in 1 / z, as a Kinect's raw one and an OpenGL depth buffer's are.
 */
enum { STORED_LINEAR, STORED_ROTATED, STORED_SHIFTED, STORED_DISPARITY, STORED_INVERSE };

/* The SDK's "too far" is 0x0FFF and its "unknown" 0x1FFF, so both have all of these bits set. */
#define SHIFTED_NO_READING 0x0FFFU

/* A 16-bit value with the rotation or shift of its storage undone. */
static inline __attribute__((always_inline)) unsigned plain_depth_bits(unsigned stored, int storage)
{
    if (storage == STORED_SHIFTED)
        return (stored >> 3 & SHIFTED_NO_READING) == SHIFTED_NO_READING ? 0 : stored >> 3;
    return storage == STORED_ROTATED ? (stored >> 3 | stored << 13) & 0xFFFF : stored;
}

/*
 * Work-group sizes are fixed, because PoCL compiles a kernel again for each new one. The host
 * defines PIXEL_GROUP_SIZE for each build: PIXEL_GROUP_MAX, unless the device allows less.
 * 64 is a multiple of both NVIDIA's and AMD's SIMD widths; 256 is the most that AMD's GPUs allow by
 * default. A chunk is 4 cells for each work-item of a pack group.
 */
#define PIXEL_GROUP_MAX 64
#define PACK_GROUP_SIZE 256
#define PACK_CHUNK_MAX 1024
/* The width of the counters that a work-item keeps in pack/groups.cl. packer.c checks it. */
#define PACK_COUNT_BITS 7

typedef struct {
    int storage;
    float units_per_metre, metres_per_unit, shift;
    /* Inverse depth v is units_per_metre / v metres. */
    /* Disparity v below `limit` is gain / ((limit - v) + margin) metres. */
    float gain, limit, margin;
} DepthParams;

/* The principal point is split into a whole number and a rest, so that u - cx stays precise. */
typedef struct {
    float whole_cx, whole_cy, rest_cx, rest_cy;
    float inverse_fx, inverse_fy;
} PinholeParams;

typedef struct {
    int width, height;
    DepthParams depth;
    PinholeParams pinhole;
    float min_depth, max_depth;
    unsigned mask_min;
    int stride;
    float jump; /* neighbours whose depths differ by more than jump * z are on two surfaces */
} FrameParams;

/* Only cropping and packing use this. All earlier steps work in the camera's axes. */
typedef struct {
    float output_from_camera[12]; /* a 3x4 matrix by rows: the pose, --transform, then the axes */
    int flip_winding; /* pixels reach the output mirrored, so triangles must be reversed */
} PlacementParams;

typedef struct {
    float k1, k2, p1, p2, k3, k4, k5, k6;
    float centre_x, centre_y;
    float cross;      /* the factor on x y in the tangential terms */
    int radial_first; /* the tangential terms apply to the radially distorted point */
    float valid_radius;
    float shear; /* the camera's, which applies to the distorted point */
} LensParams;

typedef struct {
    int width, height;
    float fx, fy, cx, cy;
    LensParams lens;
    float color_from_depth[12];
    /* The occlusion buffer: a cell is a depth pixel or a colour pixel, whichever is larger. */
    int cell_columns, cell_rows; /* 0: nothing can be hidden */
    float cells_per_pixel, depth_pixels_per_cell;
    float parallax; /* in cells, between a point 1 m away and one at infinity */
    int uncolored_status;
} ColorParams;

/* A colour c is looked up at texel coordinate c * scale + offset. */
typedef struct {
    int size;
    float scale[3], offset[3];
} TableParams;

/* The cells to pack, in pixel order, cut into tiles of `tile_cells`. */
typedef struct {
    unsigned columns, cells;
    unsigned tile_cells, tiles;
} Tiling;

#endif
