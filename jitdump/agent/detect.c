#include "agent/detect.h"

/* The linker defines these around the section. */
extern engine_detector *const first_detector[] __asm__("__start_engine_detectors")
    __attribute__((visibility("hidden")));
extern engine_detector *const detectors_end[] __asm__("__stop_engine_detectors")
    __attribute__((visibility("hidden")));

bool detect_engine(void)
{
    for (engine_detector *const *detector = first_detector; detector != detectors_end; detector++) {
        if ((*detector)())
            return true;
    }
    return false;
}
