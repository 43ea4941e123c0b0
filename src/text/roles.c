#include "text/roles.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/path.h"

enum {
    IN_NAME_OR_TOPIC = IN_NAME | IN_TOPIC,
    AS_ANY_FRAGMENT = AS_FRAGMENT | AS_HINT,
    EVERYWHERE = IN_NAME_OR_TOPIC | IN_KEY | AS_KEY_PREFIX | AS_WHOLE_NAME | AS_ANY_FRAGMENT
};

/* A word has one row for each place in which it counts. The most frequent words come first. */
// clang-format off
static const struct {
    unsigned roles, places;
    const char *words;
} vocabulary[] = {
    {NAMED_IMAGE, AS_SUFFIX, "png|pbm|pgm|pnm|tif|tiff|npy|exr"},
    {NAMED_IMAGE | NAMED_COLOR, AS_SUFFIX, "jpg|jpeg|bmp"},
    {NAMED_IMAGE | NAMED_LIKELY_COLOR, AS_SUFFIX, "ppm"},
    {NAMED_IMAGE | NAMED_SECOND_CHOICE, AS_SUFFIX, "pfm"},
    {NAMED_IMAGE | NAMED_SECOND_CHOICE | NAMED_COLOR, AS_SUFFIX, "webp"},
    {NAMED_ANY_NUMBERS | NAMED_SECOND_CHOICE, AS_SUFFIX, "csv|tsv|npz"},
    {NAMED_UNSUPPORTED_IMAGE, AS_SUFFIX, "gif|heic|avif"},
    {NAMED_UNSUPPORTED_IMAGE | NAMED_BARE_PIXELS, AS_SUFFIX, "raw"},
    {NAMED_BARE_PIXELS, AS_SUFFIX, "bin|dat|depth"},

    {NAMED_FILLER, IN_NAME_OR_TOPIC, "image|img"},
    {NAMED_FILLER, IN_NAME, "frame"},
    {NAMED_FILLER, IN_TOPIC, "images|raw|data|to|hw|sw|stereo|map"},
    {NAMED_FILLER, IN_CAMERA_NAME,
     "k|cameras|rig|info|param|params|parameters|matrix|mat|data|config|result|results|distortion|dist"},

    {NAMED_DEPTH, EVERYWHERE, "depth"},
    {NAMED_DEPTH, IN_NAME_OR_TOPIC, "depths|depthmap|depthmaps|depthimage|depthimg"},
    {NAMED_DEPTH, AS_WHOLE_NAME, "depths|depth_images"},
    {NAMED_DEPTH, IN_KEY, "tof"},
    {NAMED_DEPTH, AS_HINT, "raw|npy"},

    {NAMED_COLOR, EVERYWHERE, "color|colour|rgb"},
    {NAMED_COLOR, IN_NAME_OR_TOPIC, "rgba|bgr|colorimage|colorimg|rgbimage|rgbimg"},
    {NAMED_COLOR, AS_WHOLE_NAME, "image|images|rgb_images|color_images"},
    {NAMED_LIKELY_COLOR, AS_WHOLE_NAME, "img|imgs|frames|photos|pictures|jpegimages|rgbs|colors|colours"},
    {NAMED_LIKELY_COLOR | NAMED_GREY, AS_WHOLE_NAME | AS_FRAGMENT, "gray|grey"},
    {NAMED_FRAMES_FOLDER, AS_WHOLE_NAME, "results|keyframes"},

    {NAMED_OTHER_IMAGE | NAMED_INFRARED, IN_NAME_OR_TOPIC | IN_KEY, "ir|infra|infrared"},
    {NAMED_OTHER_IMAGE | NAMED_INFRARED, IN_NAME_OR_TOPIC, "nir|nearir|amplitude"},
    {NAMED_OTHER_IMAGE | NAMED_MASK, AS_FRAGMENT, "mask|conf"},
    {NAMED_OTHER_IMAGE | NAMED_LABELS, AS_FRAGMENT, "label|seg|semantic|instance"},
    {NAMED_OTHER_IMAGE, IN_NAME_OR_TOPIC,
     "mask|masks|conf|confidence|label|labels|seg|segmentation|semantic|instance|normal|normals|flow|"
     "thermal|thumb|thumbs|thumbnail|preview|debug|overlay|vis|colormap|"
     "colorized|colorised|colourized|colourised"},
    {NAMED_OTHER_IMAGE, IN_TOPIC, "intensity|reflectivity|reflec|signal|range|noise|disparity"},
    {NAMED_OTHER_IMAGE, AS_FRAGMENT, "annot|normal|infra|irim|dispar|flow|calib|plot|coloris|coloriz"},
    {NAMED_POINTS, AS_FRAGMENT, "xyz|points|pointmap|point_map|cloud|pcd"},

    {NAMED_ALIGNED, IN_TOPIC | AS_FRAGMENT, "aligned|registered"},
    {NAMED_ALIGNED, AS_FRAGMENT, "align_|_align.|transformed"},
    {NAMED_ALIGNED, AS_HINT, "align|regist|transform|to_depth"},
    {NAMED_UNALIGNED, AS_FRAGMENT, "unalign|unregist|untransf|misalign|not_|non_|no_align"},
    {NAMED_TO_DEPTH, AS_ANY_FRAGMENT, "to_depth"},
    {NAMED_TO_DEPTH, AS_HINT, "todepth|2depth"},
    {NAMED_RECTIFIED, IN_TOPIC, "rect|rectified"},

    {NAMED_POSE, IN_NAME | AS_WHOLE_NAME, "pose|poses"},
    {NAMED_POSE, IN_NAME, "traj|trajectory|odometry|groundtruth"},
    {NAMED_POSE, AS_FRAGMENT, "c2w|w2c|cam2world|world2cam"},
    {NAMED_CAMERA, IN_NAME, "cam|camera|calib|calibration|intrinsic|intrinsics"},
    {NAMED_CAMERA, AS_WHOLE_NAME, "K.txt|K.npy|K.csv"},
    {NAMED_CAMERA, AS_ANY_FRAGMENT, "camera|calib|intrinsic"},
    {NAMED_CAMERA, AS_HINT, "config|meta|param"},
    {NAMED_EXTRINSICS, IN_NAME, "extrinsic|extrinsics"},
    {NAMED_LENS, AS_FRAGMENT, "distort|dist_coef|distcoef"},
    {NAMED_LENS, AS_WHOLE_NAME, "dist.npy|dist.txt|D.npy|D.txt"},
    {NAMED_DEPTH_UNIT, AS_FRAGMENT, "depth_scale|depthscale|depth_unit"},
    {NAMED_DEPTH_UNIT, AS_WHOLE_NAME, "scale.txt"},

    {NAMED_DEPTH_DEVICE, AS_FRAGMENT,
     "depth|rgbd|kinect|k4a|azure|primesense|xtion|realsense|d41|d43|d45|d405|l515|orbbec|astra|femto"},
    {NAMED_OTHER_DEVICE, AS_ANY_FRAGMENT, "webcam|web_cam|laptop|gopro|dslr|picam|thermal|projector|unrelated"},
    {NAMED_OTHER_DEVICE, AS_HINT, "usb|phone|drone|other"},
};
// clang-format on

