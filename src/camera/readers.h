/* The readers behind calibration_load. */
#pragma once

#include "camera/calibration.h"
#include "camera/key_index.h"

/* Any calibration that has keys. `name` picks one of its cameras, or is NULL. */
bool calibration_from_document(Node root, const char *name, Calibration *calibration, Notes *notes,
                               Error *error);
/* A rotation and a translation, at the top level or under "extrinsics". */

/* The camera with this anchor. Of `calibration`, it sets only the flags that describe the file. */
bool sensor_from_keys(KeyIndex *index, const Key *anchor, Sensor *sensor, Calibration *calibration,
                      Notes *notes, Error *error);
/* That camera's depth unit, if the file states one. */
bool scale_from_keys(KeyIndex *index, const Key *anchor, Calibration *calibration, Notes *notes,
                     Error *error);
/* The extrinsics from the depth camera to that colour camera, if the file states them. */
bool extrinsics_from_keys(KeyIndex *index, const Key *anchor, Calibration *calibration,
                          Error *error);

/* The "CalibrationInformation" of an Azure Kinect. */
bool calibration_from_azure(Node information, Calibration *calibration, Error *error);
bool sensor_from_realsense_table(Node root, Sensor *sensor, Error *error);
/* Two of a D400's depth modes are centre crops of larger ones. */
void sensor_add_realsense_crops(Sensor *sensor, bool is_whole_table);

/* A 3x3, 3x4 or 4x4 camera matrix, or fx, fy, cx and cy alone. */
bool calibration_from_numbers(Text *text, Calibration *calibration, Notes *notes, Error *error);
bool calibration_from_array(Node array, Calibration *calibration, Error *error);
bool mount_from_document(Node root, Calibration *calibration, Error *error);
