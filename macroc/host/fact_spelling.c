#include "host/fact_spelling.h"

#include "release/catalog.h"

constexpr int MAX_NAME_LENGTH = 32;
constexpr int MIN_LENGTH_FOR_TYPO = 8;
constexpr int MIN_ABBREVIATION_LENGTH = 3;

typedef struct {
    char text[MAX_NAME_LENGTH];
} NameBuffer;

/* Normalized names that no general rule finds. ID_NONE marks a legitimate site fact. */
static const struct {
    char name[24];
    FactId id;
} special_names[] = {
    {"DETECTEDRAM", ID_DETECTED_MEMORY},
    {"DETECTEDMEMMB", ID_DETECTED_MEMORY},
    {"DETECTEDMEMORYMB", ID_DETECTED_MEMORY},
    {"DETECTEDMEMORYMIB", ID_DETECTED_MEMORY},
    {"DETECTMEMORY", ID_DETECTED_MEMORY},
    {"DETECTCPUS", ID_DETECTED_CPUS},
    {"DETECTEDCPUCOUNT", ID_DETECTED_CPUS},
    {"DETECTEDNUMCPUS", ID_DETECTED_CPUS},
    {"DETECTEDPHYSICALCORES", ID_DETECTED_PHYSICAL_CPUS},
    {"DETECTEDPHYSCPUS", ID_DETECTED_PHYSICAL_CPUS},
    {"OPSYSVERSION", ID_OPSYSVER},
    {"OPSYSMAJORVERSION", ID_OPSYSMAJORVER},
    {"OPSYSANDVERSION", ID_OPSYSANDVER},
    {"HTCONDORVERSION", ID_CONDOR_VERSION},
    {"HOSTNAMES", ID_NONE},
    {"FULLHOSTNAMES", ID_NONE},
    {"CONDORVERSIONS", ID_NONE},
};

/* Returns `name`, which must fit in `buffer`, in upper case and without underscores. */
static Str normalize_name(Str name, NameBuffer *buffer)
{
    size_t length = 0;
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] != '_')
            buffer->text[length++] = uppercase_char(name.ptr[i]);
    return (Str){buffer->text, length};
}

/* The other predefined macros describe the process, and have common names such as USERNAME. */
static bool is_host_fact(FactId id)
{
    return predefined_facts[id].detection_source != DETECT_NEVER || id == ID_CONDOR_VERSION ||
           id == ID_DETECTED_CPUS_LIMIT || predefined_facts[id].name[0] == 'I';
}

/* `name` and `normalized` are as from normalize_name(); the second is the name of `id`. */
static bool is_abbreviation(Str name, Str normalized, FactId id)
{
    Str fact_name = predefined_get_name(id);
    size_t underscore = str_find_last_char(fact_name, '_');
    if (underscore == STR_NONE || !str_has_prefix(normalized, name))
        return false;
    size_t last_word_length = fact_name.len - underscore - 1;
    return normalized.len - name.len + MIN_ABBREVIATION_LENGTH <= last_word_length;
}

/* Returns whether `name` has a letter other than C before PU, as in DETECTED_GPUS. */
static bool is_accelerator_name(Str name)
{
    size_t at = str_find(name, STR("PU"));
    return at != STR_NONE && at && str_has_char(STR("ADGHINQTVX"), name.ptr[at - 1]) &&
           !str_has_suffix(str_slice(name, 0, at), STR("DETECTED"));
}

/* A different start (VIP_ADDRESS) or a final digit (HOSTNAME2) is taken as deliberate. */
static bool is_typing_error(Str name, Str normalized)
{
    return normalized.len >= MIN_LENGTH_FOR_TYPO && name.len + 1 >= normalized.len &&
           name.len <= normalized.len + 1 && !is_digit(name.ptr[name.len - 1]) &&
           (str_has_prefix(name, str_slice(normalized, 0, 2)) ||
            str_has_prefix(normalized, STR("DETECTED"))) &&
           str_compute_edit_distance(name, normalized, 1) <= 1 && !is_accelerator_name(name);
}

static FactId find_nearest_fact(Str name)
{
    for (size_t i = 0; i < COUNT(special_names); i++)
        if (name.ptr[0] == special_names[i].name[0] &&
            str_equal(name, str_from_c(special_names[i].name)))
            return special_names[i].id;
    FactId nearest = ID_NONE;
    for (FactId id = 0; id < ID_NONE; id++) {
        /* Only for speed: only DETECTED_* may differ in the first letter. */
        char initial = predefined_facts[id].name[0];
        if ((initial != name.ptr[0] && initial != 'D') || !is_host_fact(id))
            continue;
        NameBuffer buffer;
        Str normalized = normalize_name(predefined_get_name(id), &buffer);
        if (str_equal(name, normalized))
            return id;
        if (nearest == ID_NONE &&
            (is_abbreviation(name, normalized, id) || is_typing_error(name, normalized)))
            nearest = id;
    }
    return nearest;
}

FactId find_misspelled_fact(Str name)
{
    if (name.len > MAX_NAME_LENGTH || predefined_find_id(name) != ID_NONE)
        return ID_NONE;
    NameBuffer buffer;
    Str normalized = normalize_name(name, &buffer);
    FactId id = normalized.len ? find_nearest_fact(normalized) : ID_NONE;
    const Knob *knob = id == ID_NONE ? nullptr : catalog_find_knob(name, str_hash_nocase(name));
    return knob && !knob_is_family(knob) && !(knob_get_notes(knob) & NOTE_UNREAD) ? ID_NONE : id;
}
