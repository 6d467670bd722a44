/* Symbols of this program, libc, the vdso and the kernel. The dynamic loader is the oracle. */
#include "symbols/demangle.h"
#include "symbols/elf_file.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel_notes.h"
#include "symbols/symbol_table.h"

#include <dlfcn.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <link.h>
#include <setjmp.h>
#include <sys/auxv.h>

#include <cmocka.h>

#define SELF "/proc/self/exe"

__asm__(".pushsection .text\n"
        ".globl __outer; .weak outer\n"
        "__outer: outer: label_at_start: nop\n"
        "label_inside: nop\n"
        "inner: nop; .size inner, 1\n"
        "nop; .size outer, 4; .size __outer, 4\n"
        "nop\n"
        "unsized: nop; nop\n"
        "calls_getpid: call getpid@PLT; .size calls_getpid, 5\n"
        ".popsection");

extern const uint8_t __outer[], calls_getpid[];

static struct warnings *warnings;
static struct module_set *set;
static char *home;

static int set_up(G_GNUC_UNUSED void **state)
{
    warnings = warnings_new();
    set = module_set_new(warnings);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    module_set_free(set);
    warnings_free(warnings);
    return 0;
}

static const char *name_at(struct module *module, uint64_t address)
{
    struct symbol symbol;

    return module_symbol(module, address, &symbol) ? symbol.name : "(none)";
}

static uint64_t own_address(const void *pointer)
{
    return (uintptr_t)pointer - _r_debug.r_map->l_addr;
}

static struct module *binary(struct module_identity identity)
{
    return module_set_binary(set, &identity);
}

static struct build_id build_id_of(struct elf_file *file)
{
    struct build_id id = file->build_id;

    elf_file_close(file);
    return id;
}

static void assert_last_warning(const char *part)
{
    assert_true(warnings->messages->len > 0);
    assert_non_null(strstr(warnings->messages->pdata[warnings->messages->len - 1], part));
}

static void assert_refused(struct module_identity identity, const char *reason)
{
    struct module *module = binary(identity);

    assert_string_equal(name_at(module, own_address(__outer)), "(none)");
    assert_int_equal(module_address(module, 123), 123);
    assert_null(module_cfi(module));
    assert_last_warning(reason);
}

static void handles_aliases_labels_and_gaps(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {"outer",  "outer",   "inner",   "outer",
                                        "(none)", "unsized", "unsized", "calls_getpid"};
    struct module *module = binary((struct module_identity){.path = SELF});

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(name_at(module, own_address(__outer) + i), names[i]);
    assert_string_equal(name_at(module, own_address(&home)), "(none)");
    assert_ptr_equal(module, binary((struct module_identity){.path = SELF}));
}

static void gives_code_and_plt_entries(G_GNUC_UNUSED void **state)
{
    struct module *module = binary((struct module_identity){.path = SELF});
    struct symbol symbol;

    assert_true(module_symbol(module, own_address(calls_getpid), &symbol));
    struct bytes code = module_code(module, &symbol);
    assert_int_equal(code.size, 5);
    assert_memory_equal(code.data, calls_getpid, code.size);

    struct reader call = reader_at(code, 1);
    uint64_t stub = symbol.address + code.size + (int32_t)reader_u32(&call);
    assert_string_equal(name_at(module, stub), "getpid@plt");
}

static void prefers_public_names_in_libc(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {"malloc", "free", "read", "pthread_mutex_lock"};
    void *libc = dlopen("libc.so.6", RTLD_LAZY);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Dl_info found;

        assert_true(dladdr(dlsym(libc, names[i]), &found));
        struct module *module = binary((struct module_identity){.path = found.dli_fname});
        uint64_t address = (uintptr_t)found.dli_saddr - (uintptr_t)found.dli_fbase;
        g_autofree char *name = demangle(name_at(module, address + 1));

        assert_string_equal(name, names[i]);
    }
    dlclose(libc);
}

