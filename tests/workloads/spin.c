/* A program without an engine. Compile with -DSPIN=NAME to name its busy function. */

#define STEPS 100000000U

static unsigned SPIN(void)
{
    unsigned hash = 1;

    for (unsigned i = 0; i < STEPS; i++)
        hash = hash * 31 + i;

    return hash;
}

int main(void)
{
    return SPIN() == 0;
}
