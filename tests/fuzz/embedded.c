/* One text as a YAML file: every region maps into the file in order, and lint accepts it. */
#include "source/embedded.h"
#include "diag/container.h"
#include "fuzz/fuzz_run.h"

static void check_offsets(FuzzRun *fuzz_run, const EmbeddedRegion *region)
{
    Source container = {.text = fuzz_run->input};
    Source source = {.text = region->text, .container = &container, .offsets = region->offsets};
    uint32_t previous_start = 0;
    for (uint32_t offset = 0; offset < source.text.len; offset++) {
        Span span = span_map_to_container((Span){&source, offset, offset + 1});
        if (span.start < previous_start || span.start > span.end || span.end > container.text.len)
            fuzz_record_failure(fuzz_run, "offset %u maps to the bytes from %u to %u", offset,
                                span.start, span.end);
        previous_start = span.start;
    }
}

void fuzz_embedded(FuzzRun *fuzz_run)
{
    EmbeddedRegions regions = embedded_find_regions(fuzz_run->arena, fuzz_run->input);
    VEC_EACH (region, &regions)
        check_offsets(fuzz_run, region);
    if (regions.count)
        fuzz_run_command(fuzz_run, "lint input.yaml");
}
