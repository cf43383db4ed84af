"""acc_prof.h."""

import pytest

from support import Project, checks, each_check

RECORDER = r"""
    #include <acc_prof.h>
    #include <string.h>
    static const char *const names[] = {"", "init(", ")", "shutdown(", ")", "exit", "create", "delete", "alloc", "free",
      "enter(", ")", "exit(", ")", "update(", ")", "compute(", ")", "launch(", ")", "up(", ")", "down(", ")", "wait(",
      ")"};
    static struct { acc_prof_info what; acc_event_info event; acc_api_info api; char name[16]; } seen[99];
    static int count;
    static char story[999];

    static void record(acc_prof_info *what, acc_event_info *event, acc_api_info *api) {
      seen[count].what = *what, seen[count].event = *event, seen[count].api = *api;
      if (event->other_event.valid_bytes == sizeof event->data_event && what->event_type != acc_ev_enqueue_launch_start
          && what->event_type != acc_ev_enqueue_launch_end && event->data_event.var_name)
        strcpy(seen[count].name, event->data_event.var_name);
      count++;
      if (*story && story[strlen(story) - 1] != '(' && *names[what->event_type] != ')') strcat(story, " ");
      strcat(story, names[what->event_type]);
    }
    static void stop(void) {
      for (int event = 1; event < acc_ev_last; event++) acc_prof_unregister(event, record, acc_reg);
    }
    static void start(void) {
      acc_init(acc_device_default);
      count = *story = 0;
      for (int event = 1; event < acc_ev_last; event++) acc_prof_register(event, record, acc_reg);
    }
    static int first(acc_event_t type) {
      int i = 0;
      while (i < count && seen[i].what.event_type != type) i++;
      return i;
    }
    #define EXPECT_STORY(wanted) (stop(), puts(story), EXPECT(strcmp(story, wanted), 0))
    """

