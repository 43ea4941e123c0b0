#include "plan/tree_settings.h"

#include <string.h>

#include "guard/claims.h"
#include "guard/guard.h"

static bool name_output(const TreeItem *item, const OutputChoices *all, Path *output, Error *error)
{
    if (all->product == PRODUCT_FILE_PER_FRAME)
        return *item->name ? path_join(output, all->path, item->name, error)
                           : path_format(output, error, "%s", all->path);
    Path stem, root = path_own_name(item->path);
    return path_join(&stem, all->path, *item->name ? item->name : root.text, error) &&
           path_format(output, error, "%s.%s", stem.text, format_suffix(all->path_style.format));
}

static bool fail_collision(const Tree *tree, const TreeItem *item, const char *output, Error *error)
{
    const TreeItem *other = tree->items;
    while (other < item && strcmp(other->name, item->name) != 0)
        other++;
    return fail(error,
                "%s and %s would both go to %s; rename one, or convert them in runs of their own",
                other < item ? other->path : "another recording", item->path, output);
}

bool tree_check_names(const Tree *tree, const Settings *all, Error *error)
{
    if (all->output.product == PRODUCT_SCENE)
        return guard_check(&(Guard){0}, all->output.path, ROLE_CLOUD, error) &&
               guard_check(&(Guard){0}, all->output.preview, ROLE_PREVIEW, error);
    if (!all->output.path || all->source.is_rig)
        return true;
    Claims claims = {0};
    bool ok = true;
    for (const TreeItem *item = tree->items; ok && item < tree->items + tree->count; item++) {
        Path output;
        ClaimResult result;
        ok = name_output(item, &all->output, &output, error) &&
             claims_add(&claims, output.text, (Claimant){0}, &result, error) &&
             (result == CLAIM_NEW || fail_collision(tree, item, output.text, error));
    }
    claims_free(&claims);
    return ok;
}

/* Each recording's frames start at the next shard, so that short ones spread over all of them. */
static void choose_shard(FrameSelection *frames, size_t index, bool takes_all)
{
    long count = frames->shard_count;
    frames->shard = takes_all ? 0 : (frames->shard + count - (long)index % count) % count;
    frames->shard_count = takes_all ? 1 : count;
}

bool tree_item_settings(const Tree *tree, size_t index, const Settings *all, ItemSettings *own,
                        Error *error)
{
    const TreeItem *item = &tree->items[index];
    Settings *settings = &own->settings;
    *settings = *all;
    bool ok = tree_item_choices(item, &all->source, &own->source, error);
    settings->source = own->source.choices;
    choose_shard(&settings->source.frames, index, tree_needs_runs(all));
    bool shares_scene = all->output.product == PRODUCT_SCENE;
    settings->source.poses.spares_lone_frame &= !shares_scene;
    settings->source.poses.shares_world = shares_scene || all->source.is_rig;
    if (all->output.product == PRODUCT_SCENE_PER_RECORDING)
        settings->output.product = PRODUCT_SCENE;
    if (!ok || shares_scene || !all->output.path)
        return ok;
    settings->output.path = own->output.text;
    return name_output(item, &all->output, &own->output, error);
}

bool tree_item_blame(const TreeItem *item, Error *error)
{
    return !strstr(error->message, item->path) && error_prefix(error, "%s: ", item->label);
}
