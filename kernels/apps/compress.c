/* A compressor and decompressor for the gzip and zlib formats (RFC 1950, 1951 and 1952).
 *
 * Repeated text is found through hash chains and replaced by lengths and distances (LZ77). The
 * symbols are cut into blocks where their statistics change, and each block is written in whichever
 * of the three block types is shortest. Code lengths come from the package-merge algorithm.
 *
 *   compress [-1 .. -9] [-z] [-c | -d] < input
 *
 * -z chooses zlib's wrapper, -c writes the compressed stream, and -d decompresses. With neither,
 * the input is compressed, decompressed and compared, and a summary is printed. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW = 32768,
    MIN_MATCH = 3,
    MAX_MATCH = 258,
    END_OF_BLOCK = 256,
    FIRST_LENGTH = 257,
    LENGTH_CODES = 29,
    LITERAL_CODES = FIRST_LENGTH + LENGTH_CODES,
    DISTANCE_CODES = 30,
    HEADER_CODES = 19,
    MAX_SYMBOLS = 288,
    MAX_BITS = 15,
    MAX_STORED = 65535,
};

enum block_type { STORED, FIXED, DYNAMIC };

static const char USAGE[] =
    "usage: compress [-1 .. -9] [-z] [-c | -d] < input\n"
    "-c compresses and -d decompresses; by default it does both, and compares.\n"
    "`isalab input compress` prints an example.\n";

static void fail(const char *message)
{
    fprintf(stderr, "compress: %s\n", message);
    fputs(USAGE, stderr);
    exit(1);
}

/* ---- Buffers and checksums ---- */

struct buffer {
    uint8_t *bytes;
    size_t size, capacity;
};

static void reserve(struct buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->size >= more)
        return;
    buffer->capacity = 2 * buffer->capacity + more;
    buffer->bytes = realloc(buffer->bytes, buffer->capacity);
    if (!buffer->bytes)
        fail("out of memory");
}

static void put_byte(struct buffer *buffer, unsigned byte)
{
    reserve(buffer, 1);
    buffer->bytes[buffer->size++] = (uint8_t)byte;
}

static void put_bytes(struct buffer *buffer, const uint8_t *bytes, size_t count)
{
    reserve(buffer, count + 1);
    memcpy(buffer->bytes + buffer->size, bytes, count);
    buffer->size += count;
}

static struct buffer read_all(FILE *file)
{
    struct buffer all = {0};
    size_t got;
    do {
        reserve(&all, 4096);
        got = fread(all.bytes + all.size, 1, all.capacity - all.size, file);
        all.size += got;
    } while (got);
    return all;
}

static uint32_t crc32(const struct buffer *data)
{
    static uint32_t table[256];
    if (!table[1])
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t rest = byte;
            for (int bit = 0; bit < 8; bit++)
                rest = rest & 1 ? rest >> 1 ^ 0xedb88320 : rest >> 1;
            table[byte] = rest;
        }
    uint32_t crc = 0xffffffff;
    for (size_t i = 0; i < data->size; i++)
        crc = table[(crc ^ data->bytes[i]) & 255] ^ crc >> 8;
    return ~crc;
}

static uint32_t adler32(const struct buffer *data)
{
    uint32_t sum = 1, sum_of_sums = 0;
    for (size_t i = 0; i < data->size;) {
        /* So few bytes cannot overflow the sums, which saves most of the divisions. */
        size_t stop = data->size - i < 4096 ? data->size : i + 4096;
        for (; i < stop; i++) {
            sum += data->bytes[i];
            sum_of_sums += sum;
        }
        sum %= 65521;
        sum_of_sums %= 65521;
    }
    return sum_of_sums << 16 | sum;
}

/* ---- The format's alphabets ---- */

/* A symbol stands for a range of values, and extra bits choose one of them. */
struct range {
    uint16_t base;
    uint8_t extra_bits;
};

static struct range length_ranges[LENGTH_CODES], distance_ranges[DISTANCE_CODES];
static uint8_t symbol_of_length[MAX_MATCH + 1];
static uint8_t fixed_literal_bits[MAX_SYMBOLS], fixed_distance_bits[DISTANCE_CODES];

static const uint8_t header_order[HEADER_CODES] = {
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
};

