/* Judges the motion between two key frames by the space that each has seen to be empty. */
#pragma once

#include "recognise/proposal.h"

/* In both, failures stay in the queue. */

/* The greater of the two views' shares that the other sees through. */
double free_space_violation(const KeyFrames *keys, KeyPair pair, const Transform *frame_from_model,
                            Aligner *aligner, DeviceQueue *queue);
/*
 * Tries the fit's least certain motion, which two faces of a box leave free. If the views' outlines
 * stop that motion both ways, the fit moves to the middle and counts as measured.
 */
void free_space_settle(const KeyFrames *keys, KeyPair pair, Fit *fit, Aligner *aligner,
                       DeviceQueue *queue);
