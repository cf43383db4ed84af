/* Every loop strides by the number of threads that share it, so any grid is right. The fastest gives each thread about
 * one iteration, up to a few dozen times what the device holds at once; far fewer if each block leaves a part of a
 * total, or needs a share of the pool. */
#include "runtime/grid.h"

#include "base/settings.h"

enum {
  USUAL_THREADS = 256,
  USUAL_LANES = 128,
  MOST_THREADS = 1024,
  MOST_WIDE_WORKERS = 15, /* a worker of several warps takes one of the block's 16 barriers */
  MOST_DEEP_THREADS = 64,
  MOST_HIGH_BLOCKS = 65535,
  MOST_WIDE_BLOCKS = 1 << 19, /* so that a place along x has 32 bits */
  NARROWEST_BLOCK = 4,
  TRANSPOSING_WIDTH = 8,
  MOST_WAVES = 64,
  MOST_WAVES_WHEN_REDUCING = 4,
  LIGHT_REDUCING_TRIPS = 4, /* for each thread: fewer cost less than another block's part */
  LONG_VECTOR_TRIPS = 8,    /* for each lane: with more, a longer vector pays */
  SHARED_BYTES_PER_THREAD = 96,
  MOST_BRIEF_THREADS = 4096,
  POOL_SHARE_OF_MEMORY = 32,
};

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t larger(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static uint64_t pieces(uint64_t count, uint64_t size) {
  /* Most sizes are powers of two, and a launch would feel a dozen divisions. */
  uint64_t whole = size & (size - 1) ? count / size : count >> __builtin_ctzll(size);
  return whole + (whole * size != count);
}

unsigned grid_usual_threads(const struct kernel_entry *entry) {
  if (entry->flags & KERNEL_TEAMS)
    return USUAL_LANES;
  unsigned threads = entry->dimensions[DIMENSION_VECTOR] * entry->dimensions[DIMENSION_WORKER];
  return threads > WARP_SIZE ? threads : USUAL_THREADS;
}

struct error *grid_prepare(struct capacity *capacity, const struct device *device, const struct kernel_entry *entry,
                           const struct kernel *kernel, unsigned resident_blocks) {
  const struct device_properties *properties = device_properties_of(device);
  capacity->entry = *entry;
  capacity->most_threads = smaller(kernel->most_threads, MOST_THREADS) / WARP_SIZE * WARP_SIZE;
  capacity->multiprocessors = larger(properties->multiprocessors, 1);
  capacity->resident_threads = (uint64_t)resident_blocks * grid_usual_threads(entry);
  capacity->pool_limit = properties->memory / POOL_SHARE_OF_MEMORY;
  TRY(setting_nvidia_number("GANGLIMIT", &capacity->gang_limit));
  capacity->gang_limit = smaller(capacity->gang_limit ? capacity->gang_limit : INT32_MAX, INT32_MAX);
  return NULL;
}

struct choice {
  struct capacity *capacity;
  const struct site_record *site;
  const struct launch *launch;
  struct estimate estimate;
  struct launch_facts *facts;
  struct cover *cover;
  struct grid grid;
};

static bool has_flag(const struct choice *choice, unsigned flag) {
  return choice->capacity->entry.flags & flag;
}

/* 0 if the source leaves it open. */
static uint64_t named_count(const struct choice *choice, int dimension) {
  uint32_t compiled = choice->capacity->entry.dimensions[dimension];
  return compiled ? compiled : choice->launch->dimensions[dimension];
}

static unsigned limited(struct choice *choice, const char *clause, uint64_t count, uint64_t most) {
  if (count > most && !atomic_exchange(&choice->capacity->has_warned, true))
    warning_print("%s:%u: %s(%u) is more than a GPU can give this kernel; using %u", choice->site->file,
                  choice->site->line, clause, (unsigned)count, (unsigned)most);
  return smaller(count, most);
}

static uint64_t pool_of_gang(const struct grid *grid, const struct launch_facts *facts) {
  return facts->gang_room + grid->workers * (facts->worker_room + grid->lanes * facts->thread_room);
}

static uint64_t most_gangs(const struct choice *choice) {
  const struct capacity *capacity = choice->capacity;
  uint64_t resident = pieces(capacity->resident_threads, (uint64_t)choice->grid.workers * choice->grid.lanes);
  uint64_t pool = pool_of_gang(&choice->grid, choice->facts);
  if (pool)
    return smaller(smaller(resident, larger(capacity->pool_limit / pool, 1)), capacity->gang_limit);
  if (!has_flag(choice, KERNEL_REDUCES))
    return smaller(resident * MOST_WAVES, capacity->gang_limit);
  bool has_dear_end = has_flag(choice, KERNEL_LIGHT) || !capacity->entry.needs.total_size; /* as an array's is */
  return smaller(resident * (has_dear_end ? 1 : MOST_WAVES_WHEN_REDUCING), capacity->gang_limit);
}

static uint64_t thinned(const struct choice *choice, uint64_t gangs) {
  return has_flag(choice, KERNEL_LIGHT) && has_flag(choice, KERNEL_REDUCES) ? pieces(gangs, LIGHT_REDUCING_TRIPS)
                                                                            : gangs;
}

static uint64_t choose_gangs(const struct choice *choice) {
  uint64_t wanted = 1, named = named_count(choice, DIMENSION_GANG), threads = choice->grid.lanes * choice->grid.workers;
  if (named)
    return named;
  for (unsigned levels = LEVEL_GANG; levels < COUNT_OF(choice->estimate.loops); levels += 2) {
    uint64_t width = levels & LEVEL_VECTOR ? threads : levels & LEVEL_WORKER ? choice->grid.workers : 1;
    wanted = larger(wanted, thinned(choice, pieces(choice->estimate.loops[levels], width)));
  }
  if (choice->estimate.is_partial)
    wanted = larger(wanted, pieces(choice->capacity->resident_threads, threads));
  return smaller(wanted, most_gangs(choice));
}

/* A warp needs no barrier, and wastes least on a short loop. Longer vectors are for long loops, for too few gangs to
 * fill the device, and for gangs whose shared memory would leave it short of threads. */
static unsigned choose_lanes(const struct choice *choice) {
  const struct estimate *estimate = &choice->estimate;
  if (estimate->loops[LEVEL_GANG | LEVEL_VECTOR] || estimate->loops[LEVEL_GANG | LEVEL_WORKER | LEVEL_VECTOR] ||
      estimate->is_partial)
    return USUAL_LANES;
  uint64_t inner = larger(estimate->loops[LEVEL_VECTOR], estimate->loops[LEVEL_WORKER | LEVEL_VECTOR]);
  uint64_t named = named_count(choice, DIMENSION_GANG), gangs = named ? named : estimate->loops[LEVEL_GANG];
  unsigned lanes = WARP_SIZE;
  while (lanes < USUAL_THREADS && (!inner || lanes < inner) &&
         (gangs * lanes < choice->capacity->resident_threads || lanes * LONG_VECTOR_TRIPS < inner ||
          lanes * SHARED_BYTES_PER_THREAD < choice->capacity->entry.needs.gang_size))
    lanes *= 2;
  return lanes;
}

/* Puts several gangs in a block, as long as that leaves no multiprocessor idle. */
static void pack_gangs(struct choice *choice, int axis, uint64_t most, uint64_t step) {
  struct grid *grid = &choice->grid;
  bool is_named = named_count(choice, DIMENSION_GANG);
  uint64_t gangs = choose_gangs(choice), packing = smaller(most, gangs / choice->capacity->multiprocessors);
  packing = is_named || gangs < step ? packing / step * step : larger(packing / step, 1) * step;
  while (is_named && packing && gangs % packing)
    packing -= step;
  grid->threads[axis] = packing = larger(packing, 1);
  grid->blocks[0] = smaller(pieces(gangs, packing), is_named ? gangs : larger(most_gangs(choice) / packing, 1));
  grid->gangs = grid->blocks[0] * packing;
}

static void choose_usual(struct choice *choice) {
  struct grid *grid = &choice->grid;
  const struct kernel_needs *needs = &choice->capacity->entry.needs;
  uint64_t lanes = round_up(named_count(choice, DIMENSION_VECTOR), WARP_SIZE);
  grid->lanes = lanes ? limited(choice, "vector_length", lanes, choice->capacity->most_threads) : choose_lanes(choice);
  grid->workers = limited(
      choice, "num_workers", larger(named_count(choice, DIMENSION_WORKER), 1),
      smaller(choice->capacity->most_threads / grid->lanes, grid->lanes > WARP_SIZE ? MOST_WIDE_WORKERS : WARP_SIZE));
  grid->threads[0] = grid->lanes;
  grid->threads[1] = grid->workers;
  uint64_t shared = needs->gang_size + grid->workers * needs->worker_size;
  uint64_t fitting = (SHARED_MEMORY_LIMIT - needs->exchange_size) / larger(shared, 1);
  pack_gangs(choice, 2, grid->lanes * grid->workers == WARP_SIZE ? smaller(USUAL_THREADS / WARP_SIZE, fitting) : 1, 1);
  grid->shared_size += grid->threads[2] * shared;
}

/* The widest block, of at most `most` threads, that leaves few of them beyond the end of the axis. */
static unsigned width_for(uint64_t count, unsigned most, unsigned least) {
  unsigned width = most;
  while (width > 1 && (width / 2 >= count || (width > least && round_up(count, width) - count > count / 8)))
    width /= 2;
  return width;
}

/* `axes` counts the threads that are wanted. */
static void shape_block(struct choice *choice, const uint64_t *axes) {
  struct grid *grid = &choice->grid;
  uint64_t tiles[3] = {choice->estimate.tiles[0], choice->estimate.tiles[1], choice->estimate.tiles[2]};
  /* A warp then fills whole sectors along x, and touches few along y. */
  if (has_flag(choice, KERNEL_TRANSPOSES))
    tiles[0] = smaller(larger(axes[0], 1), TRANSPOSING_WIDTH), tiles[1] = 0;
  unsigned left = grid->lanes;
  for (int axis = 0; axis < 3; axis++) {
    /* Neighbouring rows of a nest mostly read the same data, so a block takes several. */
    unsigned most = axis == 2 ? smaller(left, MOST_DEEP_THREADS) : left;
    if (axis == 0 && axes[1] >= NARROWEST_BLOCK)
      most = smaller(left, larger(left / NARROWEST_BLOCK, WARP_SIZE));
    grid->threads[axis] = tiles[axis] ? width_for(tiles[axis], smaller(left, axis == 2 ? most : left), MOST_THREADS)
                                      : width_for(larger(axes[axis], 1), most, axis ? 1 : NARROWEST_BLOCK);
    left /= grid->threads[axis];
  }
  grid->threads[axes[1] > grid->threads[1] && axes[0] <= grid->threads[0] ? 1 : 0] *= left;
}

static void set_piece(const struct cover *cover, struct launch_facts *facts) {
  for (int axis = 0; axis < 3; axis++)
    facts->counts[axis] = smaller(cover->counts[axis] - facts->origins[axis], cover->steps[axis]);
}

bool grid_next_piece(const struct cover *cover, struct launch_facts *facts) {
  for (int axis = 0; axis < 3; axis++) {
    if ((facts->origins[axis] += cover->steps[axis]) < cover->counts[axis]) {
      set_piece(cover, facts);
      return true;
    }
    facts->origins[axis] = 0;
  }
  return false;
}

static void lay_over_axes(struct choice *choice) {
  struct grid *grid = &choice->grid;
  bool is_sized = has_flag(choice, KERNEL_SIZED), is_empty = false;
  uint64_t axes[3];
  const unsigned *rounds = choice->estimate.rounds;
  for (int axis = 0; axis < 3; axis++) {
    axes[axis] = rounds[axis] > 1 ? pieces(choice->estimate.axes[axis], rounds[axis]) : choice->estimate.axes[axis];
    is_empty |= rounds[axis] && !axes[axis];
  }
  shape_block(choice, axes);
  if (is_empty)
    return;
  bool is_capped = !is_sized && (axes[1] == 0 || has_flag(choice, KERNEL_REDUCES) || pool_of_gang(grid, choice->facts));
  uint64_t room = is_capped ? most_gangs(choice) : choice->capacity->gang_limit;
  for (int axis = 0; axis < 3; axis++) {
    uint64_t wanted = pieces(larger(axes[axis], 1), grid->threads[axis]);
    wanted = axis == 0 && axes[1] == 0 ? thinned(choice, wanted) : wanted;
    uint64_t most = smaller(room, axis ? MOST_HIGH_BLOCKS : MOST_WIDE_BLOCKS);
    grid->blocks[axis] = wanted <= most ? wanted : pieces(wanted, pieces(wanted, most));
    room /= grid->blocks[axis];
    if (rounds[axis]) {
      choice->cover->counts[axis] = choice->estimate.axes[axis];
      choice->cover->steps[axis] = (uint64_t)grid->blocks[axis] * grid->threads[axis] * rounds[axis];
    }
  }
  set_piece(choice->cover, choice->facts);
}

static void choose_nest(struct choice *choice) {
  struct grid *grid = &choice->grid;
  uint64_t lanes = named_count(choice, DIMENSION_VECTOR), work = 1;
  for (int axis = 0; axis < 3; axis++)
    work = smaller(work * smaller(larger(choice->estimate.axes[axis], 1), UINT32_MAX), UINT32_MAX);
  grid->lanes = lanes ? lanes : USUAL_THREADS;
  /* Long iterations are better spread over every multiprocessor. */
  while (!lanes && !has_flag(choice, KERNEL_LIGHT) && !choice->estimate.is_partial && grid->lanes > WARP_SIZE &&
         (grid->lanes > USUAL_LANES || work / grid->lanes < choice->capacity->multiprocessors))
    grid->lanes /= 2;
  while (!lanes && grid->lanes > WARP_SIZE && pool_of_gang(grid, choice->facts) > choice->capacity->pool_limit)
    grid->lanes /= 2;
  if (choice->estimate.is_partial) {
    choice->facts->is_shapeless = has_flag(choice, KERNEL_SHAPES_NEST);
    grid->threads[0] = grid->lanes;
    grid->blocks[0] = choose_gangs(choice);
  } else {
    lay_over_axes(choice);
  }
  grid->gangs = grid_blocks(grid);
  grid->shared_size += choice->capacity->entry.needs.gang_size;
}

static struct grid choose_anew(struct capacity *capacity, const struct site_record *site, const struct launch *launch,
                               const struct estimate *estimate, struct launch_facts *facts, struct cover *cover) {
  struct choice choice = {capacity,
                          site,
                          launch,
                          *estimate,
                          facts,
                          cover,
                          .grid = {{1, 1, 1}, {1, 1, 1}, capacity->entry.needs.exchange_size, 1, 1, 1}};
  *facts = (struct launch_facts){.gang_room = choice.estimate.rooms[DIMENSION_GANG],
                                 .worker_room = choice.estimate.rooms[DIMENSION_WORKER],
                                 .thread_room = choice.estimate.rooms[DIMENSION_VECTOR]};
  if (has_flag(&choice, KERNEL_NEST))
    choose_nest(&choice);
  else if (has_flag(&choice, KERNEL_THIN))
    pack_gangs(&choice, 0, USUAL_LANES, WARP_SIZE);
  else
    choose_usual(&choice);
  /* The source has asked for too many gangs. Only those that run at once need memory, and the heap gives them that. */
  if (grid_pool_size(&choice.grid, facts) > capacity->pool_limit * POOL_SHARE_OF_MEMORY / 4)
    facts->gang_room = facts->worker_room = facts->thread_room = 0;
  return choice.grid;
}

struct grid grid_choose(struct capacity *capacity, const struct site_record *site, const struct launch *launch,
                        struct launch_facts *facts, struct cover *cover) {
  struct first_grid *first = &capacity->first;
  struct estimate estimate = trips_estimate(site, launch, true);
  if (first->is_known && trips_are_equal(&estimate, &first->estimate) &&
      memcmp(launch->dimensions, first->dimensions, sizeof first->dimensions) == 0) {
    *facts = first->facts;
    *cover = first->cover;
    return first->grid;
  }
  struct grid grid = choose_anew(capacity, site, launch, &estimate, facts, cover);
  if (!first->is_claimed && !atomic_exchange(&first->is_claimed, true)) {
    memcpy(first->dimensions, launch->dimensions, sizeof first->dimensions);
    first->estimate = estimate, first->grid = grid, first->facts = *facts, first->cover = *cover;
    first->is_known = true;
  }
  return grid;
}

bool grid_is_brief(const struct capacity *capacity, const struct site_record *site, const struct launch *launch) {
  if (!(capacity->entry.flags & KERNEL_LIGHT))
    return false;
  struct estimate estimate = trips_estimate(site, launch, false);
  uint64_t work = 1;
  for (int axis = 0; axis < 3; axis++)
    work *= smaller(larger(estimate.axes[axis], 1), MOST_BRIEF_THREADS + 1);
  for (size_t levels = 0; levels < COUNT_OF(estimate.loops); levels++)
    work += smaller(estimate.loops[levels], MOST_BRIEF_THREADS);
  return !estimate.is_partial && work <= MOST_BRIEF_THREADS;
}

uint64_t grid_pool_size(const struct grid *grid, const struct launch_facts *facts) {
  uint64_t size;
  return __builtin_mul_overflow(grid->gangs, pool_of_gang(grid, facts), &size) ? UINT64_MAX : size;
}

uint64_t grid_totals_size(const struct capacity *capacity, const struct grid *grid) {
  uint64_t each = capacity->entry.needs.total_size;
  return each && grid_blocks(grid) > 1 ? TOTALS_HEADER_SIZE + grid_blocks(grid) * each : 0;
}