enum { REPEAT_LAST = 16, FEW_ZEROS, MANY_ZEROS };
static const struct range repeat_ranges[] = {{3, 2}, {3, 3}, {11, 7}};

static void lay_out_ranges(struct range *ranges, int count, int base, int per_width)
{
    for (int symbol = 0; symbol < count; symbol++) {
        int extra = symbol < per_width ? 0 : symbol / per_width - 1;
        ranges[symbol] = (struct range){(uint16_t)base, (uint8_t)extra};
        base += 1 << extra;
    }
}

static void prepare_alphabets(void)
{
    lay_out_ranges(length_ranges, LENGTH_CODES - 1, MIN_MATCH, 4);
    length_ranges[LENGTH_CODES - 1] = (struct range){MAX_MATCH, 0};
    lay_out_ranges(distance_ranges, DISTANCE_CODES, 1, 2);
    for (int length = MIN_MATCH, symbol = 0; length <= MAX_MATCH; length++) {
        if (length == length_ranges[symbol + 1].base)
            symbol++;
        symbol_of_length[length] = (uint8_t)symbol;
    }
    for (int symbol = 0; symbol < MAX_SYMBOLS; symbol++)
        fixed_literal_bits[symbol] = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
    memset(fixed_distance_bits, 5, sizeof fixed_distance_bits);
}

/* Two symbols share each power of two, and the bit below the top one tells them apart. */
static int symbol_of_distance(unsigned distance)
{
    unsigned rest = distance - 1;
    int shifts = 0;
    for (; rest >= 4; rest >>= 1)
        shifts++;
    return 2 * shifts + (int)rest;
}

/* ---- Huffman codes ---- */

struct leaf {
    uint32_t weight;
    uint16_t symbol;
};

static int sort_leaves(const uint32_t *counts, int symbols, struct leaf *leaves)
{
    int used = 0;
    for (int symbol = 0; symbol < symbols; symbol++) {
        if (!counts[symbol])
            continue;
        int at = used++;
        for (; at > 0 && leaves[at - 1].weight > counts[symbol]; at--)
            leaves[at] = leaves[at - 1];
        leaves[at] = (struct leaf){counts[symbol], (uint16_t)symbol};
    }
    return used;
}

/* The best code with no word longer than `limit`. Each level's list merges the leaves with pairs
 * from the level before; a symbol's length is the number of levels at which it is chosen. */
static void choose_lengths(const uint32_t *counts, int symbols, int limit, uint8_t *lengths)
{
    static bool is_leaf[MAX_BITS][2 * MAX_SYMBOLS];
    uint32_t weights[2][2 * MAX_SYMBOLS];
    struct leaf leaves[MAX_SYMBOLS];
    int used = sort_leaves(counts, symbols, leaves);

    memset(lengths, 0, (size_t)symbols);
    if (used < 2) { /* decoders want a complete code, so give it two words */
        lengths[0] = lengths[used && leaves[0].symbol ? leaves[0].symbol : 1] = 1;
        return;
    }
    int size = 0;
    for (int level = 0; level < limit; level++) {
        const uint32_t *below = weights[level & 1];
        uint32_t *merged = weights[!(level & 1)];
        int pairs = size / 2, pair = 0, leaf = 0;
        for (size = 0; leaf < used || pair < pairs; size++) {
            uint32_t package = pair < pairs ? below[2 * pair] + below[2 * pair + 1] : UINT32_MAX;
            is_leaf[level][size] = leaf < used && leaves[leaf].weight <= package;
            if (is_leaf[level][size]) {
                merged[size] = leaves[leaf++].weight;
            } else {
                merged[size] = package;
                pair++;
            }
        }
    }
    int chosen = 2 * used - 2;
    for (int level = limit - 1; level >= 0; level--) {
        int leaf = 0;
        for (int i = 0; i < chosen; i++)
            if (is_leaf[level][i])
                lengths[leaves[leaf++].symbol]++;
        chosen = 2 * (chosen - leaf);
    }
}

static unsigned reverse_bits(unsigned word, int width)
{
    unsigned reversed = 0;
    for (; width > 0; width--, word >>= 1)
        reversed = reversed << 1 | (word & 1);
    return reversed;
}

