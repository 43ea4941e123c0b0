/* Tells from their headers which NumPy arrays hold one image. decoders.h has their decoders. */
#pragma once

#include "array/npz.h"
#include "image/decoders.h"

typedef struct {
    ImageShape shape; /* with 1, 3 or 4 channels */
    bool has_planes;  /* the channels come first, as in PyTorch */
} ArrayLayout;

/* False unless the array is (h, w), or has 3 or 4 channels before or after those sides. */
bool array_find_layout(const NpyArray *array, ArrayLayout *layout);
/* True if it has two sides that are longer than those of a camera matrix or a pose. */
bool array_is_large(const NpyArray *array);
/* Fails for an array of many frames, naming the way out. */
bool array_check_is_no_stack(const NpyArray *array, const char *label, Error *error);
/* Checks the header's shape and its size. It passes an array that holds no numbers. */
bool array_check_image(const NpyArray *array, const Image *image, Error *error);
/* Copies an array that passed that check and npy_parse. */
bool array_to_image(const NpyArray *array, Image *image, Error *error);

/* Finds the archive's one image. Fails if any other array might change the cloud. */
bool npz_find_image(const Npz *npz, size_t *member, Error *error);
