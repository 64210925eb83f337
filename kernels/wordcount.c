/* Counts words in a chained hash table: short string loops, library calls and malloc. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 509, WORDS = 4000 };

struct entry {
    struct entry *next;
    long count;
    char word[];
};

static struct entry *buckets[BUCKETS];

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

/* One to three syllables, of which the early ones in the list are the commoner. */
static void make_word(char *word)
{
    static const char syllables[][3] = {"ta", "ne", "ri", "so", "ma", "ku", "le", "pi",
                                        "do", "ga", "vu", "he", "zo", "bi", "fa", "wu"};
    for (int left = 1 + next_random() % 3; left > 0; left--) {
        unsigned bits = next_random();
        const char *syllable = syllables[(bits >> 20) * (bits >> 12 & 255) >> 8];
        *word++ = syllable[0];
        *word++ = syllable[1];
    }
    *word = '\0';
}

static unsigned hash(const char *word)
{
    unsigned h = 0;
    while (*word)
        h = 31 * h + (unsigned char)*word++;
    return h;
}

static struct entry *find_or_add(const char *word)
{
    struct entry **bucket = &buckets[hash(word) % BUCKETS], *entry;
    for (entry = *bucket; entry; entry = entry->next)
        if (strcmp(entry->word, word) == 0)
            return entry;
    entry = malloc(sizeof *entry + strlen(word) + 1);
    if (!entry)
        exit(2);
    strcpy(entry->word, word);
    entry->count = 0;
    entry->next = *bucket;
    return *bucket = entry;
}

int main(int argc, char **argv)
{
    long words = WORDS * (argc > 1 ? atol(argv[1]) : 1), counted = 0, distinct = 0, ta_seen = 0;
    for (long i = 0; i < words; i++) {
        char word[8];
        make_word(word);
        find_or_add(word)->count++;
        ta_seen += word[0] == 't' && word[2] == '\0';
    }
    struct entry *ta = find_or_add("ta");
    for (int i = 0; i < BUCKETS; i++)
        for (struct entry *entry = buckets[i]; entry; entry = entry->next) {
            distinct++;
            counted += entry->count;
        }
    printf("%ld words, %ld distinct, \"ta\" %ld times\n", counted, distinct, ta->count);
    return counted != words || ta->count != ta_seen || ta_seen < words / 20;
}
