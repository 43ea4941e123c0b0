/*
 * Tests whether an image's values are a simulator's encoding other than the one in use. Neither
 * check changes the encoding, because the values cannot show the near and far planes.
 */
#pragma once

#include "camera/rgbd_camera.h"
#include "image/packed.h"

/* The last two come with a doubt. */
typedef enum {
    ENCODING_FITS,      /* the values rule the others out */
    ENCODING_IS_UNTOLD, /* they neither do that nor suggest another */
    ENCODING_IS_SUSPECT,
    ENCODING_IS_WRONG
} EncodingVerdict;

/* In both, `is_cleared` says that the encoding fits other frames, which lifts a mere suspicion. */

/* For an OpenGL depth buffer under another encoding, and the reverse. */
EncodingVerdict z_buffer_check(const Image *depth, const RgbdCamera *rgbd,
                               const CameraChoices *choices, bool is_cleared, Notes *notes);
/* For packed bytes in another order or number. `survey` is of the picture before unpacking. */
EncodingVerdict packing_check(const ChannelSurvey *survey, const Image *depth,
                              const RgbdCamera *rgbd, const CameraChoices *choices, bool is_cleared,
                              Notes *notes);

/* Fails if a picture that is given as plain depth looks packed, and names the encodings that fit.
 */
bool packing_refuse_unstated(const Image *picture, const CameraChoices *choices, Error *error);