EVENTS = checks(
    "events.c",
    r"""
    #include "recorder.h"
    #include <pthread.h>
    static double a[4096];

    CHECK(a_compute_construct_tells_its_whole_story) {
      start();
      int line = __LINE__ + 1;
      #pragma acc parallel loop copy(a) num_gangs(3) vector_length(64)
      for (int i = 0; i < 4096; i++) a[i] = i;
      EXPECT_STORY("compute(enter(alloc create up()) launch() exit(down() delete free wait()))");
      for (int i = 0; i < count; i++) {
        EXPECT(seen[i].what.line_no, line);
        EXPECT(strcmp(seen[i].what.src_file, "events.c") | strcmp(seen[i].what.func_name, __func__), 0);
        EXPECT(seen[i].event.event_type, seen[i].what.event_type);
        EXPECT(seen[i].event.other_event.parent_construct, acc_construct_parallel);
        EXPECT(seen[i].what.device_type, acc_device_nvidia);
        EXPECT(seen[i].what.async, acc_async_sync);
      }
      EXPECT(seen[first(acc_ev_compute_construct_start)].event.other_event.implicit, 0);
      EXPECT(seen[first(acc_ev_enter_data_start)].event.other_event.implicit, 1);
      EXPECT(seen[first(acc_ev_wait_start)].event.other_event.implicit, 1);
      int launch = first(acc_ev_enqueue_launch_start), gpu = seen[launch].api.device_api == acc_device_api_cuda;
      EXPECT(seen[launch].event.launch_event.num_gangs, gpu ? 3 : 1);
      EXPECT(seen[launch].event.launch_event.vector_length, gpu ? 64 : 1);
      EXPECT(strlen(seen[launch].event.launch_event.kernel_name) > 0, 1);
    }

    CHECK(data_events_name_the_variable_and_both_copies) {
      void *device;
      start();
      #pragma acc data copy(a)
      device = acc_deviceptr(a);
      EXPECT_STORY("enter(alloc create up() wait()) exit(down() delete free wait())");
      acc_event_t types[] = {acc_ev_create, acc_ev_enqueue_upload_end, acc_ev_enqueue_download_start, acc_ev_delete};
      for (int i = 0; i < 4; i++) {
        acc_data_event_info *data = &seen[first(types[i])].event.data_event;
        EXPECT(strcmp(seen[first(types[i])].name, "a"), 0);
        EXPECT(data->bytes, sizeof a);
        EXPECT(data->host_ptr == a && data->device_ptr == device, 1);
        EXPECT(data->parent_construct, acc_construct_data);
        EXPECT(data->implicit, 0);
      }
    }

    CHECK(a_variable_in_no_clause_is_implicit) {
      start();
      #pragma acc parallel loop
      for (int i = 0; i < 4096; i++) a[i] = i;
      stop();
      EXPECT(seen[first(acc_ev_create)].event.data_event.implicit, 1);
    }

    CHECK(directives_give_their_kind_and_queue) {
      start();
      #pragma acc enter data create(a)
      #pragma acc update device(a) async(7)
      #pragma acc host_data use_device(a)
      EXPECT(acc_hostptr(a) != 0, 1);
      #pragma acc wait(7)
      #pragma acc exit data delete(a)
      EXPECT_STORY("enter(alloc create) update(up()) wait() exit(delete free)");
      EXPECT(seen[first(acc_ev_create)].event.other_event.parent_construct, acc_construct_enter_data);
      EXPECT(seen[first(acc_ev_wait_end)].event.other_event.parent_construct, acc_construct_wait);
      EXPECT(seen[first(acc_ev_wait_end)].event.other_event.implicit, 0);
      EXPECT(seen[first(acc_ev_free)].event.other_event.parent_construct, acc_construct_exit_data);
      int upload = first(acc_ev_enqueue_upload_start);
      EXPECT(seen[upload].event.other_event.parent_construct, acc_construct_update);
      EXPECT(seen[upload].what.async, 7);
      EXPECT(seen[upload].api.async_handle == acc_get_cuda_stream(7), 1);
      EXPECT(seen[upload].api.context_handle == acc_get_current_cuda_context(), 1);
    }

    CHECK(routines_report_too) {
      start();
      void *block = acc_malloc(64);
      acc_memcpy_to_device(block, a, 64);
      acc_free(block);
      acc_create(a, 8);
      acc_copyout(a, 8);
      EXPECT_STORY("alloc up() free enter(alloc create) exit(down() delete free wait())");
      EXPECT(seen[0].event.data_event.device_ptr == block, 1);
      for (int i = 0; i < count; i++) {
        EXPECT(seen[i].event.other_event.parent_construct, acc_construct_runtime_api);
        EXPECT(seen[i].what.line_no, -1);
      }
    }

    CHECK(a_device_shuts_down_and_starts) {
      start();
      acc_shutdown(acc_device_nvidia);
      acc_init(acc_device_nvidia);
      EXPECT_STORY("shutdown() init()");
    }

    static char order[20];
    static void one(acc_prof_info *what, acc_event_info *event, acc_api_info *api) { strcat(order, "1"); }
    static void two(acc_prof_info *what, acc_event_info *event, acc_api_info *api) { strcat(order, "2"); }
    static void *wait_once(void *unused) { acc_wait_all(); return 0; }
    #define EXPECT_CALLS(wanted) (*order = 0, wait_once(0), EXPECT(strcmp(order, wanted), 0))
    #define BOTH(change, callback) \
      (change(acc_ev_wait_start, callback, acc_reg), change(acc_ev_wait_end, callback, acc_reg))

    CHECK(callbacks_nest_count_and_toggle) {
      BOTH(acc_prof_register, one), BOTH(acc_prof_register, two), BOTH(acc_prof_register, one);
      EXPECT_CALLS("1221");
      acc_prof_unregister(acc_ev_wait_start, two, acc_toggle);
      EXPECT_CALLS("121");
      acc_prof_unregister(acc_ev_wait_end, 0, acc_toggle);
      EXPECT_CALLS("1");
      acc_prof_unregister(acc_ev_none, 0, acc_toggle);
      EXPECT_CALLS("");
      acc_prof_register(acc_ev_none, 0, acc_toggle);
      acc_prof_register(acc_ev_wait_end, 0, acc_toggle);
      acc_prof_register(acc_ev_wait_start, two, acc_toggle);
      acc_prof_unregister(acc_ev_none, 0, acc_toggle_per_thread);
      EXPECT_CALLS("");
      pthread_t other;
      pthread_create(&other, 0, wait_once, 0);
      pthread_join(other, 0);
      EXPECT(strcmp(order, "1221"), 0);
      acc_prof_register(acc_ev_none, 0, acc_toggle_per_thread);
      BOTH(acc_prof_unregister, one), BOTH(acc_prof_unregister, two);
      EXPECT_CALLS("11");
      BOTH(acc_prof_unregister, one);
      EXPECT_CALLS("");
    }

    static void *kept;
    static void keep(acc_prof_info *what, acc_event_info *event, acc_api_info *api) {
      kept = event->other_event.tool_info;
      event->other_event.tool_info = a;
    }
    CHECK(tool_info_lasts_from_start_to_end) {
      BOTH(acc_prof_register, keep);
      wait_once(0);
      BOTH(acc_prof_unregister, keep);
      EXPECT(kept == a, 1);
    }

    static int present;
    static void ask(acc_prof_info *what, acc_event_info *event, acc_api_info *api) {
      present += acc_is_present(a, 8);
      acc_wait_all();
    }
    CHECK(a_callback_may_ask_the_runtime_and_causes_no_events) {
      start();
      acc_prof_register(acc_ev_create, ask, acc_reg);
      acc_create(a, 8);
      acc_prof_unregister(acc_ev_create, ask, acc_reg);
      EXPECT_STORY("enter(alloc create)");
      acc_delete(a, 8);
      EXPECT(present, 1);
    }

    CHECK(openmp_constructs_are_not_reported) {
      start();
      #pragma omp target map(a)
      a[0] = 1;
      EXPECT_STORY("");
    }
    """,
    "-acc -mp=gpu -O2",
    {"recorder.h": RECORDER},
)


