#include "check/ruling.h"

#include <stdlib.h>

#include "text/number.h"

#define OR_AS_GIVEN ", or add --as-given"
#define OR_MOUNT "give --mount if they are of something that carries the camera, "
#define OTHER_WAYS OR_MOUNT "use --track in their place" OR_AS_GIVEN
#define WAYS_IF_ROUGH OR_MOUNT "add --track to find better ones" OR_AS_GIVEN

/* In metres: the median depths at which depth cameras work, from a gripper's view to a hall's. */
#define SCENE_DEPTH_MIN 0.1
#define SCENE_DEPTH_MAX 15.0

enum { POWER_OF_CM = -2, POWER_OF_MM = -3 };

PoseCase pose_case_of(const Poses *poses)
{
    return (PoseCase){.source = poses->source,
                      .convention = poses->convention,
                      .unstated = poses->unstated,
                      .doubt = poses->doubt,
                      .is_fixed = poses->is_fixed};
}

/* The depth scale that all views assume, or 0. */
static double assumed_scale(const Views *views)
{
    double scale = -1;
    for (const View *view = views->items; view < views->items + views->count; view++)
        if (view->is_taken)
            scale = !view->is_settled && (scale < 0 || scale == view->assumed_scale)
                        ? view->assumed_scale
                        : 0;
    return fmax(scale, 0);
}

unsigned pose_case_open_parts(const PoseCase *poses, const Views *views)
{
    return poses->unstated | (assumed_scale(views) > 0 ? CONVENTION_UNIT : 0U);
}

static double middle_depth(const Views *views)
{
    double depths[VIEWS_CHECKED_MAX];
    size_t count = 0;
    for (int i = 0; i < views->count; i++)
        if (views->items[i].is_taken)
            depths[count++] = views->thumbnails[i].middle_depth;
    return numbers_median(depths, count);
}

/* Appends what differs from the given convention, in the words that would state it. */
static void describe(PoseConvention given, PoseConvention other, Error *text)
{
    static const char *const axes[] = {[POSE_AXES_UNSTATED] = "no --pose-axes",
                                       [POSE_AXES_CAMERA] = "--pose-axes camera",
                                       [POSE_AXES_OPENGL] = "--pose-axes opengl",
                                       [POSE_AXES_ROS] = "--pose-axes ros"};
    unsigned parts = conventions_differ(given, other);
    const char *phrases[] = {
        !(parts & CONVENTION_DIRECTION) ? NULL
        : other.is_inverse              ? "--pose-direction w2c"
                                        : "--pose-direction c2w",
        parts & CONVENTION_AXES ? axes[other.axes] : NULL,
        parts & CONVENTION_ORDER ? "the quaternions' scalar first (titles: x y z qw qx qy qz)"
                                 : NULL,
        !(parts & CONVENTION_UNIT)        ? NULL
        : other.unit_power == POWER_OF_MM ? "positions in millimetres (a first line: # unit: mm)"
        : other.unit_power == POWER_OF_CM ? "positions in centimetres (a first line: # unit: cm)"
                                          : "positions at another scale"};
    const char *lead = "";
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (phrases[i])
            error_append(text, "%s%s", lead, phrases[i]);
        lead = phrases[i] ? " and " : lead;
    }
}

static bool is_scene_depth(double metres)
{
    return metres >= SCENE_DEPTH_MIN && metres <= SCENE_DEPTH_MAX;
}

static bool fail_open_scale(const PoseCase *poses, double ratio, double depth, double scale,
                            double other_factor, Error *error)
{
    error_set(error, ERROR_INPUT,
              "%s: the depth and these poses differ in scale by %g, and the scene's size does not "
              "tell which is right; ",
              poses->source, fmax(ratio, 1 / ratio));
    if (other_factor > 0)
        error_append(error, "for a scene %.2g m away, give --depth-scale %g; ",
                     depth * other_factor, scale / other_factor);
    return error_append(error, "for one %.2g m away, multiply the positions by %g" OR_AS_GIVEN,
                        depth, ratio);
}

/*
 * The depth shows only the ratio between its own unit and that of the positions. Either the depth
 * is right, or else the positions are in one of their two usual units, metres and millimetres. We
 * take the one of these cases that nothing stated rules out and that gives a scene of a usual size.
 */