/* Canonical words, reversed because the stream starts with each word's top bit. */
static void assign_words(const uint8_t *lengths, int symbols, uint16_t *words)
{
    unsigned count[MAX_BITS + 1] = {0}, next[MAX_BITS + 1] = {0};
    for (int symbol = 0; symbol < symbols; symbol++)
        count[lengths[symbol]]++;
    for (int width = 2; width <= MAX_BITS; width++)
        next[width] = (next[width - 1] + count[width - 1]) << 1;
    for (int symbol = 0; symbol < symbols; symbol++)
        if (lengths[symbol])
            words[symbol] = (uint16_t)reverse_bits(next[lengths[symbol]]++, lengths[symbol]);
}

/* ---- Finding matches ---- */

enum { HASH_BITS = 13 };

struct effort {
    int chain;      /* how many earlier places to try */
    int enough;     /* a match this long ends the search */
    int lazy_below; /* after a shorter match, see whether the next byte starts a longer one */
};

static const struct effort efforts[9] = {
    {2, 12, 0},    {6, 20, 0},      {12, 32, 0},      {16, 32, 6},       {24, 48, 12},
    {48, 96, 24},  {160, 160, 48},  {640, 258, 120},  {3000, 258, 258},
};

/* A match, or a literal byte if the distance is 0. */
struct token {
    uint16_t value, distance;
};

struct matcher {
    const uint8_t *text;
    size_t size, indexed;
    struct effort effort;
    /* Positions are kept plus one, so that zero ends a chain. */
    uint32_t newest[1 << HASH_BITS], older[WINDOW];
};

static unsigned hash_three(const uint8_t *at)
{
    uint32_t three = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16;
    return three * 2654435761u >> (32 - HASH_BITS);
}

static void index_up_to(struct matcher *m, size_t position)
{
    for (; m->indexed < position; m->indexed++) {
        uint32_t *chain = &m->newest[hash_three(m->text + m->indexed)];
        m->older[m->indexed % WINDOW] = *chain;
        *chain = (uint32_t)m->indexed + 1;
    }
}

static struct token best_token(struct matcher *m, size_t position)
{
    const uint8_t *here = m->text + position;
    struct token best = {*here, 0};
    int room = m->size - position < MAX_MATCH ? (int)(m->size - position) : MAX_MATCH;
    int longest = MIN_MATCH - 1;
    if (room < MIN_MATCH)
        return best;
    index_up_to(m, position);
    uint32_t link = m->newest[hash_three(here)];
    for (int tries = m->effort.chain; link && tries; tries--) {
        size_t distance = position - (link - 1);
        if (distance > WINDOW)
            break;
        const uint8_t *there = here - distance;
        link = m->older[(link - 1) % WINDOW];
        if (there[longest] != here[longest])
            continue;
        int length = 0;
        while (length < room && there[length] == here[length])
            length++;
        /* Three literals cost less than a far match of three. */
        if (length <= longest || (length == MIN_MATCH && distance > 2048))
            continue;
        longest = length;
        best = (struct token){(uint16_t)length, (uint16_t)distance};
        if (length == room || length >= m->effort.enough)
            break;
    }
    return best;
}

static size_t token_span(struct token token)
{
    return token.distance ? token.value : 1;
}

static size_t tokenise(const struct buffer *input, int level, struct token *tokens)
{
    struct matcher *m = calloc(1, sizeof *m);
    size_t count = 0;
    if (!m)
        fail("out of memory");
    m->text = input->bytes;
    m->size = input->size;
    m->effort = efforts[level - 1];
    for (size_t position = 0; position < input->size;) {
        struct token token = best_token(m, position);
        while (token.distance && token.value < m->effort.lazy_below) {
            struct token later = best_token(m, position + 1);
            if (token_span(later) <= token.value)
                break;
            tokens[count++] = (struct token){input->bytes[position++], 0};
            token = later;
        }
        tokens[count++] = token;
        position += token_span(token);
    }
    free(m);
    return count;
}

/* ---- Cutting the tokens into blocks ---- */

enum { STRETCH = 512, BLOCK_OVERHEAD_BITS = 500 };

struct block {
    size_t first_token, tokens, first_byte, bytes;
    uint32_t literals[LITERAL_CODES], distances[DISTANCE_CODES];
};

