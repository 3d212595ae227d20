"""Which GPU each of Dask's workers takes."""

import sys
import types

import pytest

import zlane
import zlane._dask


def test_each_dask_worker_takes_a_gpu_of_its_own(monkeypatch):
    def choice(name, *workers):
        instances = [types.SimpleNamespace(name=worker) for worker in workers]
        module = types.SimpleNamespace(Worker=types.SimpleNamespace(_instances=instances))
        monkeypatch.setitem(sys.modules, "distributed", module)
        return zlane._dask.own_device(name)

    problems = {"cuda:0": "", "cuda:1": "too old", "cuda:2": "", "vulkan:0": "", "cpu": ""}
    listed = [zlane.DeviceInfo(name, "", 32, 0, False, problem) for name, problem in problems.items()]
    monkeypatch.setattr("zlane._dask.devices", lambda: listed)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert [choice("cuda", number) for number in range(3)] == ["cuda:0", "cuda:2", "cuda:0"]
    assert [choice("cuda"), choice("cuda", 0, 1), choice("cuda", "tcp://worker")] == ["cuda"] * 3
    assert [choice("cuda:0", 1), choice("cpu", 1)] == ["cuda:0", "cpu"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,0")
    assert choice("cuda", 1) == "cuda"


def test_a_real_dask_worker_knows_its_number():
    distributed = pytest.importorskip("distributed")

    def choose_among_two():
        zlane._dask.devices = lambda: [zlane.DeviceInfo(f"vulkan:{i}", "", 32, 0, False, "") for i in (0, 1)]
        zlane._dask.os.environ.pop("CUDA_VISIBLE_DEVICES", None)
        return zlane._dask.own_device("vulkan")

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert sorted(client.run(choose_among_two).values()) == ["vulkan:0", "vulkan:1"]
