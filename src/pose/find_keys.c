#include "pose/find_keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "pose/read_values.h"
#include "text/words.h"

enum {
    SAYS_ROTATION = 1 << 0,
    SAYS_TRANSLATION = 1 << 1,
    SAYS_POSE = 1 << 2,
    SAYS_LOOK_ALIKE = 1 << 3,
    SAYS_OPENGL = 1 << 4,
    SAYS_MM = 1 << 5,
    SAYS_CM = 1 << 6,
    SAYS_FORM = 1 << 7
};

static const struct {
    unsigned says;
    const char *words;
} vocabulary[] = {
    {SAYS_ROTATION,
     "r|rs|rot|rots|rotation|rotations|rmat|rotmat|rvec|rvecs|rotvec|rodrigues|q|quat|"
     "quats|quaternion|quaternions|qvec|qvecs|orientation|orientations|euler|rpy"},
    {SAYS_TRANSLATION | SAYS_POSE, "t"},
    {SAYS_TRANSLATION,
     "ts|trans|translation|translations|tvec|tvecs|pos|position|positions|location|xyz"},
    {SAYS_POSE, "pose|poses|transform|transforms|transformation|tf|rt|extrinsic|extrinsics|traj|"
                "trajectory"},
    {SAYS_LOOK_ALIKE, "k|p|p1|p2|intrinsic|intrinsics|projection|proj|dist|distortion|cov|"
                      "covariance|joint|joints"},
    {SAYS_OPENGL, "gl|opengl|blender"},
    {SAYS_MM, MILLIMETRE_WORDS},
    {SAYS_CM, CENTIMETRE_WORDS},
    {SAYS_FORM, "matrix|matrices|mat|vector|vectors|vec|xyzw|wxyz|axis|angle|angles|deg|rad|m|"
                "meters|metres"}};

typedef struct {
    unsigned says;
    char rest[80]; /* the other words, which a rotation shares with its translation */
} KeyWords;

static KeyWords read_key(const char *key)
{
    KeyWords words = {0};
    while (*key) {
        int length = 0;
        while (isalnum((unsigned char)key[length]) &&
               !(length && isupper((unsigned char)key[length]) &&
                 islower((unsigned char)key[length - 1])))
            length++;
        char word[32];
        snprintf(word, sizeof word, "%.*s", length, key);
        key += length ? length : 1;
        unsigned says = 0;
        for (size_t i = 0; length && !says && i < COUNT_OF(vocabulary); i++)
            says = words_match(word, vocabulary[i].words) ? vocabulary[i].says : 0;
        words.says |= says;
        size_t used = strlen(words.rest);
        if (!says || says == SAYS_POSE)
            snprintf(words.rest + used, sizeof words.rest - used, "%s", word);
    }
    return words;
}

typedef enum { RANK_LOOK_ALIKE, RANK_UNNAMED, RANK_NAMED, RANK_USUAL, RANK_DIRECTED } Rank;

typedef struct {
    Node root;
    PoseUse use;
    Places places;
    Rank rank;
} Search;

static void take_unit(KeyContext *context, unsigned says)
{
    if (says & (SAYS_MM | SAYS_CM))
        context->per_metre = says & SAYS_MM ? 1000 : 100;
}

static KeyContext with_key(KeyContext context, const char *key, PoseUse use)
{
    unsigned says = read_key(key).says;
    Sense sense = sense_of_name(key, use);
    /* A plain "rvec" or "extrinsics" does not undo the direction that a key above has stated. */
    bool is_weak = context.sense && !sense_of_name(key, use == USE_POSES ? USE_TRANSFORM : use);
    if (sense && !is_weak) {
        context.sense = sense;
        context.sense_name = key;
    }
    context.names_pose |= sense || says & SAYS_POSE;
    context.names_opengl |= (says & SAYS_OPENGL) != 0;
    take_unit(&context, says);
    if (words_match(key, "cam_t_w2c")) /* BOP's */
        context.per_metre = 1000;
    return context;
}

/* A string that the object holds, itself or in ROS's header or easy_handeye's parameters. */
static const char *setting_of(Node object, const char *keys)
{
    const char *own = node_string(node_member(object, keys));
    return *own ? own : node_string(node_member(node_member(object, "header|parameters"), keys));
}

static KeyContext with_settings(KeyContext context, Node object, PoseUse use)
{
    const char *from = setting_of(
        object, "child_frame_id|child_frame|child|tracking_base_frame|from|source|source_frame");
    const char *to = setting_of(object, "frame_id|parent_frame|parent|to|target|target_frame");
    /* Extrinsics join two cameras, so one of them suffices. */
    if (use == USE_EXTRINSICS && !*to)
        to = "depth";
    Sense sense = sense_of_frames(from, to, use);
    if (sense) {
        context.sense = sense;
        context.sense_name = to;
    }
    const char *convention = setting_of(object, "convention|direction|pose_convention|type");
    if (*convention)
        context = with_key(context, convention, use);
    if (frame_name_is_of_body(from) || frame_name_is_of_body(to))
        context.body_frame = frame_name_is_of_body(from) ? from : to;
    take_unit(
        &context,
        read_key(setting_of(object, "unit|units|translation_unit|length_unit|length_units")).says);
    return context;
}

