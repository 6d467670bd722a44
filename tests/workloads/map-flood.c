/* Makes more executable mappings than the recorder's rings have room to tell of. */
#include <sys/mman.h>

#define MAPPINGS 20000
#define PAGE 4096

int main(void)
{
    for (int i = 0; i < MAPPINGS; i++)
        munmap(mmap(0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE);
    return 0;
}
