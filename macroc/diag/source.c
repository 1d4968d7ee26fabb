#include "diag/source.h"

#include <sys/stat.h>

Span span_get_outside_templates(Span span)
{
    while (span.source && span.source->kind == SOURCE_TEMPLATE && span.source->use_span.source)
        span = span.source->use_span;
    return span;
}

void source_apply_directory_mode(Source *source, uint32_t mode, uint32_t group)
{
    if (mode & S_IXOTH)
        return;
    bool group_can_read =
        mode & S_IXGRP && source->mode & (source->group == group ? S_IRGRP : S_IROTH);
    source->mode = (source->mode & ~(uint32_t)(S_IRGRP | S_IROTH)) | (group_can_read ? S_IRGRP : 0);
    source->group = group;
}