static Rank rank_of(const Search *search, const Place *place)
{
    const char *key = place->value.value ? place->value.key : "";
    bool is_whole = place->value.value && !place->translation.value;
    if (!is_whole && words_contain(key, "rpy|euler"))
        return RANK_UNNAMED; /* Angles are not read, so they yield to any other form. */
    if (search->use == USE_EXTRINSICS) {
        /* A calibration may hold other sensors' transforms too. */
        if (place->context.sense == SENSE_FORWARD || place->context.sense == SENSE_INVERSE)
            return RANK_DIRECTED;
        if (words_match(is_whole ? key : place->parent.key, "extrinsics") ||
            (!is_whole && place->parent.value == search->root.value && !place->context.is_spare))
            return RANK_USUAL;
    }
    unsigned says = read_key(key).says;
    if (is_whole && says & (SAYS_LOOK_ALIKE | SAYS_ROTATION) && !(says & SAYS_POSE))
        return RANK_LOOK_ALIKE;
    bool is_named = !is_whole || place->context.names_pose || words_match(key, "matrix");
    return is_named ? RANK_NAMED : RANK_UNNAMED;
}

/* Returns true unless the place only looks like a transform. */
static bool add_place(Search *search, Place place)
{
    Rank rank = rank_of(search, &place);
    if (rank > search->rank) {
        search->rank = rank;
        search->places.count = 0;
    }
    if (rank == search->rank && search->places.count++ < PLACES_MAX)
        search->places.items[search->places.count - 1] = place;
    return rank >= RANK_NAMED;
}

/* Adds each rotation that has a translation beside it: those that are matrices, or the others. */
static bool add_pairs(Search *search, Node object, KeyContext context, bool wants_matrices)
{
    /* A chosen limit, since each rotation is compared with every other key. */
    enum { ROTATIONS_MAX = 64 };
    bool has_added = false;
    int rotations = 0;
    FOR_EACH_MEMBER (rotation, object) {
        KeyWords words = read_key(rotation.key);
        size_t numbers = words.says & SAYS_ROTATION ? shape_of(rotation).count : 0;
        if (numbers < 3 || rotations++ >= ROTATIONS_MAX)
            continue;
        FOR_EACH_MEMBER (translation, object) {
            KeyWords other = read_key(translation.key);
            if ((other.says & (SAYS_ROTATION | SAYS_TRANSLATION)) != SAYS_TRANSLATION ||
                strcasecmp(words.rest, other.rest) != 0)
                continue;
            Shape shape = shape_of(translation);
            if (shape.count == 0 || shape.axes == 0 || shape.sides[shape.axes - 1] != 3 ||
                (numbers == 3 * shape.count) != wants_matrices)
                continue;
            KeyContext own = with_key(context, rotation.key, search->use);
            own = with_key(own, translation.key, search->use);
            has_added |= add_place(search, (Place){object, rotation, translation, own});
        }
    }
    return has_added;
}

PoseTitles object_as_row(Node object, double row[TEXT_FIELDS_MAX])
{
    char line[TEXT_FIELDS_MAX * 64] = "";
    int count = 0, length = 0;
    FOR_EACH_MEMBER (member, object) {
        bool is_plain = *words_squeeze(member.key).text && !strpbrk(member.key, ",;:\t");
        if (count < TEXT_FIELDS_MAX && is_plain && !json_is_array(member.value) &&
            node_peek_numbers(member, &row[count], 1) == 1)
            length += sprintf(line + length, "%s%.60s", count++ ? "," : "", member.key);
    }
    PoseTitles titles = count >= 6 ? pose_titles_read(line, count) : pose_titles_none();
    return titles.count == count ? titles : pose_titles_none();
}

/* A flat list of eight or nine numbers under a key is a lens or a 3x3 matrix. */
static bool may_be_poses(Shape shape)
{
    size_t width = shape_pose_width(shape);
    return width && width != 9 && (width != 8 || shape.axes > 1);
}

static void visit(Search *search, Node node, KeyContext context)
{
    for (size_t i = 0; i < json_array_size(node.value); i++)
        if (json_is_object(json_array_get(node.value, i)))
            visit(search, node_element(node, i), context);
    if (!json_is_object(node.value))
        return;
    context = with_settings(context, node, search->use);
    bool has_matrix = add_pairs(search, node, context, true);
    FOR_EACH_MEMBER (member, node) {
        Shape shape = shape_of(member);
        if (may_be_poses(shape))
            has_matrix |=
                add_place(search, (Place){.parent = node,
                                          .value = member,
                                          .context = with_key(context, member.key, search->use)});
        else if (json_is_object(member.value) || json_is_object(json_array_get(member.value, 0)))
            visit(search, member, with_key(context, member.key, search->use));
    }
    context.is_spare = has_matrix;
    if (add_pairs(search, node, context, false))
        return;
    PoseTitles titles = object_as_row(node, (double[TEXT_FIELDS_MAX]){0});
    if (titles.known == 7 || titles.has_angles || (titles.has_q4 && titles.known >= 3))
        add_place(search, (Place){.parent = node, .context = context});
}

Places places_find(Node root, PoseUse use)
{
    Search search = {.root = root, .use = use};
    visit(&search, root, (KeyContext){.per_metre = 1, .sense_name = ""});
    return search.places;
}
