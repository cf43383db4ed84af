/* Every copy, allocation and release that mapping causes passes through here, with its site and its item's name.
 *
 * A copy can block for as long as the kernels before it run, so a work only plans its copies under the table's lock.
 * It is then "in flight" until it has queued them, and until its synchronous downloads have arrived. A later work that
 * touches the same host bytes waits for it to land. So no kernel is launched ahead of the upload of its data, and no
 * upload overtakes the download of the same bytes. Works wait only for earlier works, which rules out deadlock. */
#include "map/present.h"

#include <inttypes.h>

void work_begin(struct work *work, struct mapper *mapper, struct present_table *table,
                const struct map_request *request) {
  *work = (struct work){.table = table, .mapper = mapper, .first_awaited = UINT64_MAX};
  if (request) {
    work->site = request->site;
    work->routine = request->routine;
    work->queue = request->queue;
    work->brief = request->brief;
  }
  mapper->transfers.count = 0;
  if (mapper->staged.failed)
    buffer_free(&mapper->staged);
  if (mapper->staged.size)
    buffer_truncate(&mapper->staged, 0);
  pthread_mutex_lock(&table->lock);
  work->serial = ++table->work_count;
}

static bool work_touches(const struct work *work, struct range host) {
  VECTOR_EACH (const struct transfer, transfer, &work->mapper->transfers)
    if (range_overlaps(transfer->host, host))
      return true;
  return false;
}

void work_await_others(struct work *work, struct range host) {
  for (const struct work *other = work->table->in_flight; other; other = other->next) {
    if (!work_touches(other, host))
      continue;
    if (other->serial < work->first_awaited)
      work->first_awaited = other->serial;
    if (other->serial > work->last_awaited)
      work->last_awaited = other->serial;
  }
}

static struct error *plan(struct work *work, struct transfer transfer) {
  work_depend(work, transfer.host);
  if (transfer.kind == TRANSFER_WRITE || transfer.kind == TRANSFER_DOWNLOAD_CHANGE) {
    transfer.staged = work->mapper->staged.size;
    if (!buffer_extend(&work->mapper->staged, range_size(transfer.host)))
      return error_no_memory();
  }
  return VECTOR_PUSH(&work->mapper->transfers, transfer);
}

static struct error *plan_run(struct work *work, enum transfer_kind kind, uint64_t shift, struct range host,
                              const char *name) {
  while (host.begin < host.end) {
    struct range skipped = attachments_first(work->table, host);
    if (skipped.begin > host.begin)
      TRY(plan(work, (struct transfer){kind, {host.begin, skipped.begin}, host.begin + shift, .name = name}));
    host.begin = skipped.end;
  }
  return NULL;
}

static struct error *plan_shape(struct work *work, enum transfer_kind kind, uint64_t shift, const struct shape *shape,
                                const char *name) {
  struct transfer transfer = {kind, shape->hull, shape->hull.begin + shift, work->mapper->staged.size, true, name,
                              NULL, NULL};
  buffer_add(&work->mapper->staged, shape, sizeof *shape);
  return work->mapper->staged.failed ? error_no_memory() : plan(work, transfer);
}

struct error *work_copy(struct work *work, enum transfer_kind kind, struct mapping *mapping, struct range host,
                        const struct shape *shape, const char *name) {
  TRY(attachments_await(work, host));
  /* A kernel comes after its construct's uploads, and the host sees a queue's download only later. */
  bool leaves_both_alike = kind == TRANSFER_UPLOAD ? !(work->site && work->site->kernel) : !work->queue;
  if (leaves_both_alike && (!shape || !shape->rank) && range_covers(host, mapping->block->span))
    mapping->block->stored = 0;
  if (kind == TRANSFER_UPLOAD) {
    attachments_forget(work->table, host, false);
    mapping->is_filled |= range_covers(host, mapping->host);
    mapping->is_uploaded = !mapping->shape && !mapping->sparse && range_covers(host, mapping->host) &&
                           range_size(host) <= sizeof mapping->uploaded;
    memcpy(&mapping->uploaded, (const void *)host.begin, mapping->is_uploaded ? range_size(host) : 0);
  } else if (mapping->read_only) {
    return NULL;
  }
  if (!shape || !shape->rank)
    return plan_run(work, kind, mapping->shift, host, name);
  if (range_covers(host, shape->hull) && attachments_first(work->table, host).begin == host.end &&
      !device_near_bit(work->table->device, host.begin + mapping->shift))
    return plan_shape(work, kind, mapping->shift, shape, name);
  for (uint64_t number = 0, count = shape_run_count(shape); number < count; number++)
    TRY(plan_run(work, kind, mapping->shift, range_common(host, shape_run(shape, number)), name));
  return NULL;
}

struct error *work_write(struct work *work, struct range host, uint64_t device, const void *bytes, const char *name) {
  size_t staged = work->mapper->staged.size;
  TRY(plan(work, (struct transfer){TRANSFER_WRITE, host, device, .name = name}));
  if (bytes) /* otherwise the staged bytes stay zeros */
    memcpy(work->mapper->staged.data + staged, bytes, range_size(host));
  return NULL;
}