static bool split_unit(const PoseCase *poses, const Views *views, PoseRuling *ruling, Error *error)
{
    int power = ruling->convention.unit_power;
    double scale = assumed_scale(views), depth = middle_depth(views), factor = 0;
    bool may_be_mm = poses->unstated & CONVENTION_UNIT;
    int cases = scale == 0 || is_scene_depth(depth), chosen = power;
    for (int usual = 0; scale > 0 && usual >= (may_be_mm ? POWER_OF_MM : 0); usual += POWER_OF_MM) {
        if (usual == power || !is_scene_depth(depth * pow(10, usual - power)))
            continue;
        cases++;
        chosen = usual;
        factor = pow(10, usual - power);
    }
    bool is_a_unit = chosen == 0 || chosen == POWER_OF_CM || chosen == POWER_OF_MM;
    if (cases > 1 || cases == 0)
        return fail_open_scale(poses, pow(10, power), depth, scale, factor, error);
    if (!is_a_unit)
        return fail(error,
                    "%s: the depth and these poses differ in scale by %g; multiply the positions "
                    "by %g, or correct the depth's unit with --depth-scale" OR_AS_GIVEN,
                    poses->source, pow(10, abs(power)), pow(10, power));
    ruling->convention.unit_power = chosen;
    ruling->depth_scale = factor > 0 ? scale / factor : 0;
    return true;
}

static bool use_other(const PoseCase *poses, const Views *views, PoseRuling *ruling, Notes *notes,
                      Error *error)
{
    if (ruling->convention.unit_power != 0 && !split_unit(poses, views, ruling, error))
        return false;
    unsigned parts = conventions_differ(poses->convention, ruling->convention);
    bool is_stated = parts & ~poses->unstated;
    error_set(error, ERROR_INPUT, "%s: by these poses%s the frames disagree, and they agree with ",
              poses->source, is_stated ? ", as they are stated," : "");
    describe(poses->convention, ruling->convention, error);
    if (ruling->depth_scale > 0)
        error_append(error, "%s--depth-scale %g", parts ? " and " : "", ruling->depth_scale);
    if (is_stated || poses->is_too_late)
        return error_append(error, "; state that" OR_AS_GIVEN);
    notes_add(notes, NOTE_INFO, "%.980s, so that is used", error->message);
    return true;
}

static bool fail_several(const PoseCase *poses, const Verdict *verdict, Error *error)
{
    error_append(error, "; they agree better with ");
    describe(poses->convention, verdict->best, error);
    if (conventions_differ(poses->convention, verdict->rival)) {
        error_append(error, ", but about as well with ");
        describe(poses->convention, verdict->rival, error);
    }
    return error_append(error, "; state what is true of the poses, " OTHER_WAYS);
}

static bool fail_contradicted(const PoseCase *poses, Error *error)
{
    if (poses->culprit)
        return fail(error,
                    "%s: by its poses, its frames disagree with the others'; all must share one "
                    "world, so correct the poses, " WAYS_IF_ROUGH,
                    poses->culprit);
    return error_append(
        error, poses->is_fixed
                   ? ", as they say that the camera is fixed; if it moved, " WAYS_IF_ROUGH
                   : ", however the poses are read; check them and the camera, " WAYS_IF_ROUGH);
}

bool ruling_make(const PoseCase *poses, const Views *views, const Verdict *verdict,
                 PoseRuling *ruling, Notes *notes, Error *error)
{
    *ruling = (PoseRuling){.convention = verdict->best};
    if (verdict->kind == VERDICT_STANDS && verdict->is_untested)
        notes_add(notes, views->is_one_instant ? NOTE_INFO : NOTE_DETAIL,
                  "%s: too little of the frames overlaps to check these poses", poses->source);
    ruling->is_contradicted = verdict->kind == VERDICT_CONTRADICTED && poses->will_be_refined;
    if (verdict->kind == VERDICT_STANDS || ruling->is_contradicted)
        return true;
    if (verdict->kind == VERDICT_TOO_FAR_APART)
        return fail(error,
                    "%s: the cameras are over a hundred times further apart than they see; for "
                    "millimetres, start each file with '# unit: mm'" OR_AS_GIVEN,
                    poses->source);
    if (verdict->kind == VERDICT_OTHER_FITS)
        return use_other(poses, views, ruling, notes, error);
    error_set(error, ERROR_INPUT, "%s: ", poses->source);
    if (poses->doubt.parts)
        error_append(error, "%s; as it is, ", poses->doubt.text);
    error_append(error, "by these poses the frames disagree");
    if (verdict->kind == VERDICT_SEVERAL_FIT)
        return fail_several(poses, verdict, error);
    if (verdict->kind == VERDICT_OTHER_SCALE)
        return error_append(error,
                            ", as the positions are about %.2g times what the depth shows; "
                            "scale them or correct --depth-scale, " OTHER_WAYS,
                            1 / verdict->scale);
    return fail_contradicted(poses, error);
}
