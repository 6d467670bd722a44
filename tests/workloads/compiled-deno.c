/* Like what `deno compile` makes: it has Deno's exports, and starts V8 without asking for flags. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

void napi_module_register(void)
{
}

void uv_async_init(void)
{
}

int main(void)
{
    prctl(PR_SET_NAME, "V8 DefaultWorke");
    puts(getenv("DENO_V8_FLAGS") ? "set" : "not set");
    return 0;
}
