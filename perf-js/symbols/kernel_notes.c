#include "symbols/kernel_notes.h"

#include "base/reader.h"

#include <elf.h>
#include <glib.h>

#define NOTE_ALIGNMENT 4

static struct bytes read_note_field(struct reader *reader, uint32_t size)
{
    struct bytes field = reader_bytes(reader, size);

    reader_skip(reader, -size % NOTE_ALIGNMENT);
    return field;
}

struct build_id kernel_build_id(const char *notes_path)
{
    struct build_id id = {0};
    g_autofree char *notes = NULL;
    size_t size = 0;

    if (!g_file_get_contents(notes_path, &notes, &size, NULL))
        return id;

    struct reader reader = reader_of((struct bytes){(const uint8_t *)notes, size});
    Elf64_Nhdr header;

    while (!id.size && reader_copy(&reader, &header, sizeof header)) {
        struct bytes owner = read_note_field(&reader, header.n_namesz);
        struct bytes value = read_note_field(&reader, header.n_descsz);

        if (header.n_type == NT_GNU_BUILD_ID && value.size && owner.size == sizeof ELF_NOTE_GNU &&
            memcmp(owner.data, ELF_NOTE_GNU, owner.size) == 0) {
            id.size = MIN(value.size, BUILD_ID_MAX_SIZE);
            memcpy(id.bytes, value.data, id.size);
        }
    }
    return id;
}
