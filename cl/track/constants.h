/*
 * The numbers that tune dense alignment and the local model. It compiles as C and as OpenCL C.
 * Kernels use only the floats and integers, as a device may lack doubles.
 *
 * Most units are relative, so that one set serves all cameras and scenes. A length in _PIXELS is in
 * widths of the pyramid level's pixel at that depth, so it tightens from coarse to fine; where the
 * depth's noise is greater, that takes the width's place. A motion
 * in _RADIANS includes its translation, as the angle that this spans at the scene's depth. _GREYS
 * are levels of intensity, out of 256. Lists run from the finest level to the coarsest.
 */
#ifndef RGBD2PLY_TRACK_CONSTANTS_H
#define RGBD2PLY_TRACK_CONSTANTS_H

/* ---- Pyramids ---- */

/* Each level is half as wide as the one before. */
#define PYRAMID_LEVELS 4
/* The finest level has about this area. */
#define FINEST_LEVEL_PIXELS (160 * 120)
/* A pixel whose depths differ by more, which is a slope of about 80 degrees, gets no depth. */
#define DEPTH_SPREAD_MAX_PIXELS 6.0F
/* A pixel counts as at least this wide, in standard deviations of a reading. */
#define PIXEL_WIDTH_MIN_DEVIATIONS 1.3
/* More noise than this share of the depth is no surface, and widens nothing further. */
#define NOISE_MAX_FRACTION 0.015
/* A frame with depth in less of its area is not tracked: its lens is covered, or it is noise. */
#define SURFACE_MIN_FRACTION 0.01

/* ---- Whether colour is registered with depth ---- */

/* Depths that differ by more over two pixels form an edge. */
#define EDGE_JUMP_MIN_PIXELS 12.0F
/* The intensity's change at an edge is compared with that this far aside, beyond the blur. */
#define EDGE_ASIDE_PIXELS 3
/* Colour is unregistered if the edge wins at most this often; chance is a half. */
#define UNREGISTERED_EDGES_FRACTION 0.54
/* It is registered if the edge wins at least this often. */
#define REGISTERED_EDGES_FRACTION 0.60
/* The count starts as if from so many comparisons, won this often, so colour is used at first. */
#define PRIOR_EDGES 1000
#define PRIOR_EDGES_FRACTION 0.65

/* ---- The shell: walls, floor and ceiling ---- */

#define SHELL_PLANES_MAX 6
/* A point lies on a plane if their depths differ by less than this share. */
#define SHELL_THICKNESS_FRACTION 0.02F
/* A plane of the shell covers at least this share of the surface, and hides all but this share. */
#define SHELL_AREA_MIN_FRACTION 0.015
#define SHELL_BEHIND_MAX_FRACTION 0.03

/* ---- Data association and residuals ---- */

/* A point that is nearer to the camera is not projected. */
#define NEAREST_METRES 1e-3F
/* The model has no normal where the second differences of its depth are larger. */
#define NORMAL_BEND_MAX_PIXELS 3.0F
/* A surface that is this much nearer, two pixels aside, hides the model's own there. */
#define OCCLUDER_STEP_MIN_PIXELS 4.0F
/* The frame's depth is not interpolated between pixels that differ by more. */
#define INTERPOLATION_SPREAD_MAX_PIXELS 8.0F
/* A match whose two depths are further apart gives no residual. */
#define ASSOCIATION_GATE_PIXELS 5.0F
/* A match whose two depths are closer is an inlier. */
#define INLIER_GATE_PIXELS 3.0F
/* Depth's noise is taken to go with z + this * z^2: a pixel's width, and a disparity's error. */
#define NOISE_GROWTH_PER_METRE 3.0F
/* What is nearer than this share of the scene's depth weighs no more, or a hand would outvote it.
 */
#define NEAREST_WEIGHT_FRACTION 0.4F
/* What is nearer than this share is likely to move with the camera, and fades out. */
#define NEAREST_TRUSTED_FRACTION 0.4F
/* Where intensity changes by more from pixel to pixel, its error grows with that change. */
#define STEEP_EDGE_GREYS 8.0F
/* The intensity at an object's rim counts less, as a curved object's rim shifts with the viewpoint.
 */
#define CONTOUR_WEIGHT 0.125F
/* A smaller change fades out. */
#define GRADIENT_NOISE_GREYS 1.5F
/* A residual whose square is this large gets a quarter of the weight. */
#define ROBUST_WIDTH_VARIANCES 6.0F
/* The robust weights cut the tails off the residuals, so their variance is raised by this. */
#define VARIANCE_TAIL_FACTOR 1.3F
/* The first iteration's variances, in radians and greys squared, make no residual an outlier. */
#define GEOMETRIC_VARIANCE_FIRST 3e-2F
#define PHOTOMETRIC_VARIANCE_FIRST 1e4F
/* Later variances have these deviations added, so that exact data cannot make them 0. */
#define GEOMETRIC_DEVIATION_MIN_PIXELS 0.12F
#define PHOTOMETRIC_DEVIATION_MIN_GREYS 2.0F

/* ---- Gauss-Newton steps ---- */