static void count_tokens(struct block *block, const struct token *tokens)
{
    for (size_t i = 0; i < block->tokens; i++) {
        struct token token = tokens[block->first_token + i];
        block->bytes += token_span(token);
        if (token.distance) {
            block->literals[FIRST_LENGTH + symbol_of_length[token.value]]++;
            block->distances[symbol_of_distance(token.distance)]++;
        } else {
            block->literals[token.value]++;
        }
    }
}

/* n log2 n, in sixteenths, with the logarithm taken as straight between powers of two. */
static uint64_t n_log_n(uint32_t n)
{
    unsigned whole = 0;
    while (n >> whole > 1)
        whole++;
    return n * (16 * whole + (16 * (uint64_t)n >> whole) - 16);
}

static uint64_t entropy(const uint32_t *counts, int symbols)
{
    uint64_t parts = 0;
    uint32_t total = 0;
    for (int symbol = 0; symbol < symbols; symbol++)
        if (counts[symbol]) {
            total += counts[symbol];
            parts += n_log_n(counts[symbol]);
        }
    return total ? (n_log_n(total) - parts) / 16 : 0;
}

static uint64_t estimated_bits(const struct block *block)
{
    return BLOCK_OVERHEAD_BITS + entropy(block->literals, LITERAL_CODES)
           + entropy(block->distances, DISTANCE_CODES);
}

/* Joins the next stretch to the block, unless the two are better off with a code each. */
static bool absorb(struct block *block, const struct block *next)
{
    struct block both = *block;
    both.tokens += next->tokens;
    both.bytes += next->bytes;
    for (int symbol = 0; symbol < LITERAL_CODES; symbol++)
        both.literals[symbol] += next->literals[symbol];
    for (int symbol = 0; symbol < DISTANCE_CODES; symbol++)
        both.distances[symbol] += next->distances[symbol];
    if (block->tokens && estimated_bits(&both) > estimated_bits(block) + estimated_bits(next))
        return false;
    *block = both;
    return true;
}

/* ---- Writing blocks ---- */

struct writer {
    struct buffer out;
    uint64_t pending;
    int pending_bits;
};

struct code {
    uint8_t lengths[MAX_SYMBOLS];
    uint16_t words[MAX_SYMBOLS];
};

/* How a dynamic block describes its two codes: their lengths, run-length and Huffman coded. */
struct header {
    int literal_codes, distance_codes, header_codes, items;
    uint8_t symbols[LITERAL_CODES + DISTANCE_CODES], extras[LITERAL_CODES + DISTANCE_CODES];
    uint32_t counts[HEADER_CODES];
    struct code code;
};

static struct {
    long blocks[3], literals, matches, matched_bytes;
} totals;

static void put_bits(struct writer *w, uint32_t value, int width)
{
    w->pending |= (uint64_t)value << w->pending_bits;
    for (w->pending_bits += width; w->pending_bits >= 8; w->pending_bits -= 8) {
        put_byte(&w->out, w->pending & 255);
        w->pending >>= 8;
    }
}

static void put_symbol(struct writer *w, const struct code *code, int symbol)
{
    put_bits(w, code->words[symbol], code->lengths[symbol]);
}

static void pad_to_byte(struct writer *w)
{
    put_bits(w, 0, (8 - w->pending_bits) % 8);
}

static void add_header_item(struct header *header, int symbol, int extra)
{
    header->symbols[header->items] = (uint8_t)symbol;
    header->extras[header->items++] = (uint8_t)extra;
    header->counts[symbol]++;
}

static int without_trailing_zeros(const uint8_t *lengths, int count)
{
    while (!lengths[count - 1])
        count--;
    return count;
}

static void plan_header(struct header *header, const uint8_t *literals, const uint8_t *distances)
{
    uint8_t all[LITERAL_CODES + DISTANCE_CODES];
    memset(header, 0, sizeof *header);
    header->literal_codes = without_trailing_zeros(literals, LITERAL_CODES);
    header->distance_codes = without_trailing_zeros(distances, DISTANCE_CODES);
    memcpy(all, literals, (size_t)header->literal_codes);
    memcpy(all + header->literal_codes, distances, (size_t)header->distance_codes);

    int total = header->literal_codes + header->distance_codes;
    for (int at = 0, run; at < total; at += run) {
        int most = all[at] ? 6 : 138;
        for (run = 1; run < most && at + run < total && all[at + run] == all[at];)
            run++;
        if (run >= 3 && (!all[at] || (at && all[at - 1] == all[at]))) {
            int symbol = all[at] ? REPEAT_LAST : run < 11 ? FEW_ZEROS : MANY_ZEROS;
            add_header_item(header, symbol, run - repeat_ranges[symbol - REPEAT_LAST].base);
        } else {
            add_header_item(header, all[at], 0);
            run = 1;
        }
    }
    choose_lengths(header->counts, HEADER_CODES, 7, header->code.lengths);
    header->header_codes = HEADER_CODES;
    while (!header->code.lengths[header_order[header->header_codes - 1]])
        header->header_codes--;
}

