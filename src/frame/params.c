#include "frame/params.h"

#include <math.h>

/*
 * The least angle of a pixel, in radians. Depth noise does not shrink as pixels get narrower, so a
 * focal length above 800 counts as 800. That is chosen above a Kinect's 595, and keeps the default
 * jump at 1.25% of the depth or more.
 */
#define PIXEL_ANGLE_MIN (1.0 / 800)

/*
 * The occlusion buffer has a border of one cell on each side, one more for the part of a cell that
 * the division cuts off, and one in case a float rounds up at the picture's edge.
 */
enum { OCCLUSION_EXTRA_CELLS = 4 };

/* Depth is gain / (pole - v) for disparities v below `limit`. */
static DepthParams disparity(double gain, double pole, double limit)
{
    return (DepthParams){.storage = STORED_DISPARITY,
                         .gain = (float)gain,
                         .limit = (float)limit,
                         .margin = (float)(pole - limit)};
}

DepthParams depth_params(const RgbdCamera *rgbd)
{
    if (rgbd->encoding ==
        ENCODING_DISPARITY) /* 1 / (3.3309495 - 0.0030711 v); its pole is 1084.6 */
        return disparity(1 / 0.0030711, 3.3309495 / 0.0030711, 1084);
    if (rgbd->encoding == ENCODING_NYU) /* from 1058 on, it is past 10 m */
        return disparity(351.3, 1092.5, 1058);
    if (rgbd->encoding == ENCODING_OPENGL) { /* 1 / z goes evenly from 1 / near to 1 / far */
        double pole = rgbd->far_value * rgbd->planes.far / (rgbd->planes.far - rgbd->planes.near);
        return disparity(rgbd->planes.near * pole, pole, rgbd->far_value);
    }
    int storage = rgbd->encoding == ENCODING_SUN          ? STORED_ROTATED
                  : rgbd->encoding == ENCODING_KINECT_SDK ? STORED_SHIFTED
                  : rgbd->encoding == ENCODING_INVERSE    ? STORED_INVERSE
                                                          : STORED_LINEAR;
    return (DepthParams){.storage = storage,
                         .units_per_metre = (float)rgbd->depth_scale,
                         .metres_per_unit = 1 / (float)rgbd->depth_scale,
                         .shift = (float)rgbd->depth_shift};
}

/*
 * A pixel at depth z is z / f wide. On a surface turned by an angle a, depth changes by tan(a) such
 * widths from pixel to pixel, so the default of 10 stands for 84 degrees.
 */
float jump_of(const Camera *camera, double pixel_widths)
{
    return (float)(pixel_widths * fmax(1 / fmin(camera->fx, fabs(camera->fy)), PIXEL_ANGLE_MIN));
}

FrameParams frame_params(const RgbdCamera *rgbd, const Processing *processing)
{
    const Camera *camera = &rgbd->depth;
    double whole_cx = round(camera->cx), whole_cy = round(camera->cy);
    return (FrameParams){
        .width = camera->width,
        .height = camera->height,
        .depth = depth_params(rgbd),
        .pinhole = {(float)whole_cx, (float)whole_cy, (float)(camera->cx - whole_cx),
                    (float)(camera->cy - whole_cy), (float)(1 / camera->fx),
                    (float)(1 / camera->fy)},
        .min_depth = (float)processing->min_depth,
        .max_depth = (float)processing->max_depth,
        .mask_min = (unsigned)processing->mask_min,
        .stride = processing->stride,
        .jump = jump_of(camera, EDGE_FILTER_DEFAULT),
    };
}

PlacementParams placement_params(const RgbdCamera *rgbd, const Transform *output_from_camera)
{
    PlacementParams placement = {
        .flip_winding = rgbd->depth.fy * transform_determinant(output_from_camera) < 0};
    transform_to_floats(output_from_camera, placement.output_from_camera);
    return placement;
}

LensParams lens_params(const Camera *camera)
{
    const Lens *lens = &camera->lens;
    const double *k = lens->terms;
    return (LensParams){.k1 = (float)k[LENS_K1],
                        .k2 = (float)k[LENS_K2],
                        .p1 = (float)k[LENS_P1],
                        .p2 = (float)k[LENS_P2],
                        .k3 = (float)k[LENS_K3],
                        .k4 = (float)k[LENS_K4],
                        .k5 = (float)k[LENS_K5],
                        .k6 = (float)k[LENS_K6],
                        .centre_x = (float)lens->centre[0],
                        .centre_y = (float)lens->centre[1],
                        .cross = lens->half_cross ? 1 : 2,
                        .radial_first = lens->radial_first,
                        .valid_radius = (float)lens_valid_radius(lens),
                        .shear = (float)camera->shear};
}

ColorParams color_params(const RgbdCamera *rgbd, const Processing *processing)
{
    const Camera *camera = &rgbd->color;
    double footprint = camera->fx / rgbd->depth.fx; /* a depth pixel, in colour pixels */
    double cell = fmax(footprint, 1);
    ColorParams color = {
        .width = camera->width,
        .height = camera->height,
        .fx = (float)camera->fx,
        .fy = (float)camera->fy,
        .cx = (float)camera->cx,
        .cy = (float)camera->cy,
        .lens = lens_params(camera),
        .cells_per_pixel = (float)(1 / cell),
        .depth_pixels_per_cell = (float)(cell / footprint),
        .parallax = (float)(camera->fx / cell * transform_distance(&rgbd->color_from_depth)),
        .uncolored_status = processing->drop_uncolored ? PIXEL_UNCOLORED_DROPPED : PIXEL_UNCOLORED,
    };
    transform_to_floats(&rgbd->color_from_depth, color.color_from_depth);
    /* If the two cameras stand in one place, nothing can be hidden from only one of them. */
    if (transform_distance(&rgbd->color_from_depth) > 0) {
        color.cell_columns = (int)(camera->width / cell) + OCCLUSION_EXTRA_CELLS;
        color.cell_rows = (int)(camera->height / cell) + OCCLUSION_EXTRA_CELLS;
    }
    return color;
}

TableParams table_params(const ColorCube *cube)
{
    TableParams table = {.size = cube->size};
    for (int i = 0; i < 3; i++) {
        double scale = (cube->size - 1) / (cube->domain_max[i] - cube->domain_min[i]);
        table.scale[i] = (float)scale;
        table.offset[i] = (float)(0.5 - cube->domain_min[i] * scale);
    }
    return table;
}
