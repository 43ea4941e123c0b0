/* Decodes an image from bytes. The format is told by content, never by a name. */
#pragma once

#include "image/decoders.h"

/* The suffixes by which a folder's images are found. */
#define IMAGE_SUFFIXES "png|jpg|jpeg|pgm|ppm|pnm|tif|tiff|npy"

/* Replaces `image`, which borrows `label` for messages. `file` is not needed afterwards. */
bool image_decode(DecoderScratch *scratch, ByteView file, const char *label, Image *image,
                  Error *error);
void decoder_scratch_free(DecoderScratch *scratch);