static void refuses_what_was_not_recorded(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = g_build_filename(home, "text", NULL);
    g_autofree char *pipe = g_build_filename(home, "pipe", NULL);
    struct stat status;

    assert_true(g_file_set_contents(text, "text", -1, NULL));
    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_int_equal(stat(SELF, &status), 0);

    assert_refused((struct module_identity){SELF, .build_id = {{1}, 20}}, "build id");
    assert_refused((struct module_identity){SELF, .inode = status.st_ino + 1}, "inode");
    assert_refused((struct module_identity){.path = text}, "not an ELF file");
    assert_refused((struct module_identity){.path = pipe}, "not a regular file");
    assert_refused((struct module_identity){.path = "/no/such/file"}, "No such file");
    assert_refused((struct module_identity){"[vdso]", .build_id = {{1}, 20}}, "[vdso]");

    struct module *same = binary((struct module_identity){SELF, .inode = status.st_ino});
    assert_string_equal(name_at(same, own_address(__outer)), "outer");
}

static void finds_a_lost_binary_in_perfs_cache(G_GNUC_UNUSED void **state)
{
    struct build_id id = build_id_of(elf_file_open(SELF, NULL));
    g_autoptr(GString) path = g_string_new(home);

    if (!id.size)
        skip();

    g_string_append(path, "/.debug/.build-id/");
    for (size_t i = 0; i < id.size; i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", id.bytes[i]);
    assert_int_equal(g_mkdir_with_parents(path->str, 0700), 0);
    assert_int_equal(symlink(SELF, g_string_append(path, "/elf")->str), 0);

    struct module *module = binary((struct module_identity){"/gone (deleted)", .build_id = id});
    assert_string_equal(name_at(module, own_address(__outer)), "outer");
    assert_string_equal(module_name(module), "gone");
    assert_int_equal(warnings->messages->len, 0);
}

static void reads_the_vdso(G_GNUC_UNUSED void **state)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);

    if (!vdso)
        skip();

    struct build_id id = build_id_of(elf_file_open_vdso(NULL));
    struct module *module = binary((struct module_identity){"[vdso]", .build_id = id});
    uint64_t offset = (uintptr_t)dlsym(vdso, "__vdso_time") - getauxval(AT_SYSINFO_EHDR);

    assert_string_equal(name_at(module, module_address(module, offset)), "time");
    assert_non_null(module_cfi(module));
}

static void sorts_symbols_in_any_order(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GBytes) names = g_bytes_new_static("f", 2);
    uint64_t addresses[1000];

    for (int shift = 4; shift <= 32; shift += 7) {
        struct symbol_table *table = symbol_table_new(0);
        struct symbol symbol;

        for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
            addresses[i] = (uint64_t)g_rand_int(random) << shift;
            symbol_table_add(table, &(struct symbol_definition){addresses[i], .size = 8});
        }
        symbol_table_sort(table, names);

        for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
            assert_true(symbol_table_find(table, addresses[i] + 7, &symbol));
            assert_int_equal(symbol.address, addresses[i]);
            assert_false(symbol_table_find(table, addresses[i] + 8, &symbol));
        }
        symbol_table_free(table);
    }
}

static struct kallsyms *kallsyms_of(const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(home, "kallsyms", NULL);

    assert_true(g_file_set_contents(path, text, -1, NULL));
    return kallsyms_open(path, error);
}

static void reads_kernel_symbols_in_batches(G_GNUC_UNUSED void **state)
{
    const unsigned count = 5000;
    const uint64_t base = 0xffffffff81000000;
    g_autoptr(GString) text = g_string_new("0 A fixed_percpu_data\nffffffff81000000 T _text\n");
    struct symbol symbol;

    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, "%" G_GINT64_MODIFIER "x t f%u\n", base + i * 16, i);
    g_string_append(text, "ffffffff82000000 T _etext\nffffffff83000000 D data\n"
                          "ffffffffc0000040 t second\t[m]\nffffffffc0000000 t first\t[m]\n");

    struct kallsyms *kallsyms = kallsyms_of(text->str, NULL);
    assert_int_equal(kallsyms_address_of(kallsyms, "_text"), base);
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("f%u", i);

        assert_true(kallsyms_find(kallsyms, base + i * 16 + 15, &symbol));
        assert_string_equal(symbol.name, name);
    }

    assert_false(kallsyms_find(kallsyms, 0xffffffff82000001, &symbol));
    assert_false(kallsyms_find(kallsyms, 0xffffffffc0000001, &symbol));
    assert_true(kallsyms_find_loaded(kallsyms, 0xffffffffc000003f, &symbol));
    assert_string_equal(symbol.name, "first");
    assert_false(kallsyms_find_loaded(kallsyms, 0xffffffffc0100000, &symbol));
    kallsyms_close(kallsyms);
}

