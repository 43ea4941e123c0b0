/* A row of the option table, and the readers that parse values into a Command. */
#pragma once

#include "cli/command.h"

/* Pixels. Chosen far below any real focal length, to keep divisions by it finite. */
#define FOCAL_OPTION_MIN 1e-3

typedef struct Option Option;

/* Stores the option's value, which is NULL if it has none. */
typedef bool OptionReader(const Option *option, const char *value, Command *command, Error *error);

struct Option {
    const char *name;
    char letter;
    const char *argument; /* as --help shows it, "[=N]" if optional; NULL for a flag */
    const char *help;     /* also searched when a mistyped option needs a suggestion */
    OptionReader *read;
    size_t field;    /* offset in Command of the member that it sets */
    size_t given;    /* offset in Command of a bool that records the option's use, or 0 for none */
    double min, max; /* of a number */
    double implied;  /* an optional number's default, the Action, or the first choice's value */
};

/* Runs the option's reader, and records that the option was given. */
OptionReader option_read;

/* Each reader stores this type at the option's `field`. */
OptionReader read_flag;       /* bool */
OptionReader read_action;     /* Action */
OptionReader read_path;       /* const char * */
OptionReader read_topic;      /* Topics */
OptionReader read_number;     /* double */
OptionReader read_integer;    /* int */
OptionReader read_choice;     /* an enum: `implied` plus the index in "a|b|c" */
OptionReader read_switch;     /* bool, true for the second of two choices */
OptionReader read_encoding;   /* DepthEncoding; its planes go into the settings */
OptionReader read_focal;      /* CameraFlags */
OptionReader read_intrinsics; /* CameraFlags */
OptionReader read_distortion; /* CameraFlags */
OptionReader read_ids;        /* Ids */
OptionReader read_frames;     /* FrameSelection */
OptionReader read_shard;      /* FrameSelection */
OptionReader read_format;     /* const CloudFormat * */
OptionReader read_crop;       /* Bounds */
OptionReader read_seed;       /* long */
OptionReader read_device;     /* int, as for context_open */
OptionReader read_uncolored;  /* Processing */
OptionReader read_extrinsics, read_transform, read_mount; /* a file's name, or twelve numbers */
OptionReader read_preview_angle, read_preview_size, read_preview_background; /* PreviewChoices */