struct error *work_follow(struct work *work, struct range host, struct queue *earlier) {
  return plan(work, (struct transfer){TRANSFER_ORDER, host, .earlier = earlier});
}

void work_cancel_uploads(struct work *work) {
  size_t kept = 0;
  VECTOR_EACH (const struct transfer, transfer, &work->mapper->transfers)
    if (transfer->kind != TRANSFER_UPLOAD)
      work->mapper->transfers.items[kept++] = *transfer;
  work->mapper->transfers.count = kept;
}

struct error *work_allocate(struct work *work, uint64_t size, const char *name, uint64_t *address) {
  struct device *device = work->table->device;
  *address = work->brief && size <= NEAR_BLOCK_SIZE ? (uintptr_t)device_take_near(device) : 0;
  work->fresh_near |= device_near_bit(device, *address);
  struct error *error = *address ? NULL : device_allocate(device, size, address);
  if (!error)
    WORK_NOTE(work, TRACE_CREATE, .name = name, .address = *address, .size = size);
  return error && name ? error_note(error, "needed for", "`%s` (%" PRIu64 " bytes)", name, size) : error;
}

static void note_release(const struct work *work, uint64_t address, uint64_t size) {
  TRACE(TRACE_DELETE, work->table->device, .site = work->site, .routine = work->routine, .address = address,
        .size = size);
}

struct error *work_release(const struct work *work, uint64_t address, uint64_t size) {
  struct device *device = work->table->device;
  note_release(work, address, size);
  if (!device_near_bit(device, address))
    return device_release(device, work->queue, address);
  TRY(device_wait(device, work->queue));
  device_give_near(device, device_near_bit(device, address));
  return NULL;
}

static bool is_upload(const struct transfer *transfer) {
  return transfer->kind == TRANSFER_UPLOAD || transfer->kind == TRANSFER_WRITE;
}

/* The device takes the two fastest dimensions at once. */
static struct error *move_shape(const struct work *work, const struct transfer *transfer, const struct shape *shape) {
  struct step slices = shape->rank > 1 ? shape->steps[1] : (struct step){1, 0};
  struct rows rows = {is_upload(transfer), NULL,         0, shape->run, shape->steps[0].count, shape->steps[0].stride,
                      slices.count,        slices.stride};
  for (uint64_t number = 0, count = shape_run_count(shape); number < count; number += rows.height * rows.depth) {
    uintptr_t begin = shape_run(shape, number).begin;
    rows.host = (char *)begin;
    rows.device = transfer->device + (begin - shape->hull.begin);
    TRY(device_move_rows(work->table->device, work->queue, &rows));
  }
  return NULL;
}

static struct error *move_bytes(const struct work *work, const struct transfer *transfer, void *bytes) {
  struct device *device = work->table->device;
  uint64_t size = range_size(transfer->host);
  if (is_upload(transfer) && work->fresh_near & device_near_bit(device, transfer->device)) {
    device_counter_add(device_kind_of(device), COUNT_BYTES_UP, size);
    memcpy((void *)transfer->device, bytes, size);
    return NULL;
  }
  if (transfer->kind == TRANSFER_UPLOAD)
    return device_upload_lasting(device, work->queue, transfer->device, bytes, size);
  if (transfer->kind == TRANSFER_WRITE)
    return device_upload(device, work->queue, transfer->device, bytes, size);
  if ((uintptr_t)transfer->arrives_at != transfer->device)
    return device_download(device, work->queue, transfer->arrives_at ? transfer->arrives_at : bytes, transfer->device,
                           size);
  device_counter_add(device_kind_of(device), COUNT_BYTES_DOWN, size);
  return NULL;
}

static struct error *run_transfer(const struct work *work, const struct transfer *transfer, void *bytes) {
  struct shape shape;
  shape_begin(&shape, transfer->host);
  if (transfer->has_gaps)
    memcpy(&shape, work->mapper->staged.data + transfer->staged, sizeof shape);
  uint64_t size = shape_size(&shape);
  struct error *error =
      TRACED(shape.rank ? move_shape(work, transfer, &shape) : move_bytes(work, transfer, bytes),
             is_upload(transfer) ? TRACE_UPLOAD : TRACE_DOWNLOAD, work->table->device, work->queue, work->site,
             work->routine, transfer->name, transfer->device, size, .host = (const void *)transfer->host.begin);
  return error && transfer->name ? error_note(error, "copying", "`%s` (%" PRIu64 " bytes)", transfer->name, size)
                                 : error;
}

struct error *work_upload_private(const struct work *work, uint64_t device, struct view bytes) {
  struct transfer transfer = {TRANSFER_WRITE, range_of(bytes.data, bytes.size), device, .name = "private values"};
  return run_transfer(work, &transfer, (void *)bytes.data);
}

static void *host_side(const struct mapper *mapper, const struct transfer *transfer) {
  bool staged = transfer->kind == TRANSFER_WRITE || transfer->kind == TRANSFER_DOWNLOAD_CHANGE;
  return staged ? mapper->staged.data + transfer->staged : (void *)transfer->host.begin;
}