static size_t header_bits(const struct header *header)
{
    size_t bits = 14 + 3 * (size_t)header->header_codes;
    for (int symbol = 0; symbol < HEADER_CODES; symbol++) {
        int extra = symbol < REPEAT_LAST ? 0 : repeat_ranges[symbol - REPEAT_LAST].extra_bits;
        bits += header->counts[symbol] * (size_t)(header->code.lengths[symbol] + extra);
    }
    return bits;
}

static void write_header(struct writer *w, struct header *header)
{
    assign_words(header->code.lengths, HEADER_CODES, header->code.words);
    put_bits(w, header->literal_codes - FIRST_LENGTH, 5);
    put_bits(w, header->distance_codes - 1, 5);
    put_bits(w, header->header_codes - 4, 4);
    for (int i = 0; i < header->header_codes; i++)
        put_bits(w, header->code.lengths[header_order[i]], 3);
    for (int i = 0; i < header->items; i++) {
        int symbol = header->symbols[i];
        put_symbol(w, &header->code, symbol);
        if (symbol >= REPEAT_LAST)
            put_bits(w, header->extras[i], repeat_ranges[symbol - REPEAT_LAST].extra_bits);
    }
}

static size_t body_bits(const struct block *b, const uint8_t *literals, const uint8_t *distances)
{
    size_t bits = 0;
    for (int symbol = 0; symbol < LITERAL_CODES; symbol++) {
        int extra = symbol < FIRST_LENGTH ? 0 : length_ranges[symbol - FIRST_LENGTH].extra_bits;
        bits += b->literals[symbol] * (size_t)(literals[symbol] + extra);
    }
    for (int symbol = 0; symbol < DISTANCE_CODES; symbol++) {
        int extra = distance_ranges[symbol].extra_bits;
        bits += b->distances[symbol] * (size_t)(distances[symbol] + extra);
    }
    return bits;
}

static void put_offset(struct writer *w, struct range range, unsigned value)
{
    put_bits(w, value - range.base, range.extra_bits);
}

static void write_body(struct writer *w, const struct token *tokens, size_t count,
                       struct code *literals, struct code *distances)
{
    assign_words(literals->lengths, MAX_SYMBOLS, literals->words);
    assign_words(distances->lengths, DISTANCE_CODES, distances->words);
    for (const struct token *token = tokens; token < tokens + count; token++) {
        if (!token->distance) {
            put_symbol(w, literals, token->value);
            totals.literals++;
            continue;
        }
        int length = symbol_of_length[token->value];
        int distance = symbol_of_distance(token->distance);
        put_symbol(w, literals, FIRST_LENGTH + length);
        put_offset(w, length_ranges[length], token->value);
        put_symbol(w, distances, distance);
        put_offset(w, distance_ranges[distance], token->distance);
        totals.matches++;
        totals.matched_bytes += token->value;
    }
    put_symbol(w, literals, END_OF_BLOCK);
}

static void start_block(struct writer *w, enum block_type type, bool is_last)
{
    put_bits(w, is_last, 1);
    put_bits(w, type, 2);
    totals.blocks[type]++;
}

static void write_stored(struct writer *w, const uint8_t *bytes, size_t count, bool is_last)
{
    do {
        uint32_t part = count < MAX_STORED ? (uint32_t)count : MAX_STORED;
        start_block(w, STORED, is_last && part == count);
        pad_to_byte(w);
        put_bits(w, part, 16);
        put_bits(w, part ^ 0xffff, 16);
        put_bytes(&w->out, bytes, part);
        bytes += part;
        count -= part;
    } while (count);
}