@each_check(EVENTS)
def test_events(device, check):
    device.check(EVENTS, check)


TOOLS = Project(
    {
        "tool.c": r"""
        #include <acc_prof.h>
        #include <stdio.h>
        static void show(acc_prof_info *what, acc_event_info *event, acc_api_info *api) {
          printf(NAME "%d ", what->event_type);
        }
        void acc_register_library(acc_prof_reg add, acc_prof_reg remove, acc_prof_lookup lookup) {
          add(acc_ev_device_init_start, show, acc_reg);
          add(acc_ev_compute_construct_start, show, acc_reg);
          add(acc_ev_runtime_shutdown, show, acc_reg);
        }
        """,
        "main.c": """
        #include <acc_prof.h>
        int main(int count, char **words) {
          if (count > 1) acc_prof_register(acc_ev_last, 0, acc_reg);
          #pragma acc serial copy(count)
          count = 0;
          return count;
        }
        """,
    },
    """
    for name in a b; do gpuld-cc -shared -DNAME=\\"$name\\" tool.c -o lib$name.so; done
    gpuld-cc -acc -c main.c
    gpuld-cc main.o -o plain
    gpuld-cc main.o -DNAME=\\"c\\" tool.c -o linked
    """,
)


@pytest.mark.devices("emulated")
@pytest.mark.parametrize(
    ("program", "variables", "printed"),
    [
        ("./plain", {}, ""),
        ("./linked", {}, "c1 c16 c5 "),
        ("./plain", {"LD_PRELOAD": "./liba.so"}, "a1 a16 a5 "),
        ("./plain", {"ACC_PROFLIB": "./liba.so; ./libb.so;"}, "a1 b1 a16 b16 a5 b5 "),
    ],
)
def test_a_tool_registers_before_the_first_event(device, program, variables, printed):
    assert device.run(TOOLS, program, **variables).stdout == printed


@pytest.mark.devices("emulated")
@pytest.mark.parametrize(("tool", "cause"), [("./absent.so", "absent.so"), ("libm.so.6", "acc_register_library")])
def test_a_tool_that_cannot_start_is_an_error(device, tool, cause):
    first = device.run(TOOLS, "./plain", status=1, ACC_PROFLIB=tool).stderr.splitlines()[0]
    assert first.startswith("gpuld: ACC_PROFLIB: ")
    assert cause in first


@pytest.mark.devices("emulated")
def test_a_wrong_registration_is_named(device):
    assert "acc_prof_register has no effect: 26 is not an event" in device.run(TOOLS, "./plain", "wrong").stderr
