/* Device copies of sections with gaps.
 *
 * Code finds an element by the host's strides, so the copy has the gaps too, and another section may come to lie in
 * them. Each such section is a *part*: a mapping with its own counts, which is in its block's list and not in the
 * table. The table has *sparse* mappings under the parts' hulls, which give addresses, and are pinned while a part lies
 * over them. A byte of a sparse mapping is present only if it is a part's. */
#include "map/present.h"

struct coverage parts_survey(const struct work *work, const struct block *block, const struct shape *shape) {
  struct coverage coverage = {0};
  uint64_t size = shape_size(shape);
  for (struct mapping *part = block->parts; part; part = part->next_part) {
    uint64_t shared = shape_bytes_shared(shape, part->shape);
    coverage.present += shared;
    coverage.is_older |= shared && part->creator != work->serial;
    if (shared == size && (!coverage.container || shape_size(part->shape) == size))
      coverage.container = part;
  }
  for (const struct mapping *piece = present_find(work->table, shape->hull); piece;
       piece = present_next(work->table, piece, shape->hull)) {
    uint64_t shared = piece->sparse ? 0 : shape_bytes_within(shape, piece->host);
    coverage.is_apart |= piece->block != block;
    coverage.present += shared;
    coverage.is_older |= shared && piece->creator != work->serial;
  }
  return coverage;
}

bool present_holds(const struct work *work, const struct shape *shape) {
  uint64_t size = shape_size(shape), present = 0;
  for (const struct mapping *piece = present_find(work->table, shape->hull); piece;
       piece = present_next(work->table, piece, shape->hull)) {
    if (piece->sparse)
      return parts_survey(work, piece->block, shape).present >= size;
    present += shape_bytes_within(shape, piece->host);
  }
  return present == size;
}

static struct error *underlay(struct work *work, struct range hull, struct block *block, const char *name) {
  while (hull.begin < hull.end) {
    struct mapping *piece = present_find(work->table, hull);
    if (!piece || piece->host.begin > hull.begin) {
      TRY(mapping_create(work, (struct range){hull.begin, piece ? piece->host.begin : hull.end}, block, name, &piece));
      piece->sparse = true;
      piece->pins = 1;
    }
    hull.begin = piece->host.end;
  }
  return NULL;
}

struct error *part_create(struct work *work, const struct shape *shape, struct block *block, const char *name,
                          struct mapping **created) {
  struct mapping *part = malloc(sizeof *part + sizeof *shape);
  if (!part)
    return error_first(error_no_memory(), block_drop(work, block));
  *part = (struct mapping){.host = shape->hull,
                           .shift = block->shift,
                           .block = block,
                           .creator = work->serial,
                           .shape = memcpy(part + 1, shape, sizeof *shape),
                           .next_part = block->parts};
  block->parts = *created = part;
  block->users++;
  struct error *error = underlay(work, shape->hull, block, name);
  return error ? error_first(error, mapping_remove(work, part)) : NULL;
}

struct mapping *part_over(const struct mapping *piece) {
  struct mapping *part = piece->block->parts;
  while (part && !range_overlaps(part->host, piece->host))
    part = part->next_part;
  return part;
}

struct error *part_unlink(struct work *work, struct mapping *part) {
  struct mapping **link = &part->block->parts;
  while (*link != part)
    link = &(*link)->next_part;
  *link = part->next_part;
  struct error *error = NULL;
  for (struct mapping *piece = present_find(work->table, part->host), *next; piece; piece = next) {
    next = present_next(work->table, piece, part->host);
    if (!piece->sparse || part_over(piece))
      continue;
    piece->pins = 0;
    if (!mapping_is_counted(piece))
      error = error_first(error, mapping_remove(work, piece));
  }
  return error;
}