unsigned roles_of(const char *text, WordPlace place, unsigned wanted)
{
    unsigned found = 0;
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++) {
        unsigned roles = vocabulary[i].places & place ? vocabulary[i].roles & wanted : 0;
        if (roles && place & AS_ANY_FRAGMENT)
            found |= words_contain(text, vocabulary[i].words) ? roles : 0;
        else if (roles && words_match(text, vocabulary[i].words))
            return roles;
    }
    return found;
}

bool name_has_role(const char *path, WordPlace place, unsigned roles)
{
    if (place != AS_SUFFIX)
        return roles_of(path_name(path), place, roles) != 0;
    const char *suffix = path_suffix(path);
    return *suffix && roles_of(suffix + 1, place, roles) != 0;
}

bool path_says_disparity(const char *path)
{
    const char *const disparity = "disp|disps|disparity|disparities|invdepth|inversedepth";
    bool says_so = false, follows_inverse = false;
    for (const char *at = path; *at;) {
        char word[16] = "";
        size_t length = 0;
        while (isalpha((unsigned char)at[length]))
            length++;
        memcpy(word, at, length < sizeof word ? length : sizeof word - 1);
        bool is_depth = words_contain(word, "depth");
        says_so = words_match(word, disparity) || (is_depth ? follows_inverse : says_so);
        follows_inverse = length ? words_match(word, "inv|inverse") : follows_inverse;
        at += length ? length : 1;
    }
    return says_so;
}
