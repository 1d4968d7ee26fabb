#include "source/embedded_file.h"

#include "source/classify.h"
#include "source/embedded.h"
#include "source/template_lowering.h"

/* Returns the language that renders the scalars of `container`. A chart's values and Ansible's
 * variables are rendered when they are used, whatever the path of their file. */
static TemplateLanguage detect_container_language(const Source *container)
{
    TemplateLanguage language = template_detect_language(container->name, container->text);
    if (!language && str_find(container->text, STR("{{.Values")) != STR_NONE)
        return LANGUAGE_GO;
    return language ? language : template_infer_language(container->text);
}

static const ConfigFile *parse_region(Arena *arena, const Source *container,
                                      const EmbeddedRegion *region, TemplateLanguage language,
                                      bool native)
{
    ConfigFile *file = NEW(arena, ConfigFile);
    file->source = *container;
    file->source.text = region->text;
    file->source.container = container;
    file->source.offsets = region->offsets;
    if (region->is_jinja || region->is_verbatim)
        language = region->is_jinja ? LANGUAGE_JINJA : LANGUAGE_NONE;
    (region->has_open_block ? template_parse_slice : template_parse_file)(arena, file, language,
                                                                          native);
    return file;
}

void embedded_parse_file(Arena *arena, ConfigFile *file, bool native)
{
    const Source *source = &file->source;
    if (!embedded_is_yaml_file(source->name, source->text))
        return;
    EmbeddedRegions regions = embedded_find_regions(arena, source->text);
    file->is_yaml = regions.count || classify_content(arena, source->text) == CONTENT_OTHER;
    TemplateLanguage language = regions.count ? detect_container_language(source) : LANGUAGE_NONE;
    VEC_EACH (region, &regions) {
        if (region->tree_index == file->embedded_trees.count)
            VEC_PUSH(arena, &file->embedded_trees, (ConfigFiles){});
        VEC_PUSH(arena, &VEC_LAST(&file->embedded_trees),
                 parse_region(arena, source, region, language, native));
    }
    file->source.is_container = regions.count;
}
