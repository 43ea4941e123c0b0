#include "camera/unused_keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "camera/spellings.h"
#include "text/number.h"
#include "text/words.h"

static bool is_used(const UsedKeys *used, Node node)
{
    for (size_t i = 0; i < used->count; i++)
        if (used->keys[i] == node.key)
            return true;
    return false;
}

Node keys_use(UsedKeys *used, Node node)
{
    if (node.value && used->count < USED_KEYS_MAX && !is_used(used, node))
        used->keys[used->count++] = node.key;
    return node;
}

static bool holds_camera(Node object)
{
    FOR_EACH_MEMBER (member, object) {
        Field field = key_meaning(member).field;
        if (field >= FIELD_MATRIX && field <= FIELD_FY)
            return true;
    }
    return false;
}

/* True if the value has no effect: `neutral`, 0, "none", false, or a container of only those. */
static bool is_neutral(json_t *value, double neutral)
{
    double number = json_number_value(value);
    if (json_is_number(value) ||
        (json_is_string(value) && number_parse(json_string_value(value), &number)))
        return number == 0 || number == neutral;
    if (json_is_string(value))
        return !*json_string_value(value) ||
               words_match(json_string_value(value), "false|no|off|none|null|~");
    if (json_object_get(value, "data"))
        return is_neutral(json_object_get(value, "data"), neutral);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_neutral(json_array_get(value, i), neutral))
            return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!is_neutral(json_object_iter_value(at), neutral))
            return false;
    return !json_is_true(value);
}

/* Returns true to skip the node's children. */
typedef bool Visit(Node node, bool is_used, void *context);

/* Skips the keys inside other cameras, and those of a SLAM system's other modules. */
static void walk(Node parent, const UsedKeys *used, Visit *visit, void *context)
{
    FOR_EACH_MEMBER (node, parent) {
        if (strchr(node.key, '.') && !words_contain(node.key, "cam|depth|rgbd|distort|lens|sensor"))
            continue;
        bool is_read = is_used(used, node);
        if (!visit(node, is_read, context) && (is_read || !holds_camera(node)))
            walk(node, used, visit, context);
    }
}

static bool visit_for_fisheye(Node node, bool is_used, void *found)
{
    Squeezed key = words_squeeze_last(node.key);
    bool names_model = words_contain(key.text, "model|type|lens|proj|distort");
    bool is_switch =
        words_match(key.text, "fisheye|isfisheye|usefisheye|xi") ||
        (strstr(key.text, "fisheye") && words_contain(key.text, "coef|dist|param|model|lens|cam"));
    bool is_other_camera = !is_used && holds_camera(node);
    if ((is_switch && !is_other_camera && !is_neutral(node.value, 0)) ||
        (names_model && lens_model_is_fisheye(node_string(node))))
        *(Node *)found = node;
    return false;
}

Node keys_find_fisheye(Node root, const UsedKeys *used)
{
    Node found = {0};
    walk(root, used, visit_for_fisheye, &found);
    return found;
}

enum { UNUSED_LENS, UNUSED_CROP, UNUSED_SCALE, UNUSED_KINDS };

typedef struct {
    char names[UNUSED_KINDS][400];
} Unused;

#define CROP_WORDS "crop|offset|shift|roi"
#define SCALE_WORDS                                                                                \
    "scale|scaling|factor|units|unit|zoom|resize|depthres|binning|decimation|decimat|downsample|"  \
    "downsampl|multiplier|multipl|divisor|tometer|permeter|tometre|permetre"
#define IMAGE_WORDS                                                                                \
    "depth|image|img|camera|cam|pixel|sensor|raw|png|frame|edge|size|left|top|right|bottom|width|" \
    "height|border|value|ratio|ication|olution|ing|down|mm|in|to|per|meter|metre|s|m|x|y|z"

/* A longer key is a sentence. The bound also keeps the search below short. */
enum { KEY_LENGTH_MAX = 32 };

/* False for a key such as voxel_scale or imu_offset, whose other words are about something else. */
static bool is_about_image(const char *key)
{
    bool is_about = *key == '\0';
    const char *choices = CROP_WORDS "|" SCALE_WORDS "|" IMAGE_WORDS;
    for (Word word; !is_about && words_next(&choices, &word);)
        is_about = strncmp(key, word.start, word.length) == 0 && is_about_image(key + word.length);
    return is_about;
}

static bool is_lens_term(const char *key)
{
    return (strchr("kpsd", key[0]) && key[0] && isdigit((unsigned char)key[1]) && !key[2]) ||
           words_match(key, "d|kc|dist|taux|tauy|alphac");
}

static bool visit_for_unused(Node node, bool is_used, void *context)
{
    Unused *unused = context;
    Squeezed key = words_squeeze_last(node.key);
    bool is_unknown_model =
        words_match(key.text,
                    "cameramodel|distortionmodel|distortiontype|lensmodel|projectiontype") &&
        !lens_use_model(&(Lens){.terms = {1}}, node_string(node));
    bool is_lens = is_unknown_model || is_lens_term(key.text) ||
                   words_contain(key.text, "distort|distco|coef|radial|tangential|skew|shear|lens");
    bool is_image = strlen(key.text) <= KEY_LENGTH_MAX && is_about_image(key.text);
    bool is_crop = is_image && words_contain(key.text, CROP_WORDS);
    bool is_scale = is_image && words_contain(key.text, SCALE_WORDS);
    bool is_metadata = !is_unknown_model && words_contain(key.text, "time|model|type|name") &&
                       !strstr(key.text, "coef");
    if (is_used || is_metadata || !(is_lens || is_crop || is_scale) || holds_camera(node))
        return false;
    bool is_size = words_contain(key.text, "zoom|resize|binning|decimat|down|image|img");
    char *names = unused->names[is_lens              ? UNUSED_LENS
                                : is_crop || is_size ? UNUSED_CROP
                                                     : UNUSED_SCALE];
    size_t length = strlen(names);
    if (!is_neutral(node.value, is_scale && !strstr(key.text, "depth") ? 1 : 0))
        snprintf(names + length, sizeof unused->names[0] - length, "%s'%.40s'", length ? ", " : "",
                 node.key);
    return true;
}

void keys_doubt_unused(Node root, const UsedKeys *used, Notes *notes)
{
    static const struct {
        const char *noun, *option;
        unsigned settled_by;
    } kinds[] = {[UNUSED_LENS] = {"lens", "--distortion", STATED_LENS},
                 [UNUSED_CROP] = {"crop or a change of size", "--intrinsics", STATED_INTRINSICS},
                 [UNUSED_SCALE] = {"scale", "--depth-scale", STATED_UNIT}};
    Unused unused = {{""}};
    walk(root, used, visit_for_unused, &unused);
    for (int i = 0; i < UNUSED_KINDS; i++)
        if (*unused.names[i])
            notes_doubt(notes, kinds[i].settled_by,
                        "%s: not understood, though it may be a %s: %s; give %s", root.label,
                        kinds[i].noun, unused.names[i], kinds[i].option);
}
