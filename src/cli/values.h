/* The kinds of value that options take. Each reader stores into the option's field. */
#pragma once

#include "cli/options.h"

OptionReader read_flag;       /* bool */
OptionReader read_action;     /* Action */
OptionReader read_path;       /* const char * */
OptionReader read_number;     /* double */
OptionReader read_integer;    /* int */
OptionReader read_choice;     /* an enum, counted from `implied` along "a|b|c" */
OptionReader read_switch;     /* bool, true for the second of two choices */
OptionReader read_intrinsics; /* CameraFlags */
OptionReader read_distortion; /* CameraFlags */
OptionReader read_frames;     /* FrameSelection */
OptionReader read_shard;      /* FrameSelection */
OptionReader read_format;     /* const CloudFormat * */

/* These know their own fields. */
OptionReader read_mask_min, read_extrinsics, read_uncolored, read_device;
