/* What the steps promise each other: decoders take bytes, records have offsets, a device lasts. */
#include <getopt.h>
#include <stdio.h>

#include "base/file.h"
#include "cli/parse.h"
#include "run/run.h"

#include "fixture.h"

/* As within a container, where the next byte belongs to something else. */
static void test_a_decoder_stops_at_the_end_of_its_bytes(void **state)
{
    (void)state;
    static const uint8_t text[] = "P2 2 1 65535 700 80099";
    DecoderScratch scratch = {0};
    Image image = {0};
    Error error;
    assert_true(image_decode(&scratch, (ByteView){text, 20}, "image", &image, &error));
    assert_int_equal(image_sample(&image, 0), 700);
    assert_int_equal(image_sample(&image, 1), 800);
    for (size_t size = 0; size <= 17; size++)
        assert_false(image_decode(&scratch, (ByteView){text, size}, "image", &image, &error));
    image_free(&image);
    decoder_scratch_free(&scratch);
}

static void test_attributes_may_follow_a_three_byte_colour(void **state)
{
    (void)state;
    const RecordLayout layout = {{{TYPE_FLOAT3, 3}, {TYPE_FLOAT3, 15}, {TYPE_RGB8, 0}}, 27};
    const Point point = {
        .position = {0.1F, -2.2F, 3.3F}, .normal = {0.6F, 0, -0.8F}, .color = {10, 20, 255}};
    uint8_t record[28] = {[27] = 99};
    record_store(&point, &layout, record);
    assert_memory_equal(record, point.color, 3);
    assert_memory_equal(record + 3, point.position, 12);
    assert_memory_equal(record + 15, point.normal, 12);
    assert_int_equal(record[27], 99);
}

static void ignore_pass(void *context, PassKind kind, size_t total)
{
    (void)context, (void)kind, (void)total;
}

static DeviceContext *lend_device(void *device, Error *error)
{
    (void)error;
    return device;
}

static bool ignore_report(void *context, const FrameReport *report, Error *error)
{
    (void)context, (void)report, (void)error;
    return true;
}

/* Converts wall.pgm, and returns the z of its one point. */
static float convert_wall(DeviceContext *device, char *depth_scale)
{
    static TempFiles temp_files = TEMP_FILES_INITIALIZER;
    char *arguments[] = {"rgbd2ply", "wall.pgm",      "-o",        "wall.npy", "--focal",
                         "1",        "--depth-scale", depth_scale, NULL};
    Command command;
    Plan plan = {0};
    Summary summary;
    RunRequest request = {.plan = &plan,
                          .device = {lend_device, device},
                          .listener = {.on_pass = ignore_pass, .on_frame = ignore_report},
                          .temp_files = &temp_files,
                          .summary = &summary};
    Bytes file = {0};
    Error error;
    optind = 0;
    assert_true(command_parse(&command, COUNT_OF(arguments) - 1, arguments, &error));
    assert_true(plan_open(&plan, &command.settings, NULL, &(Notes){0}, &error));
    assert_true(run_passes(&request, &error));
    assert_int_equal(summary.outcome, OUTCOME_RIGHT);
    plan_close(&plan);
    command_free(&command);
    assert_true(file_read("wall.npy", MEBIBYTE, &file, &error));
    float z = float_at(file.data + file.size - sizeof z, 0);
    bytes_free(&file);
    return z;
}

static void test_one_device_serves_run_after_run(void **state)
{
    const DeviceQueue *queue = *state;
    FILE *wall = fopen("wall.pgm", "w");
    assert_true(wall && fputs("P2 1 1 65535 2000\n", wall) >= 0 && fclose(wall) == 0);
    assert_true(convert_wall(queue->context, "1000") == 2);
    assert_true(convert_wall(queue->context, "500") == 4);
    assert_true(remove("wall.pgm") == 0 && remove("wall.npy") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_decoder_stops_at_the_end_of_its_bytes),
        cmocka_unit_test(test_attributes_may_follow_a_three_byte_colour),
        cmocka_unit_test(test_one_device_serves_run_after_run)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
