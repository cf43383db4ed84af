// What the markers of model/shapes.h, and the plugin's placement, mean on a device: calls of the prelude.
//
// A function has up to three groups: `gang`, which in a routine is whatever group called it, `row`, and `own`.
#include "plugin/print/printer.h"

#include "format/kernels.h"
#include "format/launch.h"
#include "plugin/device/trips.h"

namespace gpuld {

static const std::map<tree_code, const char *> combiners = {
    {PLUS_EXPR, "Add"},      {MULT_EXPR, "Multiply"}, {MIN_EXPR, "Minimum"}, {MAX_EXPR, "Maximum"},
    {BIT_AND_EXPR, "And"},   {BIT_IOR_EXPR, "Or"},    {BIT_XOR_EXPR, "Xor"}, {TRUTH_ANDIF_EXPR, "And"},
    {TRUTH_ORIF_EXPR, "Or"}, {EQ_EXPR, "Equal"},      {NE_EXPR, "Xor"}};

Text Printer::group(Mode level) {
  return level == MODE_GANG ? "gang" : level == MODE_WORKER ? "row" : "own";
}

Text Printer::outer_group(size_t span) const {
  return group(code.spans[code.spans[span].parent].mode);
}

Text Printer::share_of(size_t span) {
  const LoopShape &shape = code.spans[span].shape();
  Text share = shape.levels & LEVEL_GANG
                   ? text("share_of_gangs(gang, ", shape.gang_dimension, ", ", shape.is_in_gang_loop, ")")
                   : "Share{0, 1}";
  Text outer = outer_group(span);
  if (!code.spreads(span))
    return share;
  return shape.levels & LEVEL_VECTOR ? text("within(", share, ", ", outer, ".rank, ", outer, ".size)")
                                     : text("within(", share, ", ", outer, ".row, ", outer, ".rows)");
}

static Text stamp_name(size_t span, const Text &variable) {
  return text(variable, "_stamp", span);
}

Text Printer::enter(gcall *marker) {
  size_t span = code.span_of_loop(number_at(marker, 0));
  int axes = code.spans[span].shape().axes;
  declarations += text("Share shares", span, "[3]; u64 round", span, "; ");
  Text all = axes ? "" : text("shares", span, "[0] = ", share_of(span), "; ");
  std::vector<Text> counts;
  for (int axis = 0; axis < axes; axis++) {
    all += text("shares", span, "[", axis, "] = share_of_axis(", axis, "); ");
    counts.push_back("(u64)" + value(gimple_call_arg(marker, axis + 1)));
  }
  if (axes && site->note_flags & KERNEL_SHAPES_NEST)
    all += text("if (launch.is_shapeless) { u64 counts[] = {", listed(counts), "}; shape_nest(shares", span,
                ", counts, ", axes, "); } ");
  for (tree variable : placement.merged[span]) {
    Text name = local(variable), stamp = stamp_name(span, name);
    declarations += text("u64 ", stamp, "; ", type_text(TREE_TYPE(variable)), " ", stamp, "_before; ");
    all += text(stamp, " = 0; ", stamp, "_before = ", name, "; ");
  }
  return text(all, "round", span, " = 1;");
}

// A write by a callee leaves no stamp, and shows only as a change.
Text Printer::leave(gcall *marker) {
  size_t span = code.span_of_loop(number_at(marker, 0));
  Text all;
  for (tree variable : placement.merged[span]) {
    Text name = local(variable), stamp = stamp_name(span, name);
    all += text(name, " = latest(", outer_group(span), ", ", stamp, " ? ", stamp, " : differ(", name, ", ", stamp,
                "_before), ", name, "); ");
    uses_exchange = true;
  }
  return all.empty() ? all : "HERE(\"\"); " + all;
}

Text Printer::stamps() {
  tree target = gimple_get_lhs(statement), variable = target ? code.variable_at(target) : NULL_TREE;
  Text all;
  for (size_t span = code.span_of(statement); span && variable && DECL_P(variable); span = code.spans[span].parent)
    if (placement.merged[span].count(variable))
      all += text(" ", stamp_name(span, local(variable)), " = round", span, ";");
  return all;
}

Text Printer::total(gcall *marker) {
  tree type = gimple_call_return_type(marker);
  size_t index = number_at(marker, 0);
  if (!check_type(type))
    return "";
  Text own = type_text(type), how = text(combiners.at(static_cast<tree_code>(number_at(marker, 1))), "()");
  Text part = text("(", own, ")", value(gimple_call_arg(marker, 2))),
       identity = text("(", own, ")", value(gimple_call_arg(marker, 3))), result;
  if (marker_of(marker) == MARK_COMBINE) {
    size_t span = code.span_of_loop(index);
    if (!(code.spans[span].shape().levels & LEVEL_VECTOR))
      part = text(outer_group(span), ".lane == 0 ? ", part, " : ", identity);
    result = text("across(", outer_group(span), ", ", how, ", ", part, ")");
  } else {
    if (total_offsets.insert({index, totals_size}).second)
      totals_size += ROUND_UP(int_size_in_bytes(type), SLOT_SIZE);
    result = text(marker_of(marker) == MARK_DEPOSIT ? "deposit(gang, " : "collect(", "launch, Column{",
                  total_offsets[index], ", totals_size}, ", how, ", ", part, ", ", identity, ")");
  }
  uses_exchange = true;
  return "HERE(\"\"); " + with_result(marker, result, own);
}

Text Printer::reserve(const Room &room, const Text &size, const Text &what) {
  Text owner = group(room.mode);
  uses_exchange |= room.mode != MODE_THREAD && !(site && room.near && tree_fits_uhwi_p(room.size));
  if (may_lead())
    return text("reserve_for_team(leads, own, ", room_name(room), ", ", size, ", ", what, ")");
  return text("reserve(", owner, ", ", owner, ".stack, ", room_name(room), ", ", size, ", ", what, ")");
}

// A room lasts until its function returns.
Text Printer::room_call(gcall *call) {
  auto room = std::find_if(rooms.begin(), rooms.end(), [&](const Room &one) { return one.statement == call; });
  if (room == rooms.end())
    return gimple_call_lhs(call) ? store(gimple_call_lhs(call), "nullptr") : "";
  if (gimple_call_builtin_p(call, BUILT_IN_ALLOCA) && bb_loop_depth(gimple_bb(call)) > (site ? 1 : 0))
    refuse("device code cannot call 'alloca' in a loop", "declare an array of variable length");
  Text what = marker_of(call) ? value(gimple_call_arg(call, 1)) : "(pointer)\"an array of variable size\"";
  return "HERE(\"\"); " + with_result(call, reserve(*room, value(gimple_call_arg(call, 0)), what), "pointer");
}

// The launch gives such a loop about as many threads as it has iterations.
bool Printer::is_brief(size_t span) const {
  return code.spans[span].shape().levels & LEVEL_GANG && !(code.kernel && code.kernel->flags & KERNEL_REDUCES);
}

bool Printer::counts_rounds(gcall *marker) const {
  size_t span = code.span_of_loop(number_at(marker, 0));
  const LoopShape &shape = code.spans[span].shape();
  // clang counts for itself with a constant stride, and a count that only the device knows is mostly small.
  bool is_long = shape.levels & LEVEL_GANG ||
                 (code.kernel && !code.kernel->dimensions[GOMP_DIM_VECTOR] && !may_lack_counts(site->trip));
  return is_long && !is_brief(span) && shape.levels & LEVEL_VECTOR && shape.axes <= 1 && is_light(span);
}

// A thread mostly has one round along x. What clang would compute ahead of that loop would only take up registers.
Text Printer::pin_outer_axes(size_t span) {
  Text positions[3], all;
  for (gimple *one : code.statements)
    if (code.spans[span].shape().axes > 1 && marker_of(one) == MARK_START && code.span_of(one) == span)
      positions[number_at(one, 1)] = value(gimple_call_lhs(one));
  for (int axis = 1; axis < code.spans[span].shape().axes; axis++)
    all += text(positions[axis], " = varying_with(", positions[axis], ", ", positions[0], "); ");
  return all;
}

Text Printer::unroll(gcall *marker) {
  unrolled.insert(gimple_bb(marker));
  return text("_Pragma(\"unroll\") for (;;) { goto b", gimple_bb(marker)->index, "_body; b", gimple_bb(marker)->index,
              "_again:; } b", gimple_bb(marker)->index, "_body:;");
}

// A round beyond the nest's end is skipped, and does not end the loop, so that the loads of all rounds can go first.
Text Printer::sized_marker_text(gcall *marker) {
  size_t axis = number_at(marker, 1);
  Text place = text("place", axis), turn = text("turn", axis), counter = text("launch.origins[", axis, "] + ", place);
  auto is_within = [](size_t along) { return text("(place", along, " < launch.counts[", along, "])"); };
  auto go_on = [&] {
    return with_result(marker, "(" + counter + ")", "u64") + " round1 = " + value(gimple_call_lhs(marker)) + " + 1;";
  };
  switch (marker_of(marker)) {
  case MARK_START:
    declarations += text("u32 ", place, ", ", turn, "; ");
    return text(place, " = first_place(", axis, ", ", rounds[axis], "); ", turn, " = 0; ", go_on());
  case MARK_BEGINS:
    return with_result(marker, axis == 2 ? is_within(axis) : "true", "u8");
  case MARK_IS_WITHIN:
    return (rounds[axis] > 1 ? unroll(marker) : "") + with_result(marker,
                                                                  axis ? "true"
                                                                  : code.spans[1].shape().axes > 1
                                                                      ? "(" + is_within(0) + " & " + is_within(1) + ")"
                                                                      : is_within(0),
                                                                  "u8");
  case MARK_ADVANCE:
    return text(place, " += block_size(", axis, "); ", go_on());
  default:
    return with_result(marker, rounds[axis] > 1 ? text("(++", turn, " < ", rounds[axis], ")") : "false", "u8");
  }
}

Text Printer::marker_text(gcall *marker) {
  if (site && site->note_flags & KERNEL_SIZED && marker_of(marker) >= MARK_START && marker_of(marker) <= MARK_GOES_ON)
    return sized_marker_text(marker);
  auto argument = [&](unsigned index) { return value(gimple_call_arg(marker, index)); };
  auto span = [&] { return code.span_of_loop(number_at(marker, 0)); };
  auto share = [&] { return text("shares", span(), "[", number_at(marker, 1), "]"); };
  auto go_to = [&](const Text &position) {
    return with_result(marker, position, "u64") +
           text(" round", span(), " = ", value(gimple_call_lhs(marker)), " + 1;");
  };
  switch (marker_of(marker)) {
  case MARK_ARRANGE_GANGS:
    return text("arrange_gangs(gang, ", argument(0), ", ", argument(1), ");");
  case MARK_ENTER:
    return enter(marker);
  case MARK_LEAVE:
    return leave(marker);
  case MARK_START:
    return go_to(share() + ".start");
  case MARK_BEGINS:
    if (!counts_rounds(marker))
      return with_result(marker, text("(", argument(2), " < ", argument(3), ")"), "u8");
    declarations += text("u64 left", span(), "; ");
    return text("if (", argument(2), " < ", argument(3), ") left", span(), " = rounds_of(", share(), ", ", argument(3),
                "); ", with_result(marker, text("(", argument(2), " < ", argument(3), ")"), "u8"));
  case MARK_GOES_ON:
    return with_result(marker,
                       counts_rounds(marker) ? text("(--left", span(), " != 0)")
                                             : text("(", argument(2), " < ", argument(3), ")"),
                       "u8");
  case MARK_IS_WITHIN:
    return (number_at(marker, 1) ? "" : pin_outer_axes(span())) + with_result(marker, "true", "u8");
  case MARK_ADVANCE:
    return go_to(text(is_brief(span()) ? "opaque" : "", "(", argument(2), " + ", share(), ".stride)"));
  case MARK_UNROLL:
    return unroll(marker);
  case MARK_COMBINE:
  case MARK_DEPOSIT:
  case MARK_COLLECT:
    return total(marker);
  case MARK_IS_FIRST:
    return with_result(
        marker,
        text("(", outer_group(span()), code.spans[span()].shape().levels & LEVEL_VECTOR ? ".rank" : ".row", " == 0)"),
        "u8");
  case MARK_IS_ONLY_GANG:
    return with_result(marker, "is_only_gang(gang)", "u8");
  case MARK_IS_LAST_BLOCK:
    return "HERE(\"\"); " + with_result(marker, "is_last_block(launch)", "u8");
  case MARK_IS_FIRST_GANG:
    return with_result(marker, "is_first_in_block(gang)", "u8");
  default:
    return "";
  }
}

Text Printer::lend(const Variables &lent, const Text &call) {
  Text before, after, owner = group(mode());
  for (tree variable : lent) {
    Text shared =
        text("*(", blob_text(int_size_in_bytes(TREE_TYPE(variable)), TYPE_ALIGN_UNIT(TREE_TYPE(variable))), " *)");
    before += text(shared, room_name(*room_of(variable)), "_at = ", shared, "&", local(variable), "; ");
    after += text(shared, "&", local(variable), " = ", shared, room_name(*room_of(variable)), "_at; ");
  }
  Text wait = "synchronise(" + owner + "); ";
  return lent.empty()
             ? call
             : text("HERE(\"\"); ", wait, "if (", owner, ".rank == 0) { ", before, "} ", wait, call, " ", wait, after);
}

} // namespace gpuld
