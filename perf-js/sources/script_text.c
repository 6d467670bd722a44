#include "sources/script_text.h"

#include "sources/script_units.h"
#include "sources/url.h"

#define BYTE_ORDER_MARK_UNIT 0xfeffU
#define FIRST_NON_ASCII 0x80U
#define LINE_SEPARATOR 0x2028U
#define PARAGRAPH_SEPARATOR 0x2029U

static bool ends_line(struct script_source source, size_t index)
{
    uint16_t unit = script_source_unit(source, index);

    if (unit == '\r')
        return index + 1 == source.length || script_source_unit(source, index + 1) != '\n';
    return unit == '\n' || unit == LINE_SEPARATOR || unit == PARAGRAPH_SEPARATOR;
}

static bool has_line_ends(struct script_source source, struct bytes line_ends)
{
    struct reader ends = reader_of(line_ends);

    for (size_t i = 0; i < source.length; i++) {
        if (ends_line(source, i) && reader_u32(&ends) != i)
            return false;
    }

    return ends.left == sizeof(uint32_t) && reader_u32(&ends) == source.length;
}

static bool is_text_of(const struct script *script, struct script_source source)
{
    if (script->length && (source.length != script->length ||
                           script_source_fingerprint(source) != script->fingerprint))
        return false;

    return !script->line_ends.size || has_line_ends(source, script->line_ends);
}

static bool is_ascii(struct bytes text)
{
    uint8_t bits = 0;

    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return bits < FIRST_NON_ASCII;
}

/* Some loaders hand the engine a file's BOM, and others drop it. */
static GBytes *verify(const struct script *script, GBytes *content)
{
    struct bytes text = bytes_of_gbytes(content);

    /* Most scripts need no conversion, which takes long for a large one. */
    if (is_ascii(text)) {
        struct script_source plain = {text.data, text.size, sizeof *text.data};

        return is_text_of(script, plain) ? g_bytes_ref(content) : NULL;
    }

    struct script_source source = script_units_decode(text);
    g_autofree uint16_t *units = (uint16_t *)source.units;

    if (is_text_of(script, source))
        return script_units_encode(source);
    if (!source.length || units[0] != BYTE_ORDER_MARK_UNIT)
        return NULL;

    source.units = units + 1;
    source.length--;
    return is_text_of(script, source) ? script_units_encode(source) : NULL;
}

GBytes *script_text(const struct script *script, struct kept_files *kept, struct warnings *warnings)
{
    GBytes *text = kept_files_read(kept, script, OWN_TEXT_URL);
    bool can_verify = script->length || script->line_ends.size;

    if (text || !can_verify)
        return text;

    const char *url = *script->name ? script->name : script_url(script);
    g_autoptr(GBytes) content = url_read_file(url);

    if (!content)
        return NULL;

    text = verify(script, content);
    if (!text)
        warnings_add(warnings,
                     "%s is not the text that ran: it has changed, or was transformed in memory. "
                     "Its source and source map are not used. perf-js record keeps what runs",
                     url);
    return text;
}
