"""How many threads and how much memory a process is allowed."""

import os
import sys

import pytest
from helpers.processes import output_of

from fastlife._shared import machine


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "_ROOT", tmp_path)
    monkeypatch.delenv("PYTHON_CPU_COUNT", raising=False)
    caches = machine.total_memory, machine._cpu_quotas
    for cache in caches:
        cache.cache_clear()
    yield write
    for cache in caches:
        cache.cache_clear()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no cgroups")
@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/slurm/job/step\n",
            "sys/fs/cgroup/slurm/job/step/memory.max": "max\n",
            "sys/fs/cgroup/slurm/job/step/cpu.max": "max 100000\n",
            "sys/fs/cgroup/slurm/job/memory.max": "5000000\n",
            "sys/fs/cgroup/cpu.max": "50000 100000\n",
        },
        {
            "proc/self/cgroup": "4:memory:/job\n3:cpu,cpuacct:/job\n1:name=systemd:/\n",
            "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "5000000\n",
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
            "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": "100000\n",
            "sys/fs/cgroup/cpu/job/cpu.cfs_period_us": "100000\n",
        },
    ],
    ids=["version 2", "version 1"],
)
def test_limits_anywhere_above_the_process(cgroups, files):
    cgroups(files)
    assert (machine.usable_cores(), machine.total_memory()) == (1, 5_000_000)


@pytest.fixture
def eight_free_cores(monkeypatch):
    monkeypatch.setattr(machine, "usable_cores", lambda: 8)
    for name in ("_taken", "_taken_alone", "_rest_until"):
        monkeypatch.setattr(machine, name, 0.0)
    monkeypatch.setattr(machine, "_rest", machine._FIRST_REST)
    monkeypatch.setattr(machine, "_openmp_cap", 8)
    for name in ("FASTLIFE_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("ours", "openmp", "threads"),
    [("", "", 8), ("", "3", 3), ("", "2,1", 2), ("", "99", 8), ("", "x", 8), ("5", "1", 5)],
)
def test_openmp_caps_the_default(eight_free_cores, monkeypatch, ours, openmp, threads):
    monkeypatch.setenv("FASTLIFE_NUM_THREADS", ours)
    monkeypatch.setenv("OMP_NUM_THREADS", openmp)
    machine._read_openmp_cap()
    assert machine.thread_count(None, 1 << 30) == threads


def test_threads_rest_while_they_gain_nothing(eight_free_cores, monkeypatch):
    monkeypatch.setattr(machine, "perf_counter", lambda: 100.0)
    machine.note_speedup(1, seconds_alone=4)
    assert machine.thread_count(None, 1 << 30) == 8
    machine.note_speedup(1, seconds_alone=1)
    assert (machine.thread_count(None, 1 << 30), machine.thread_count(4, 1 << 30)) == (1, 4)
    monkeypatch.setattr(machine, "perf_counter", lambda: 101.0)
    assert machine.thread_count(None, 1 << 30) == 8


@pytest.mark.parametrize(("poor_in_100", "least", "most"), [(10, 0.95, 1), (100, 0, 0.05)])
def test_threads_rest_long_only_while_the_cores_stay_busy(
    eight_free_cores, monkeypatch, poor_in_100, least, most
):
    now, threaded, calls = 0.0, 0, 20_000
    monkeypatch.setattr(machine, "perf_counter", lambda: now)
    for _ in range(calls):
        now += 0.001
        if machine.thread_count(None, 1 << 30) > 1:
            is_poor = threaded // 15 % (100 // poor_in_100) == 0
            machine.note_speedup(0.001, 0.001 if is_poor else 0.002)
            threaded += 1
    assert least <= threaded / calls <= most


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_openmp_is_read_at_the_start_and_in_a_forked_child():
    code = """
        import os, fastlife
        from fastlife._shared.machine import default_workers
        os.environ["OMP_NUM_THREADS"] = "1"  # as a local Dask client does
        child = os.fork() or os._exit(default_workers())
        print(default_workers(), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    variables = {"PYTHON_CPU_COUNT": "6", "OMP_NUM_THREADS": "", "FASTLIFE_NUM_THREADS": ""}
    assert output_of(code, **variables) == "6 1"


def test_python_cpu_count(monkeypatch):
    monkeypatch.setenv("PYTHON_CPU_COUNT", "default")
    assert 1 <= machine.usable_cores() <= os.cpu_count()
    monkeypatch.setenv("PYTHON_CPU_COUNT", "1")
    assert machine.usable_cores() == 1
