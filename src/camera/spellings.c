#include "camera/spellings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "text/roles.h"
#include "text/words.h"

/* Each list begins and ends with a bar, so that one strstr finds a whole spelling. */
// clang-format off
/* A `plain` spelling can mean only its field; a `vague` one may mean something else too. */
static const struct {
    Field field;
    const char *plain, *vague;
} spellings[] = {
    {FIELD_MATRIX, "|intrinsicmatrix|cameramatrix|k|camk|",
     "|intrinsicsmatrix|intrinsics|intrinsic|intrin|intr|kmatrix|matrix|mtx|mat|kk|m|camera|cam|"
     "calibration|params|parameters|"},
    {FIELD_FX, "|fx|flx|focallengthx|focalx|fu|", "|alphax|"},
    {FIELD_FY, "|fy|fly|focallengthy|focaly|fv|", "|alphay|"},
    {FIELD_CX, "|cx|ppx|principalpointx|principlepointx|principalx|opticalcenterx|",
     "|centerx|centrex|cu|u0|px|x0|ux|ox|xoffset|offsetx|"},
    {FIELD_CY, "|cy|ppy|principalpointy|principlepointy|principaly|opticalcentery|",
     "|centery|centrey|cv|v0|py|y0|uy|oy|yoffset|offsety|"},
    {FIELD_FOCAL, "|fxfy|", "|focallength|focallengths|focal|fc|f|"},
    {FIELD_CENTRE, "|cxcy|ppxppy|",
     "|principalpoint|principlepoint|opticalcenter|center|centre|pp|cc|c|p|"},
    {FIELD_SKEW, "|skew|", "|s|"},
    {FIELD_VIEW + VIEW_ACROSS,
     "|hfov|fovx|xfov|fovh|fovw|horizontalfov|fovhorizontal|horizfov|horfov|fovwidth|cameraanglex|"
     "horizontalfieldofview|fieldofviewhorizontal|fieldofviewx|hfieldofview|xfieldofview|", ""},
    {FIELD_VIEW + VIEW_DOWN,
     "|vfov|fovy|yfov|fovv|verticalfov|fovvertical|vertfov|verfov|fovheight|cameraangley|"
     "verticalfieldofview|fieldofviewvertical|fieldofviewy|vfieldofview|yfieldofview|", ""},
    {FIELD_VIEW + VIEW_DIAGONAL,
     "|dfov|diagonalfov|fovdiagonal|diagfov|diagonalfieldofview|fieldofviewdiagonal|", ""},
    {FIELD_VIEW + VIEW_UNSTATED, "|fov|fieldofview|", ""},
    {FIELD_LENS,
     "|distortioncoefficients|distcoeffs|distcoeff|distcoefs|distortion|coeffs|dist|d|"
     "distortioncoefficient|distortioncoeffs|distortioncoeff|distortioncoefs|distcoefficients|"
     "distcoef|distortionparameters|distortionparams|distparams|distortionvector|distvec|"
     "distortionmatrix|disto|",
     "|coefficients|inversebrownconrady|modifiedbrownconrady|brownconrady|"},
    {FIELD_RADIAL, "|radialdistortion|radial|", ""},
    {FIELD_TANGENTIAL, "|tangentialdistortion|tangential|", ""},
    {FIELD_LENS_TERM + LENS_K1, "|k1|", ""}, {FIELD_LENS_TERM + LENS_K2, "|k2|", ""},
    {FIELD_LENS_TERM + LENS_P1, "|p1|", ""}, {FIELD_LENS_TERM + LENS_P2, "|p2|", ""},
    {FIELD_LENS_TERM + LENS_K3, "|k3|", ""}, {FIELD_LENS_TERM + LENS_K4, "|k4|", ""},
    {FIELD_LENS_TERM + LENS_K5, "|k5|", ""}, {FIELD_LENS_TERM + LENS_K6, "|k6|", ""},
    {FIELD_MODEL, "|distortionmodel|distortiontype|distmodel|lensmodel|distortion|distorsion|",
     "|model|cameratype|"},
    {FIELD_WIDTH, "|width|imagewidth|w|", "|cols|columns|resolutionx|resx|xres|sizex|"},
    {FIELD_HEIGHT, "|height|imageheight|h|", "|rows|resolutiony|resy|yres|sizey|"},
    {FIELD_SIZE, "|imgsize|imagesize|", "|resolution|res|size|dimensions|shape|"},
    {FIELD_SCALE,
     "|depthscale|depthunits|depthmapfactor|pngdepthscale|depthunit|depthfactor|factordepth|"
     "depthscalefactor|depthscalingfactor|depthunitscalefactor|integerdepthscale|mdepthshift|"
     "depthintegerscale|metersperunit|zmultiplicationfactor|",
     "|scale|"},
    {FIELD_COLOR_FROM_DEPTH,
     "|depthtocolor|depthtorgb|depth2color|depth2rgb|d2c|mcalibrationdepthextrinsic|", ""},
    {FIELD_DEPTH_FROM_COLOR, "|colortodepth|rgbtodepth|color2depth|rgb2depth|c2d|", ""},
    {FIELD_OTHER, "|projectionmatrix|projmatrix|imagescale|imgscale|", ""},
    {FIELD_UNDISTORTED,
     "|newcameramatrix|newcameramtx|newcammtx|newcammatrix|newmtx|mtxnew|newmatrix|newk|knew|"
     "cameramatrixnew|optimalcameramatrix|optimalmtx|optimalmatrix|", ""},
};
// clang-format on

