/* The readers behind calibration_load, one per family of files. */
#pragma once

#include "base/document.h"
#include "camera/calibration.h"

/* Any JSON or YAML calibration. */
bool calibration_from_document(Node root, Calibration *calibration, Notes *notes, Error *error);
/* A rotation and a translation, at the top level or under "extrinsics". */
bool extrinsics_from_document(Node root, Transform *depth_to_color, Error *error);
/* The "CalibrationInformation" of an Azure Kinect. */
bool calibration_from_azure(Node information, Calibration *calibration, Error *error);

/* A 3x3, 3x4 or 4x4 camera matrix. */
bool camera_from_text(Text *text, Camera *camera, Error *error);
/* The XML beside the frames of PCL's image grabber. */
bool calibration_from_pcl_xml(const Text *text, Calibration *calibration, Error *error);
bool extrinsics_from_text(Text *text, Transform *depth_to_color, Error *error);