static void write_block(struct writer *w, struct block *block, const struct token *tokens,
                        const uint8_t *text, bool is_last)
{
    struct code literals = {0}, distances = {0};
    struct header header;
    block->literals[END_OF_BLOCK] = 1;
    choose_lengths(block->literals, LITERAL_CODES, MAX_BITS, literals.lengths);
    choose_lengths(block->distances, DISTANCE_CODES, MAX_BITS, distances.lengths);
    plan_header(&header, literals.lengths, distances.lengths);

    size_t dynamic = header_bits(&header) + body_bits(block, literals.lengths, distances.lengths);
    size_t fixed = body_bits(block, fixed_literal_bits, fixed_distance_bits);
    size_t stored = 8 * block->bytes + 40;
    if (stored < dynamic && stored < fixed) {
        write_stored(w, text + block->first_byte, block->bytes, is_last);
        return;
    }
    if (fixed <= dynamic) {
        start_block(w, FIXED, is_last);
        memcpy(literals.lengths, fixed_literal_bits, sizeof fixed_literal_bits);
        memcpy(distances.lengths, fixed_distance_bits, sizeof fixed_distance_bits);
    } else {
        start_block(w, DYNAMIC, is_last);
        write_header(w, &header);
    }
    write_body(w, tokens + block->first_token, block->tokens, &literals, &distances);
}

static void deflate(struct writer *w, const struct buffer *input, int level)
{
    struct token *tokens = malloc((input->size + 1) * sizeof *tokens);
    if (!tokens || input->size >= UINT32_MAX / MAX_BITS)
        fail("the input is too large");
    size_t count = tokenise(input, level, tokens);
    struct block block = {0};
    for (size_t first = 0; first < count; first += STRETCH) {
        struct block next = {
            .first_token = first,
            .tokens = count - first < STRETCH ? count - first : STRETCH,
            .first_byte = block.first_byte + block.bytes,
        };
        count_tokens(&next, tokens);
        if (!absorb(&block, &next)) {
            write_block(w, &block, tokens, input->bytes, false);
            block = next;
        }
    }
    write_block(w, &block, tokens, input->bytes, true);
    pad_to_byte(w);
    free(tokens);
}

static struct buffer compress(const struct buffer *input, int level, bool as_zlib)
{
    static const uint8_t gzip_start[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255};
    static const uint8_t zlib_start[] = {0x78, 0x9c};
    struct writer w = {0};
    if (as_zlib) {
        put_bytes(&w.out, zlib_start, sizeof zlib_start);
        deflate(&w, input, level);
        uint32_t checksum = adler32(input);
        for (int shift = 24; shift >= 0; shift -= 8)
            put_byte(&w.out, checksum >> shift & 255);
    } else {
        put_bytes(&w.out, gzip_start, sizeof gzip_start);
        deflate(&w, input, level);
        put_bits(&w, crc32(input), 32);
        put_bits(&w, (uint32_t)input->size, 32);
    }
    return w.out;
}

/* ---- Decompression ---- */

enum { QUICK_BITS = 8 };

struct reader {
    const uint8_t *next, *end;
    uint64_t held;
    int held_bits;
};

/* Short words are looked up at once. Longer ones are found by counting, a bit at a time. */
struct decoder {
    struct {
        uint16_t symbol;
        uint8_t length;
    } quick[1 << QUICK_BITS];
    uint16_t count[MAX_BITS + 1], by_word[MAX_SYMBOLS];
};

static void refill(struct reader *r)
{
    for (; r->held_bits <= 56 && r->next < r->end; r->held_bits += 8)
        r->held |= (uint64_t)*r->next++ << r->held_bits;
}

static uint32_t get_bits(struct reader *r, int width)
{
    if (r->held_bits < width) {
        refill(r);
        if (r->held_bits < width)
            fail("the stream ends too soon");
    }
    uint32_t value = (uint32_t)(r->held & (((uint64_t)1 << width) - 1));
    r->held >>= width;
    r->held_bits -= width;
    return value;
}

static unsigned get_in_range(struct reader *r, struct range range)
{
    return range.base + get_bits(r, range.extra_bits);
}

static void skip_to_byte(struct reader *r)
{
    get_bits(r, r->held_bits % 8);
}