/* These words do not distinguish one camera from another. */
#define FILLER_WORDS                                                                               \
    "|camera|cameras|cam|cams|calibration|calib|intrinsic|intrinsics|intrin|param|params|"         \
    "parameters|info|image|img|im|frame|sensor|stream|rgbd|pinhole|matrix|lens|distortion|dist|"   \
    "coefficients|coeffs|focal|length|principal|point|resolution|size|config|settings|data|m|"     \
    "px|pixel|pixels|deg|degree|degrees|rad|radian|radians|in|of|the|self|const|static|double|"    \
    "float|int|"

enum { KEY_WORDS_MAX = 12, KEY_LETTERS_MAX = 80 };

/* A key's letters and digits in lower case, and where each of its words starts in them. */
typedef struct {
    char letters[KEY_LETTERS_MAX];
    int starts[KEY_WORDS_MAX + 1], count;
} Words;

/* True at a word boundary, as in depthScale, cam0 or depthscale. `word` is the word so far. */
static bool starts_word(const char *at, const char *word)
{
    int before = (unsigned char)at[-1], here = (unsigned char)at[0], after = (unsigned char)at[1];
    return !isalnum(before) || !isdigit(before) != !isdigit(here) ||
           (isupper(here) && (islower(before) || islower(after))) ||
           (isalpha(after) && roles_of(word, AS_KEY_PREFIX, ANY_ROLE));
}

static Words split_words(const char *key)
{
    Words words = {0};
    int length = 0;
    for (const char *at = key; *at && length + 1 < KEY_LETTERS_MAX; at++) {
        if (!isalnum((unsigned char)*at))
            continue;
        if (words.count == 0 || (words.count < KEY_WORDS_MAX &&
                                 starts_word(at, words.letters + words.starts[words.count - 1])))
            words.starts[words.count++] = length;
        words.letters[length++] = (char)tolower((unsigned char)*at);
    }
    words.starts[words.count] = length;
    return words;
}

/* Consecutive words of a key, joined and enclosed in bars for strstr. */
typedef struct {
    char text[KEY_LETTERS_MAX + 2];
    int length; /* without the bars */
} Run;

static Run run_of(const Words *words, int first, int end)
{
    Run run = {"|", words->starts[end] - words->starts[first]};
    memcpy(run.text + 1, words->letters + words->starts[first], (size_t)run.length);
    run.text[run.length + 1] = '|';
    return run;
}

void owner_add_words(Owner *owner, const char *text)
{
    static const unsigned role_of[] = {
        [SEES_DEPTH] = NAMED_DEPTH, [SEES_COLOR] = NAMED_COLOR, [SEES_INFRARED] = NAMED_INFRARED};
    /* A lone d or c means depth or colour, as in fx_d, but not within a name such as D435. */
    Words words = split_words(words_match(text, "d")   ? "depth"
                              : words_match(text, "c") ? "color"
                                                       : text);
    for (int i = 0; i < words.count; i++) {
        Run word = run_of(&words, i, i + 1);
        Owner part = {.words = {(uint32_t)hash_text(0, word.text)}, .count = 1};
        for (Sees sees = SEES_DEPTH; sees < COUNT_OF(role_of); sees++)
            if (roles_of(words_squeeze(word.text).text, IN_KEY, role_of[sees]))
                part.words[0] = owner->sees = sees;
        if (!strstr(FILLER_WORDS, word.text) && owner->count < OWNER_WORDS_MAX &&
            !owner_includes(owner, &part))
            owner->words[owner->count++] = part.words[0];
    }
}

bool owner_includes(const Owner *owner, const Owner *part)
{
    int shared = 0;
    for (int i = 0; i < part->count; i++)
        for (int k = 0; k < owner->count; k++)
            shared += part->words[i] == owner->words[k];
    return shared == part->count;
}

