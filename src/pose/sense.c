/*
 * A name states a direction by two coordinate frames: "cam2world", "world_from_cam", "world_T_cam",
 * or "T_world_cam", which by the usual convention all mean the same. "base_to_cam" stays in doubt,
 * because in ROS that is the camera's pose in the base, and in OpenCV its inverse.
 */
#include "pose/sense.h"

#include <string.h>

#include "base/memory.h"
#include "text/roles.h"
#include "text/words.h"

/* Those from CAMERA on are cameras. */
typedef enum { NO_FRAME, WORLD, BODY, CAMERA, DEPTH_CAMERA, COLOR_CAMERA, FRAME_KINDS } FrameKind;

static const char *const frame_words[FRAME_KINDS] = {
    [NO_FRAME] = "",
    [WORLD] = "world",
    [BODY] =
        "base|robot|body|gripper|flange|tool|hand|tcp|eef|ee|imu|lidar|map|marker|board|target",
    [CAMERA] = "camera|cam",
    [DEPTH_CAMERA] = "depthcamera|depthcam|depth|infrared|ir",
    [COLOR_CAMERA] = "colorcamera|colorcam|rgbcamera|rgbcam|color|colour|rgb"};

static const struct {
    const char *parts, *whole_names;
    FrameKind from, to;
} abbreviations[] = {{"c2w", "twc|rwc", CAMERA, WORLD},
                     {"w2c", "tcw|rcw", WORLD, CAMERA},
                     {"d2c", "", DEPTH_CAMERA, COLOR_CAMERA},
                     {"c2d", "", COLOR_CAMERA, DEPTH_CAMERA}};

/* Steps over the first of the words that the text starts with, if any. */
static bool skip_word(const char **text, const char *words)
{
    for (Word word; words_next(&words, &word);) {
        if (**text == *word.start && strncmp(*text, word.start, word.length) == 0) {
            *text += word.length;
            return true;
        }
    }
    return false;
}

static FrameKind skip_frame(const char **text)
{
    for (FrameKind kind = WORLD; kind < FRAME_KINDS; kind++)
        if (skip_word(text, frame_words[kind]))
            return kind;
    return NO_FRAME;
}

static Sense sense_between(FrameKind from, FrameKind to, PoseUse use)
{
    if (use == USE_EXTRINSICS) {
        if (from == DEPTH_CAMERA && to == COLOR_CAMERA)
            return SENSE_FORWARD;
        if (from == COLOR_CAMERA && to == DEPTH_CAMERA)
            return SENSE_INVERSE;
        /* The other uses would invert it, and neither camera is the world. */
        return from == WORLD && to >= CAMERA ? SENSE_DOUBTFUL : SENSE_UNSTATED;
    }
    if (from >= CAMERA)
        return to >= CAMERA ? SENSE_UNSTATED : SENSE_FORWARD;
    if (to < CAMERA)
        return SENSE_UNSTATED;
    return from == WORLD ? SENSE_INVERSE : SENSE_DOUBTFUL;
}

/* Reads two frames and any word between them, from the letter at `start` on. */
static Sense sense_at(const char *letters, size_t start, PoseUse use)
{
    bool follows_symbol = start == 1 || (start == 2 && starts_with(letters, "tf"));
    letters += start;
    FrameKind first = skip_frame(&letters);
    if (!first)
        return SENSE_UNSTATED;
    skip_word(&letters, "link");
    const char *after_first = letters;
    FrameKind second = skip_frame(&letters);
    /* Two cameras side by side are often meant to be read from left to right. */
    if (second && use == USE_EXTRINSICS) {
        Sense sense =
            follows_symbol ? sense_between(second, first, use) : sense_between(first, second, use);
        return sense == SENSE_INVERSE ? SENSE_DOUBTFUL : sense;
    }
    if (second) /* "camera_world_pose" states no direction */
        return follows_symbol ? sense_between(second, first, use) : SENSE_UNSTATED;
    if (skip_word(&letters, "2|to|in") && (second = skip_frame(&letters)))
        return sense_between(first, second, use);
    letters = after_first;
    if (skip_word(&letters, "from|t") && (second = skip_frame(&letters)))
        return sense_between(second, first, use);
    return SENSE_UNSTATED;
}

static Sense sense_of_letters(const char *letters, PoseUse use)
{
    Sense sense = SENSE_UNSTATED;
    for (size_t i = 0; letters[i] && !sense; i++)
        sense = sense_at(letters, i, use);
    for (size_t i = 0; i < COUNT_OF(abbreviations) && !sense; i++)
        if (words_contain(letters, abbreviations[i].parts) ||
            words_match(letters, abbreviations[i].whole_names))
            sense = sense_between(abbreviations[i].from, abbreviations[i].to, use);
    /* OpenGL's view matrix, ViSP's cMe and Kalibr's chain lead to a camera, in their own ways. */
    if (!sense && (words_contain(letters, "viewmat|tcncnm") || words_match(letters, "cme")))
        return SENSE_DOUBTFUL;
    /* These are world to camera by the book, but many keep the camera's pose under them. */
    if (!sense && use == USE_POSES && words_contain(letters, "extrinsic|rvec|qvec"))
        return SENSE_DOUBTFUL;
    return sense;
}

Sense sense_of_name(const char *name, PoseUse use)
{
    Squeezed letters = words_squeeze(name);
    Sense sense = sense_of_letters(letters.text, use);
    bool is_negated = sense ? strstr(letters.text, "inv") || starts_with(letters.text, "not")
                            : words_contain(letters.text, "poseinv|posesinv|invpose|inversepose");
    return is_negated ? SENSE_DOUBTFUL : sense;
}

static FrameKind kind_of_frame(const char *name)
{
    if (roles_of(name, AS_FRAGMENT, NAMED_COLOR))
        return COLOR_CAMERA;
    if (words_contain(name, "depth"))
        return DEPTH_CAMERA;
    return words_contain(name, "cam|optical") ? CAMERA : WORLD;
}

Sense sense_of_frames(const char *from, const char *to, PoseUse use)
{
    return *from && *to ? sense_between(kind_of_frame(from), kind_of_frame(to), use)
                        : SENSE_UNSTATED;
}

bool frame_name_is_of_body(const char *name)
{
    return words_contain(name, "camera_link|cam_link|_color_frame|_depth_frame|_rgb_frame") &&
           !words_contain(name, "optical");
}
