#include "v8/deopts.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "agent/binary.h"
#include "agent/log.h"
#include "agent/probe.h"
#include "agent/records.h"
#include "agent/symtab.h"
#include "v8/api.h"
#include "v8/heap.h"
#include "v8/internals.h"

#define VTABLE "_ZTVN2v88internal9JitLoggerE"
#define REASON_TO_STRING "_ZN2v88internal24DeoptimizeReasonToStringENS0_16DeoptimizeReasonE"
#define METHOD(handle)                                                                             \
    "_ZN2v88internal15CodeEventLogger14CodeDeoptEventENS0_" handle                                 \
    "INS0_4CodeEEENS0_14DeoptimizeKindEmi"
#define DEOPTIMIZER(function) "_ZN2v88internal11Deoptimizer" function

/* Bounds for the symbols, so that the search reads few names. */
#define MIN_VTABLE_WORDS 24
#define MAX_VTABLE_WORDS 26
#define MAX_TINY_FUNCTION_SIZE 48
#define MIN_GET_INFO_SIZE 200
#define MAX_GET_INFO_SIZE 800
#define MAX_DISTANCE_FROM_METHOD (1U << 20)

/* All other kinds are lazy. Their numbers vary. */
#define KIND_EAGER 0

/* The two forms of Deoptimizer::DeoptInfo. The larger is returned in memory. */
struct large_info {
    uint64_t position;
    uint8_t reason;
    uint32_t node;
    int32_t id;
};

struct small_info {
    uint64_t position;
    int32_t id;
    uint8_t reason;
};

typedef struct large_info get_large_info(tagged code, uintptr_t pc);
typedef struct small_info get_small_info(tagged code, uintptr_t pc);
typedef const char *reason_to_string(unsigned reason);

/* A mangled name omits the return type, so add a version only after testing it. */
static const struct abi {
    const char *version;
    size_t method_word; /* from the vtable's symbol */
    const char *method;
    const char *get_info;
    bool has_small_info;
} abis[] = {
    {"10.2.", 18, METHOD("6Handle"), DEOPTIMIZER("12GetDeoptInfoENS0_4CodeEm"), false},
    {"11.3.", 19, METHOD("6Handle"), DEOPTIMIZER("12GetDeoptInfoENS0_4CodeEm"), false},
    {"12.4.", 19, METHOD("6Handle"), DEOPTIMIZER("12GetDeoptInfoENS0_6TaggedINS0_4CodeEEEm"),
     false},
    {"13.6.", 19, METHOD("12DirectHandle"), DEOPTIMIZER("12GetDeoptInfoENS0_6TaggedINS0_4CodeEEEm"),
     false},
    {"14.6.", 19, METHOD("12DirectHandle"),
     DEOPTIMIZER("16ComputeDeoptInfoENS0_6TaggedINS0_4CodeEEEm"), true},
};

/* All are set before the hook is installed. */
static const struct abi *abi;
static struct span get_info;
static struct span get_reason_text;

static struct small_info read_info(tagged code, uintptr_t pc)
{
    if (abi->has_small_info)
        return ((get_small_info *)get_info.data)(code, pc);

    struct large_info info = ((get_large_info *)get_info.data)(code, pc);
    return (struct small_info){.position = info.position, .reason = info.reason};
}

/* Stands in for CodeEventLogger::CodeDeoptEvent, which is empty. */
static void on_deopt(void *listener, const tagged *code, uint8_t kind, uintptr_t pc, int frame_size)
{
    (void)listener;
    (void)frame_size;

    if (!log_lock())
        return;

    struct small_info info = read_info(*code, pc);
    const char *reason = ((reason_to_string *)get_reason_text.data)(info.reason);

    record_deopt(pc, kind == KIND_EAGER ? SIDE_DEOPT_EAGER : SIDE_DEOPT_LAZY, info.position,
                 internals_string(reason));
    log_unlock();
}

/* Returns the vtable's slot for the method, or NULL. */
static const void **find_slot(void)
{
    struct span vtable = {binary_find_export(VTABLE), 0};
    const struct symtab_query query = {
        .names = {VTABLE},
        .element_size = sizeof(void *),
        .min_count = MIN_VTABLE_WORDS,
        .max_count = MAX_VTABLE_WORDS,
        .result = &vtable,
    };

    if (!vtable.data)
        symtab_find(v8_get_version(), &query, 1);
    if (!vtable.data)
        return NULL;

    const void **slot = (const void **)vtable.data + abi->method_word;
    return probe_readable((uintptr_t)slot, sizeof *slot) ? slot : NULL;
}

/* Finds the functions that the hook calls, and confirms that `in_slot` is the method. */
static bool find_functions(const void *in_slot)
{
    struct span method = {0};
    const struct symtab_query wanted[] = {
        {{abi->method}, 1, 1, MAX_TINY_FUNCTION_SIZE, &method, in_slot, 0},
        {{abi->get_info},
         1,
         MIN_GET_INFO_SIZE,
         MAX_GET_INFO_SIZE,
         &get_info,
         in_slot,
         MAX_DISTANCE_FROM_METHOD},
        {{REASON_TO_STRING},
         1,
         1,
         MAX_TINY_FUNCTION_SIZE,
         &get_reason_text,
         in_slot,
         MAX_DISTANCE_FROM_METHOD},
    };
    struct symtab_query hidden[sizeof wanted / sizeof *wanted];
    size_t hidden_count = 0;

    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        wanted[i].result->data = binary_find_export(wanted[i].names[0]);
        if (!wanted[i].result->data)
            hidden[hidden_count++] = wanted[i];
    }

    if (hidden_count)
        symtab_find(v8_get_version(), hidden, hidden_count);
    return method.data && method.data == in_slot && get_info.data && get_reason_text.data;
}

static bool write_slot(const void **slot, const void *function)
{
    void *page = (void *)((uintptr_t)slot / SMALLEST_PAGE * SMALLEST_PAGE);
    bool is_protected = !probe_writable(slot);

    /* Some linkers put constants among the code, which other threads may be running. */
    int protection = PROT_READ | (binary_has_code_at(slot) ? PROT_EXEC : 0);

    if (is_protected && mprotect(page, SMALLEST_PAGE, protection | PROT_WRITE) != 0)
        return false;

    __atomic_store_n(slot, function, __ATOMIC_RELEASE);

    if (is_protected)
        mprotect(page, SMALLEST_PAGE, protection);
    return true;
}

void deopts_init(bool layout_is_known)
{
    const char *version = v8_get_version();

    for (size_t i = 0; layout_is_known && i < sizeof abis / sizeof *abis; i++) {
        if (strncmp(version, abis[i].version, strlen(abis[i].version)) == 0)
            abi = &abis[i];
    }

    if (!abi)
        record_deopts_off();
}

static void install_hook(void)
{
    int error = errno;
    const void **slot = find_slot();
    bool is_installed = slot && find_functions(*slot) && write_slot(slot, (const void *)on_deopt);

    if (!is_installed && log_lock()) {
        record_deopts_off();
        log_unlock();
    }
    errno = error;
}

void deopts_expect(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (abi)
        pthread_once(&once, install_hook);
}