typedef struct {
    Node node;
    double numbers[CAMERA_NUMBERS_MAX];
    size_t count;
} Value;

static bool is_lens(const Value *value)
{
    bool is_zero = true;
    for (size_t i = 0; i < value->count; i++)
        is_zero &= value->numbers[i] == 0;
    return value->count == 4 || value->count == 5 || value->count >= LENS_TERMS ||
           (value->count > 1 && is_zero);
}

/*
 * True if the value suits the field. An unambiguous key of the intrinsics is accepted even with a
 * bad value, so that the error message can name it.
 */
static bool can_be(const Value *value, Field field, bool is_vague)
{
    json_t *json = value->node.value;
    Camera camera = {0};
    switch (field) {
    case FIELD_MATRIX:
        return is_vague ? !camera_from_numbers(value->numbers, value->count, &camera) &&
                              camera_is_in_pixels(&camera)
                        : value->count >= 4 || (value->count == 0 && json_array_size(json) > 0 &&
                                                !json_is_object(json_array_get(json, 0)));
    case FIELD_FX:
    case FIELD_FY:
    case FIELD_CX:
    case FIELD_CY:
        return value->count == 1 || (!is_vague && !json_is_object(json));
    case FIELD_FOCAL:
        return (value->count == 1 || value->count == 2) && value->numbers[0] > FOCAL_PIXELS_MIN;
    case FIELD_CENTRE:
    case FIELD_SIZE:
    case FIELD_TANGENTIAL:
        return value->count == 2;
    case FIELD_RADIAL:
        return value->count == 2 || value->count == 3;
    case FIELD_LENS:
        return is_lens(value);
    case FIELD_MODEL:
        return value->count == 1 || (value->count == 0 && json_is_string(json));
    case FIELD_COLOR_FROM_DEPTH:
    case FIELD_DEPTH_FROM_COLOR:
        return value->count == 3 || value->count == 9 || value->count == 12 || value->count == 16 ||
               node_member(value->node, "rotation|R").value;
    case FIELD_UNDISTORTED:
    case FIELD_OTHER:
        return value->count > 0;
    default:
        return value->count == 1 ||
               (value->count == 2 && field >= FIELD_VIEW && field <= FIELD_VIEW_LAST &&
                field != FIELD_VIEW + VIEW_DIAGONAL);
    }
}

static Meaning meaning_of_run(const Run *run, const Value *value)
{
    for (size_t row = 0; row < COUNT_OF(spellings); row++) {
        const char *plain = strstr(spellings[row].plain, run->text);
        const char *vague = plain ? NULL : strstr(spellings[row].vague, run->text);
        if ((!plain && !vague) || !can_be(value, spellings[row].field, !plain))
            continue;
        ptrdiff_t rank = plain ? plain - spellings[row].plain
                               : vague - spellings[row].vague + (int)strlen(spellings[row].plain);
        return (Meaning){.field = spellings[row].field, .rank = (int)rank, .is_vague = !plain};
    }
    return (Meaning){.field = FIELD_NONE};
}

/* The longest match wins, and a tie goes to the earlier field: fx_d is fx, not the lens "d". */
Meaning key_meaning(Node node)
{
    Words words = split_words(node.key);
    Value value = {.node = node};
    value.count = node_peek_numbers(node, value.numbers, CAMERA_NUMBERS_MAX);
    Meaning best = {.field = FIELD_NONE};
    int best_length = 0, best_first = 0, best_end = 0;
    for (int first = 0; first < words.count; first++) {
        for (int end = first + 1; end <= words.count; end++) {
            Run run = run_of(&words, first, end);
            Meaning meaning =
                run.length < best_length ? (Meaning){0} : meaning_of_run(&run, &value);
            if (meaning.field && (run.length > best_length || meaning.field < best.field)) {
                best = meaning;
                best_length = run.length;
                best_first = first;
                best_end = end;
            }
        }
    }
    for (int i = 0; best.field && i < words.count; i++) {
        Run word = run_of(&words, i, i + 1);
        size_t length = strlen(best.whose);
        if (best.field >= FIELD_FX && best.field <= FIELD_FOCAL &&
            strstr("|" MILLIMETRE_WORDS "|", word.text))
            best.field = FIELD_FOCAL_MM;
        if ((i < best_first || i >= best_end) && !strstr(FILLER_WORDS, word.text))
            snprintf(best.whose + length, sizeof best.whose - length, "%s%.*s", length ? "_" : "",
                     word.length, word.text + 1);
    }
    return best;
}
