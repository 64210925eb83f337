/* Works in the folder argv[2]. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "seeded.h"

static char path[4096], other[4096], block[10000];

static unsigned hash(size_t size)
{
    unsigned h = 0;
    for (size_t i = 0; i < size; i++)
        h = 31 * h + block[i];
    return h;
}

/* A seek, as C wants between reading and writing, then a few accesses in one direction. */
static void random_access(FILE *file)
{
    int writing = below(2);
    if (below(2))
        fseek(file, 0, SEEK_CUR);
    else
        fseek(file, below(12000), SEEK_SET);
    for (int i = below(4); i >= 0; i--) {
        size_t size = below(below(6) ? 40 : sizeof block);
        unsigned kind = below(3);
        if (writing) {
            memset(block, 'a' + below(26), size);
            block[size / 2] = '\n';
            if (kind == 0)
                fwrite(block, 1, size, file);
            else
                kind == 1 ? fputc('A' + size % 26, file) : fprintf(file, "%zu\n", size);
        } else if (kind == 0) {
            size = fread(block, 3, size / 3, file);
            printf("%zu %x ", size, hash(3 * size));
        } else if (kind == 1) {
            printf("%x ", fgets(block, 2 + size % 100, file) ? hash(strlen(block)) : 0);
        } else {
            printf("%d ", ungetc(fgetc(file), file));
        }
        printf("@%ld %d\n", ftell(file), feof(file));
    }
}

int main(int argc, char **argv)
{
    sprintf(path, "%s/one", argv[2]);
    sprintf(other, "%s/two", argv[2]);
    FILE *file = fopen(path, "r");
    printf("%d %s\n", file == NULL, strerror(errno));

    file = fopen(path, "w+");
    for (int i = 0; i < CASES(100); i++)
        random_access(file);
    printf("%d\n", fclose(file));
    file = fopen(path, "wx");
    printf("%d %s\n", file == NULL, strerror(errno));

    file = fopen(path, "w");
    fputs("first\n", file);
    int c = fgetc(file);
    printf("%d %d\n", c, ferror(file));
    file = freopen(path, "a", file);
    fprintf(file, "%300s\n12 34\nno newline", "second");
    printf("%ld\n", ftell(file));
    fclose(file);

    file = fopen(path, "a+");
    fputs("!", file);
    printf("%ld ", ftell(file));
    fseek(file, 2, SEEK_SET);
    printf("%ld ", ftell(file));
    printf("%c\n", fgetc(file));
    fclose(file);

    struct stat status;
    stat(path, &status);
    printf("%ld %d\n", (long)status.st_size, S_ISREG(status.st_mode));
    printf("%d\n", rename(path, other));
    file = fdopen(open(other, O_RDONLY), "r");
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) >= 0;)
        printf("%zd %s", length, line);
    rewind(file);
    fpos_t position;
    int a, b;
    fscanf(file, "%*s %*s");
    fgetpos(file, &position);
    fscanf(file, "%d", &a);
    fsetpos(file, &position);
    fscanf(file, "%x", &b);
    ungetc('x', file);
    printf("%d %d %c\n", a, b, getc(file));
    c = fputs("refused", file);
    printf("%d %d\n", c, ferror(file));
    fclose(file);
    c = remove(other);
    printf("%d %d\n", c, remove(other));

    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    puts("flushed by exit");
    return 0;
}
