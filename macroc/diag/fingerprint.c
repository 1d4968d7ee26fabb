#include "diag/fingerprint.h"

#include "diag/masking.h"

#include <inttypes.h>
#include <stdio.h>

constexpr int MAX_HASHED_PREFIX_BYTES = 256; /* beyond this, whitespace counts too */

/* 64-bit FNV-1a. */
#define FNV_OFFSET_BASIS UINT64_C(0xcbf29ce484222325)

static uint64_t hash_byte(uint64_t hash, unsigned char byte)
{
    return (hash ^ byte) * UINT64_C(0x100000001b3);
}

static uint64_t hash_text(uint64_t hash, Str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!is_space(text.ptr[i]))
            hash = hash_byte(hash, (unsigned char)text.ptr[i]);
    return hash_byte(hash, ' ');
}

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8)
        hash = hash_byte(hash, (unsigned char)(number >> shift));
    return hash;
}

/* Counts an occurrence of `hash` in `seen`, and returns the number of earlier ones. */
static uint64_t count_repeat(Map *seen, uint64_t hash)
{
    Str key = {(const char *)&hash, sizeof hash};
    uint64_t *count = map_get(seen, key);
    if (!count) {
        count = NEW(seen->arena, uint64_t);
        map_put(seen, arena_copy(seen->arena, key), count);
    }
    return (*count)++;
}

static const uint64_t *hash_lines(Arena *arena, Str text)
{
    VEC(uint64_t) hashes = {};
    Arena *scratch = arena_create_child(arena);
    Map seen = {.arena = scratch, .is_case_sensitive = true};
    for (bool has_more = true; has_more;) {
        Str line;
        has_more = str_split_first(&text, '\n', &line);
        uint64_t hash = hash_text(FNV_OFFSET_BASIS, line);
        VEC_PUSH(arena, &hashes, hash_number(hash, count_repeat(&seen, hash)));
    }
    arena_free(scratch);
    return hashes.items;
}

static uint64_t get_line_hash(Fingerprinter *fingerprinter, const Source *source, uint32_t line)
{
    Map *cache = &fingerprinter->line_hashes;
    uintptr_t address = (uintptr_t)source;
    Str key = {(const char *)&address, sizeof address};
    const uint64_t *hashes = map_get(cache, key);
    if (!hashes) {
        size_t first = locator_get_position(&fingerprinter->locator, source, 0).offset;
        hashes = hash_lines(cache->arena, str_skip(source->text, first));
        map_put(cache, arena_copy(cache->arena, key), (void *)hashes);
    }
    return hashes[line - 1];
}

static uint64_t hash_finding(Fingerprinter *fingerprinter, const Finding *finding)
{
    uint64_t hash = hash_text(FNV_OFFSET_BASIS, str_from_c(finding->rule));
    const Source *source = finding->span.source;
    if (!source)
        return hash_text(hash, finding->subject);
    LineColumn position =
        locator_get_position(&fingerprinter->locator, source, finding->span.start);
    Str before = str_slice(source->text, position.line_start, position.offset);
    hash = hash_text(hash, source->name);
    hash = hash_number(hash, get_line_hash(fingerprinter, source, position.line));
    return before.len > MAX_HASHED_PREFIX_BYTES ? hash_number(hash, before.len)
                                                : hash_text(hash, before);
}

static uint64_t hash_line_number(Fingerprinter *fingerprinter, const Finding *finding)
{
    uint64_t hash = hash_text(FNV_OFFSET_BASIS, str_from_c(finding->rule));
    if (!finding->span.source)
        return hash;
    return hash_number(hash_text(hash, mask_source_name(finding->span.source->name)),
                       locator_get_line(&fingerprinter->locator, finding->span));
}

static Fingerprint format_fingerprint(uint64_t hash)
{
    Fingerprint fingerprint;
    snprintf(fingerprint.hex, sizeof fingerprint.hex, "%016" PRIx64, hash);
    return fingerprint;
}

Fingerprinter fingerprinter_create(Arena *arena)
{
    Map empty = {.arena = arena, .is_case_sensitive = true};
    return (Fingerprinter){locator_create(arena), empty, empty};
}

Fingerprint fingerprint_compute(Fingerprinter *fingerprinter, const Finding *finding)
{
    return format_fingerprint(hash_finding(fingerprinter, finding));
}

Fingerprint fingerprint_compute_for_line(Fingerprinter *fingerprinter, const Finding *finding)
{
    return format_fingerprint(hash_line_number(fingerprinter, finding));
}

Fingerprint fingerprint_hash_subject(const Finding *finding)
{
    return format_fingerprint(hash_text(FNV_OFFSET_BASIS, finding->subject));
}

Fingerprint fingerprint_compute_unique(Fingerprinter *fingerprinter, const Finding *finding)
{
    uint64_t hash = source_is_private(finding->span.source)
                        ? hash_line_number(fingerprinter, finding)
                        : hash_finding(fingerprinter, finding);
    uint64_t repeats = count_repeat(&fingerprinter->issued, hash);
    return format_fingerprint(repeats ? hash_number(hash, repeats) : hash);
}