static void explains_hidden_kernel_addresses(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;

    assert_null(kallsyms_of("0000000000000000 T _text\n0000000000000000 t f\n", &error));
    assert_non_null(strstr(error->message, "kptr_restrict"));
}

static void recognises_the_running_kernel(G_GNUC_UNUSED void **state)
{
    const uint64_t slide = 0x200000;
    struct build_id id = kernel_build_id("/sys/kernel/notes");
    struct kallsyms *kallsyms = kallsyms_open("/proc/kallsyms", NULL);
    struct symbol symbol;

    if (!kallsyms || !id.size) {
        kallsyms_close(kallsyms);
        print_message("the kernel's symbols or build id are hidden from this user\n");
        skip();
    }

    uint64_t text = kallsyms_address_of(kallsyms, "_text");
    uint64_t address = text + 0x100000;
    assert_true(kallsyms_find(kallsyms, address, &symbol));

    struct module *same_boot = module_set_kernel(set, &(struct build_id){0}, "_text", text);
    struct module *rebooted = module_set_kernel(set, &id, "_text", text + slide);
    module_read_ahead(same_boot);
    assert_string_equal(name_at(same_boot, address), symbol.name);
    assert_string_equal(name_at(rebooted, address + slide), symbol.name);

    struct module *moved = module_set_kernel(set, &(struct build_id){0}, "_text", text + slide);
    assert_string_equal(name_at(moved, address + slide), "(none)");
    assert_last_warning("reboot");

    struct module *other = module_set_kernel(set, &(struct build_id){{1}, 20}, "_text", text);
    assert_string_equal(name_at(other, address), "(none)");
    assert_last_warning("another kernel than");
    kallsyms_close(kallsyms);
}

static void demangles(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"_ZN2v88internal4Heap8ScavengeEv", "v8::internal::Heap::Scavenge"},
        {"_ZN4node5StartEiPPc.part.0.cold", "node::Start"},
        {"_Z3maxIiET_S0_S0_", "max<int>"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_RNvC5hello4main", "hello::main"},
        {"_Znwm@plt", "operator new@plt"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"inflate_fast.constprop.0", "inflate_fast"},
        {"_ZN2v84Heap3RunITkNS_5PhaseEQ!EEEvv", "v8::Heap::Run<…>"},
        {"_Z", "_Z"},
        {"f", "f"},
        {"", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = demangle(cases[i][0]);

        assert_string_equal(name, cases[i][1]);
    }
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

#define MODULE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

/* Each template argument is the one before it, twice. */
static void a_name_that_expands_to_gigabytes_stays_mangled(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) mangled = g_string_new("_Z1fIJ1A1BIS0_S0_E");

    for (const char *id = "23456789ABCDEFGHIJKLMNOPQRSTUVWX"; *id; id++)
        g_string_append_printf(mangled, "S1_IS%c_S%c_E", *id, *id);
    g_string_append(mangled, "EEvv");

    g_autofree char *name = demangle(mangled->str);
    assert_string_equal(name, mangled->str);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODULE_TEST(handles_aliases_labels_and_gaps),
        MODULE_TEST(gives_code_and_plt_entries),
        MODULE_TEST(prefers_public_names_in_libc),
        MODULE_TEST(refuses_what_was_not_recorded),
        MODULE_TEST(finds_a_lost_binary_in_perfs_cache),
        MODULE_TEST(reads_the_vdso),
        MODULE_TEST(recognises_the_running_kernel),
        cmocka_unit_test(sorts_symbols_in_any_order),
        cmocka_unit_test(reads_kernel_symbols_in_batches),
        cmocka_unit_test(explains_hidden_kernel_addresses),
        cmocka_unit_test(demangles),
        cmocka_unit_test(a_name_that_expands_to_gigabytes_stays_mangled),
    };

    home = g_dir_make_tmp(NULL, NULL);
    g_setenv("HOME", home, true);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