/* The photometric term's weight is tried from the least to the most, in steps of this factor. */
#define COLOR_WEIGHT_MIN 0.0625F
#define COLOR_WEIGHT_MAX 16.0F
#define COLOR_WEIGHT_STEP 4.0F
/* It is raised only while it adds at most this share to the geometric cost. */
#define COLOR_COST_MAX_UNREGISTERED 0.2
#define COLOR_COST_MAX_REGISTERED 4.0
/* The colour's own turn costs this share of what the same turn of the image would. */
#define COLOR_TURN_PRIOR_FRACTION 0.06F
/* Damping pulls towards the guess. It is a fraction of the Hessian's largest diagonal entry. */
#define ROTATION_DAMPING_FRACTIONS 1e-7F, 1e-6F, 1e-5F, 1e-5F
/*
 * Coarse levels can hardly tell translation from rotation, so they mostly rotate. The finest is
 * nearly free, because little shows the translation of a camera that circles a small object.
 */
#define TRANSLATION_DAMPING_FRACTIONS 1e-6F, 1e-5F, 3e-3F, 1e-1F
/* A level ends after so many iterations, or after a step shorter than this. */
#define ITERATIONS_MAX 6, 8, 8, 8
#define CONVERGED_STEP_PIXELS 0.025F, 0.04F, 0.05F, 0.05F

/* ---- Evidence ---- */

/* Texture is judged on this level. On the finest, the steps of a slanted edge pass for texture. */
#define TEXTURE_LEVEL 1
/* A point is an inlier if the two views' depths are closer than this. */
#define EVIDENCE_INLIER_GATE_PIXELS 4.0F
/* The frame sees through a point if its own depth there lies this far behind. */
#define EVIDENCE_VIOLATION_GATE_PIXELS 8.0F
/* Normals that differ by more than this cosine are of different surfaces, as on a thin object. */
#define NORMALS_COSINE_MIN 0.7F
/* Noise agrees with other noise by chance. This share of it is taken off the information. */
#define NOISE_CHANCE_FRACTION 0.05F
/* The direction of a wall's normal, and of an edge in intensity, may be wrong by this angle. */
#define SHELL_SLOPE_ERROR_RADIANS 0.05F
#define CLUTTER_SLOPE_ERROR_RADIANS 0.03F
#define TEXTURE_SLOPE_ERROR_RADIANS 0.24F
/* A smaller change in intensity from pixel to pixel is vignetting or shading. */
#define TEXTURE_STEP_MIN_GREYS 1.5F
/* An image whose intensity deviates less shows only noise and shading, so its NCC is ignored. */
#define CONTRAST_MIN_GREYS 8.0
/*
 * A pose is measured if its least certain motion has at most this standard deviation. That takes
 * the pixels' errors as independent, so the true error is some tens of times as large.
 */
#define MEASURED_DEVIATION_MAX_RADIANS 0.012
/* Noise alone can seem to measure a free direction, but not this well. */
#define FIRM_DEVIATION_MAX_RADIANS (MEASURED_DEVIATION_MAX_RADIANS / 6)
/* Images that correlate less are dark, blurred, or of different things. */
#define ALIKE_NCC_MIN 0.5

/* ---- The local model ---- */

/* A point's confidence grows with the frames that saw it, and is 1 from so many on. */
#define FULL_CONFIDENCE_VIEWS 16
/* A new key frame counts the last one's points as at most so many views. */
#define INHERITED_VIEWS_MAX 4
/* A frame becomes a key frame if it has moved this far from the last, or shares less of it. */
#define KEY_FRAME_SPACING_RADIANS 0.3
#define KEY_FRAME_SHARED_MIN_FRACTION 0.7

/* ---- The motion model ---- */

/* The guess keeps this much of the last velocity. */
#define VELOCITY_KEPT_FRACTION 0.9
/* The model predicts at most this far ahead. After a longer gap, the camera could be anywhere. */
#define PREDICTION_GAP_MAX_FRAMES 4
/* Alignment starts on this level if the guess is near, or if a large mover misleads coarser ones.
 */
#define FINE_START_LEVEL 1
/* A guess is near if the last one was off by less, on that level. */
#define SMOOTH_CORRECTION_MAX_PIXELS 1.5
/* Motion alone may bridge half a second of video, if it moves the camera no further than this. */
#define BRIDGE_FRAMES_MAX 15
#define BRIDGE_TRAVEL_MAX_RADIANS 0.15

/* Beyond that, each unmeasured frame may be off by its own step and this much. */
#define UNMEASURED_SLACK_RADIANS 0.02

/* ---- Moving objects ---- */

/* A point has moved if it is this much nearer than the model: well above noise and misalignment. */
#define MOVER_CLEARANCE_FRACTION 0.1F
/* A surface of the model that fewer frames saw is no evidence, as it may be the one that moves. */
#define MOVER_BACKGROUND_CONFIDENCE_MIN (2.5F / FULL_CONFIDENCE_VIEWS)
/* A frame is compared with so many key frames. */
#define MOVER_WITNESSES_MAX 4
/* Movers are marked in a grid with so many tiles a side, by so many samples a side of each. */
#define MOVER_TILES 20
#define MOVER_TILE_SAMPLES 4
/* A tile with fewer moved samples shows only errors at edges, or things too thin to be seen always.
 */
#define MOVER_TILE_SAMPLES_MIN 8
/* Whatever lies this near to a moved point, and at its depth, belongs to the same object. */
#define MOVER_RADIUS_TILES 3

/* ---- A subject that turns before a fixed camera ---- */

/* A pixel has changed if its intensity differs by more, or its depth is no inlier. */
#define CHANGE_MIN_GREYS 16.0F

#endif
