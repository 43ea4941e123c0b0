/* Decodes an image from bytes. The format is detected from the content, never from a name. */
#pragma once

#include "image/decoders.h"

/* True if a file that starts with these bytes has one of the formats. */
bool image_is_recognised(ByteView start);
/* Replaces `image`, which borrows `label` for messages. `file` is not needed afterwards. */
bool image_decode(DecoderScratch *scratch, ByteView file, const char *label, Image *image,
                  Error *error);
/* As image_decode, for a file of its own, which may also be a CSV or bare pixels (bare.h). */
bool image_decode_file(DecoderScratch *scratch, ByteView file, const char *label, Image *image,
                       Error *error);
void decoder_scratch_free(DecoderScratch *scratch);