static void build_decoder(struct decoder *d, const uint8_t *lengths, int symbols)
{
    uint16_t words[MAX_SYMBOLS];
    int start[MAX_BITS + 2] = {0}, free_words = 1;
    memset(d, 0, sizeof *d);
    for (int symbol = 0; symbol < symbols; symbol++)
        d->count[lengths[symbol]]++;
    for (int width = 1; width <= MAX_BITS; width++) {
        free_words = 2 * free_words - d->count[width];
        if (free_words < 0)
            fail("a code has too many words");
        start[width + 1] = start[width] + d->count[width];
    }
    assign_words(lengths, symbols, words);
    for (int symbol = 0; symbol < symbols; symbol++) {
        int length = lengths[symbol];
        if (!length)
            continue;
        d->by_word[start[length]++] = (uint16_t)symbol;
        if (length > QUICK_BITS)
            continue;
        for (int bits = words[symbol]; bits < 1 << QUICK_BITS; bits += 1 << length) {
            d->quick[bits].symbol = (uint16_t)symbol;
            d->quick[bits].length = (uint8_t)length;
        }
    }
}

static int get_symbol(struct reader *r, const struct decoder *d)
{
    if (r->held_bits < QUICK_BITS)
        refill(r);
    unsigned ahead = r->held & ((1 << QUICK_BITS) - 1);
    if (d->quick[ahead].length) {
        get_bits(r, d->quick[ahead].length);
        return d->quick[ahead].symbol;
    }
    unsigned rank = 0, shorter = 0;
    for (int width = 1; width <= MAX_BITS; width++) {
        rank = 2 * rank + get_bits(r, 1);
        if (rank < d->count[width])
            return d->by_word[shorter + rank];
        rank -= d->count[width];
        shorter += d->count[width];
    }
    fail("a word is not in its code");
    return 0;
}

static void read_header(struct reader *r, struct decoder *literals, struct decoder *distances)
{
    uint8_t lengths[MAX_SYMBOLS + 32] = {0};
    struct decoder header;
    unsigned literal_codes = FIRST_LENGTH + get_bits(r, 5), distance_codes = 1 + get_bits(r, 5);
    unsigned header_codes = 4 + get_bits(r, 4), total = literal_codes + distance_codes;
    for (unsigned i = 0; i < header_codes; i++)
        lengths[header_order[i]] = (uint8_t)get_bits(r, 3);
    build_decoder(&header, lengths, HEADER_CODES);
    for (unsigned at = 0; at < total;) {
        int symbol = get_symbol(r, &header);
        if (symbol < REPEAT_LAST) {
            lengths[at++] = (uint8_t)symbol;
            continue;
        }
        unsigned run = get_in_range(r, repeat_ranges[symbol - REPEAT_LAST]);
        if (at + run > total || (symbol == REPEAT_LAST && at == 0))
            fail("a run of code lengths is out of place");
        memset(lengths + at, symbol == REPEAT_LAST ? lengths[at - 1] : 0, run);
        at += run;
    }
    build_decoder(literals, lengths, (int)literal_codes);
    build_decoder(distances, lengths + literal_codes, (int)distance_codes);
}

static void read_body(struct reader *r, const struct decoder *literals,
                      const struct decoder *distances, struct buffer *out)
{
    for (int symbol; (symbol = get_symbol(r, literals)) != END_OF_BLOCK;) {
        if (symbol < END_OF_BLOCK) {
            put_byte(out, (unsigned)symbol);
            continue;
        }
        if (symbol >= LITERAL_CODES)
            fail("a length is not in the alphabet");
        unsigned length = get_in_range(r, length_ranges[symbol - FIRST_LENGTH]);
        if ((symbol = get_symbol(r, distances)) >= DISTANCE_CODES)
            fail("a distance is not in the alphabet");
        unsigned distance = get_in_range(r, distance_ranges[symbol]);
        if (distance > out->size)
            fail("a match starts before the text");
        reserve(out, length);
        /* Byte by byte, as a match may overlap its own copy. */
        uint8_t *to = out->bytes + out->size;
        const uint8_t *from = to - distance;
        for (unsigned i = 0; i < length; i++)
            to[i] = from[i];
        out->size += length;
    }
}

static void read_stored(struct reader *r, struct buffer *out)
{
    skip_to_byte(r);
    uint32_t count = get_bits(r, 16);
    if (get_bits(r, 16) != (count ^ 0xffff))
        fail("a stored block's length is damaged");
    while (count--)
        put_byte(out, get_bits(r, 8));
}