/* The driver makes the host wait for each download to ordinary memory. So when the work ends with a wait of its own,
 * the small downloads after its last upload all go to one near block. */
static void defer_downloads(struct work *work) {
  struct device *device = work->table->device;
  char *block = NULL;
  uint64_t used = 0;
  for (size_t i = work->mapper->transfers.count; i-- > 0 && !is_upload(&work->mapper->transfers.items[i]);) {
    struct transfer *transfer = &work->mapper->transfers.items[i];
    uint64_t size = range_size(transfer->host);
    if (transfer->has_gaps)
      continue;
    if (device_near_bit(device, transfer->device)) {
      transfer->arrives_at = (char *)transfer->device;
    } else if (size <= NEAR_BLOCK_SIZE - used && (block || (block = device_take_near(device)))) {
      transfer->arrives_at = block + used;
      used = round_up(used + size, 16);
    }
  }
  work->spent_near |= device_near_bit(device, (uintptr_t)block);
}

/* What a queue is capturing does not run now, and to wait for it would draw this queue into the graph. */
static struct error *follow(const struct work *work, struct queue *earlier) {
  struct device *device = work->table->device;
  bool is_apart = device_is_capturing(device, earlier) && !device_is_capturing(device, work->queue);
  return is_apart ? NULL : device_order(device, work->queue, earlier);
}

static struct error *run_transfers(const struct work *work) {
  VECTOR_EACH (const struct transfer, transfer, &work->mapper->transfers)
    TRY(transfer->kind == TRANSFER_ORDER ? follow(work, transfer->earlier)
                                         : run_transfer(work, transfer, host_side(work->mapper, transfer)));
  return NULL;
}

static struct error *release_blocks(struct work *work, bool will_wait) {
  struct error *error = NULL;
  for (struct block *block; (block = work->released);) {
    work->released = block->next;
    uint64_t near = will_wait ? device_near_bit(work->table->device, block->allocation) : 0;
    work->spent_near |= near;
    if (near)
      note_release(work, block->allocation, range_size(block->span));
    else if (block->allocation)
      error = error_first(error, work_release(work, block->allocation, range_size(block->span)));
    free(block);
  }
  return error;
}

static void store_changes(const struct mapper *mapper) {
  VECTOR_EACH (const struct transfer, transfer, &mapper->transfers) {
    if (transfer->arrives_at)
      memcpy(host_side(mapper, transfer), transfer->arrives_at, range_size(transfer->host));
    if (transfer->kind != TRANSFER_DOWNLOAD_CHANGE)
      continue;
    const char *bytes = mapper->staged.data + transfer->staged;
    if (memcmp((void *)transfer->host.begin, bytes, range_size(transfer->host)) != 0)
      memcpy((void *)transfer->host.begin, bytes, range_size(transfer->host));
  }
}

static bool must_wait(const struct work *work) {
  for (const struct work *other = work->table->in_flight; other; other = other->next)
    if (work->first_awaited <= other->serial && other->serial <= work->last_awaited)
      return true;
  return false;
}

static void land(struct work *work, bool failed) {
  struct present_table *table = work->table;
  pthread_mutex_lock(&table->lock);
  for (size_t i = 0; failed && i < work->mapper->transfers.count; i++)
    if (work->mapper->transfers.items[i].kind == TRANSFER_WRITE)
      attachments_doubt(table, work->mapper->transfers.items[i].host);
  struct work **place = &table->in_flight;
  while (*place != work)
    place = &(*place)->next;
  *place = work->next;
  pthread_cond_broadcast(&table->landed);
  pthread_mutex_unlock(&table->lock);
}

struct error *work_finish(struct work *work, enum work_wait wait, struct error *error) {
  struct present_table *table = work->table;
  bool copies = work->mapper->transfers.count > 0;
  if (copies) {
    work->next = table->in_flight;
    table->in_flight = work;
  }
  while (must_wait(work))
    pthread_cond_wait(&table->landed, &table->lock);
  pthread_mutex_unlock(&table->lock);
  work->has_unlocked = true;
  if (work->early_notes)
    notes_report(work->early_notes);

  bool waits = !work->queue && (wait == WAIT_ALWAYS || (wait == WAIT_IF_COPIED && copies));
  if (waits && copies)
    defer_downloads(work);
  struct error *failure = copies ? run_transfers(work) : NULL;
  if (work->late_notes)
    notes_report(work->late_notes);
  if (work->released)
    failure = error_first(failure, release_blocks(work, waits));
  if (waits)
    failure = error_first(failure, TRACED(device_wait(table->device, NULL), TRACE_WAIT, table->device,
                                          .site = work->site, .routine = work->routine, .is_implicit = true));
  if (copies) {
    if (!failure)
      store_changes(work->mapper);
    land(work, failure != NULL);
  }
  device_give_near(table->device, work->spent_near);
  if (work->claims)
    claims_release(work->claims);
  return error ? error_first(error, failure) : failure;
}
