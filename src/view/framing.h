/* Places the preview's eye near the cameras, upright, and fits the scene into the picture. */
#pragma once

#include "view/preview.h"

/* Fills in `view` from `to_eye` to `shows_backs`, given its size. The sample must not be empty. */
bool framing_choose(PreviewParams *view, const PreviewSample *sample, const Viewpoints *viewpoints,
                    const PreviewChoices *choices, Error *error);