static struct buffer inflate(struct reader *r)
{
    struct buffer out = {0};
    struct decoder literals, distances;
    reserve(&out, 4096);
    for (bool is_last = false; !is_last;) {
        is_last = get_bits(r, 1);
        switch (get_bits(r, 2)) {
        case STORED:
            read_stored(r, &out);
            continue;
        case FIXED:
            build_decoder(&literals, fixed_literal_bits, MAX_SYMBOLS);
            build_decoder(&distances, fixed_distance_bits, DISTANCE_CODES);
            break;
        case DYNAMIC:
            read_header(r, &literals, &distances);
            break;
        default:
            fail("a block is of no known type");
        }
        read_body(r, &literals, &distances, &out);
    }
    skip_to_byte(r);
    return out;
}

static void skip_bytes(struct reader *r, uint32_t count)
{
    while (count--)
        get_bits(r, 8);
}

static void skip_gzip_header(struct reader *r)
{
    enum { HAS_CRC = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16 };
    if (get_bits(r, 8) != 8)
        fail("the method is not deflate");
    uint32_t flags = get_bits(r, 8);
    skip_bytes(r, 6);
    if (flags & HAS_EXTRA)
        skip_bytes(r, get_bits(r, 16));
    for (int strings = !!(flags & HAS_NAME) + !!(flags & HAS_COMMENT); strings;)
        strings -= get_bits(r, 8) == 0;
    if (flags & HAS_CRC)
        skip_bytes(r, 2);
}

static struct buffer decompress(const struct buffer *packed)
{
    struct reader r = {packed->bytes, packed->bytes + packed->size, 0, 0};
    struct buffer out = {0};
    uint32_t first = get_bits(&r, 8), second = get_bits(&r, 8);
    if (first == 0x1f && second == 0x8b) {
        skip_gzip_header(&r);
        out = inflate(&r);
        if (get_bits(&r, 32) != crc32(&out) || get_bits(&r, 32) != (uint32_t)out.size)
            fail("the checksum is wrong");
    } else if ((first & 15) == 8 && (first << 8 | second) % 31 == 0 && !(second & 32)) {
        uint32_t checksum = 0;
        out = inflate(&r);
        for (int i = 0; i < 4; i++)
            checksum = checksum << 8 | get_bits(&r, 8);
        if (checksum != adler32(&out))
            fail("the checksum is wrong");
    } else {
        fail("the stream is neither gzip nor zlib");
    }
    if (r.held_bits || r.next < r.end)
        fail("there is more after the end of the stream");
    return out;
}

/* ---- The command ---- */

static void check_and_report(const struct buffer *input, const struct buffer *packed)
{
    struct buffer back = decompress(packed);
    if (back.size != input->size || memcmp(back.bytes, input->bytes, back.size) != 0)
        fail("self-check failed: the round trip changed the text");
    free(back.bytes);
    printf("%zu bytes became %zu, with checksum %08lx\n", input->size, packed->size,
           (unsigned long)adler32(packed));
    printf("%ld literals, and %ld matches that cover %ld bytes\n", totals.literals,
           totals.matches, totals.matched_bytes);
    printf("blocks: %ld stored, %ld fixed, %ld dynamic\n", totals.blocks[STORED],
           totals.blocks[FIXED], totals.blocks[DYNAMIC]);
}

int main(int argc, char **argv)
{
    int level = 6, action = 0;
    bool as_zlib = false;
    for (int i = 1; i < argc; i++) {
        int flag = argv[i][0] == '-' && strlen(argv[i]) == 2 ? argv[i][1] : 0;
        if (flag >= '1' && flag <= '9')
            level = flag - '0';
        else if (flag == 'c' || flag == 'd')
            action = flag;
        else if (flag == 'z')
            as_zlib = true;
        else
            fail("the arguments are wrong");
    }
    prepare_alphabets();
    struct buffer input = read_all(stdin);
    if (!input.size && action != 'c')
        fail("there is no input");
    struct buffer output = action == 'd' ? decompress(&input) : compress(&input, level, as_zlib);
    if (action)
        fwrite(output.bytes, 1, output.size, stdout);
    else
        check_and_report(&input, &output);
    free(input.bytes);
    free(output.bytes);
    return 0;
}
