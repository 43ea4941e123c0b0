/*
 * What ROS 1 bags and MCAP files share: a log of records, where an index follows each chunk and a
 * summary at the end defines all channels. One walk from the start reads whole and cut files alike.
 * It decompresses only the chunks that no index covers.
 */
#pragma once

#include "container/format.h"

typedef enum {
    RECORD_OTHER,
    RECORD_CHUNK,
    RECORD_INDEX, /* the times and offsets of one channel's messages in the chunk before */
    RECORD_MESSAGE,
    RECORD_DEFINITION,
    RECORD_COUNTS, /* in the summary: how many messages some channels have */
    RECORD_LAST
} RecordKind;

/* What the start of a record tells. Its views point into those bytes. */
typedef struct {
    RecordKind kind;
    size_t head_size;
    uint64_t data_size; /* of what follows the head */
    uint64_t tail_size; /* of fields after the data, which a later version of the format added */
    uint32_t channel;   /* of an index or a message */
    int64_t time;       /* of a message */
    /* Of a chunk: */
    ByteView codec;
    uint64_t plain_size;
    uint32_t crc;
    bool is_open; /* its writer never came back to state its size */
} Record;

typedef struct Log Log;

typedef struct {
    /* False if no record starts here. `start` may hold only the record's head. */
    bool (*parse)(ByteView start, Record *record);
    /* Passes a whole RECORD_DEFINITION or RECORD_COUNTS on to the three functions below. */
    bool (*define)(Log *log, ByteView bytes, const Record *record, Error *error);
    /* Reads the next entry of an index, and returns its offset. */
    uint64_t (*index_entry)(Cursor *entries, int64_t *time);
    bool has_last_record; /* else a whole file is one with a summary */
} LogSyntax;

/* A channel's messages have the type that was defined with its `type_id`. */
bool log_define_channel(Log *log, uint32_t id, uint32_t type_id, ByteView topic, ByteView coding,
                        Error *error);
bool log_define_type(Log *log, uint32_t id, ByteView name, Error *error);
bool log_add_count(Log *log, uint32_t id, uint64_t count, Error *error);

/* Records begin at `start`. `summary` is where the summary does, or 0 if there is none. */
bool log_index(Container *container, Window *file, const LogSyntax *syntax, uint64_t start,
               uint64_t summary, Error *error);
/* For ContainerFormat's `unwrap`. */
bool log_unwrap(const LogSyntax *syntax, ByteView bytes, const Message *message, ByteView *content);
