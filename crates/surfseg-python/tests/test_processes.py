"""Pickles, other processes and Ctrl-C."""

import multiprocessing
import pickle
import signal
import sys
import threading
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster

import surfseg


@pytest.mark.parametrize("name", ["load", "features", "march", "mdl", "relax"])
def test_a_pickled_result_needs_no_file_and_saves_the_same(name, roof_file, tmp_path):
    result = surfseg.stage(name, roof_file, sigma=0.01, scale=1)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    roof_file.unlink()
    result.save(tmp_path / "a.ply")
    copy.save(tmp_path / "b.ply")
    assert (tmp_path / "a.ply").read_bytes() == (tmp_path / "b.ply").read_bytes()
    assert copy.summary == result.summary


def test_scans_and_geodesics_pickle(roof):
    scan = pickle.loads(pickle.dumps(surfseg.Scan(*roof)))
    copy = pickle.loads(pickle.dumps(surfseg.geodesic(scan, start=0)))
    assert copy.distances[39] == pytest.approx(10, rel=0.01)
    assert np.array_equal(copy["distance"], copy.distances)


def test_a_folder_of_tiles_runs_on_dask(height_field, tmp_path):
    tiles = [tmp_path / f"{ridge}.npy" for ridge in [3, 4, 6]]
    for tile in tiles:
        np.save(tile, height_field(40, lambda x, y, at=int(tile.stem): -0.5 * abs(x - at))[0])
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    loopback = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, **local, **loopback) as cluster, Client(cluster) as client:
        results = client.gather(client.map(surfseg.segment, tiles, shapes="plane", threads=1))
        with pytest.raises(surfseg.Error, match="sigma"):
            client.submit(surfseg.segment, tiles[0], sigma=-1).result()
    for tile, result in zip(tiles, results, strict=True):
        assert np.array_equal(result.labels, surfseg.segment(tile, shapes="plane").labels)
        assert result.table["shape"] == ["plane", "plane"]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_process_forked_after_a_call_can_call(roof):
    labels = surfseg.segment(*roof).labels
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(surfseg.segment, roof).get(120).labels, labels)


def test_another_thread_runs_during_a_call_and_ctrl_c_stops_it(height_field, roof, tmp_path):
    scan = surfseg.Scan(height_field(700, lambda x, y: np.sin(x) * np.cos(y))[0])
    cache = surfseg.Cache(tmp_path)

    def interrupt_after_the_first_step():
        while not cache.entries():
            time.sleep(0.002)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_after_the_first_step, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        surfseg.segment(scan, cache=cache, threads=1)
    signal.signal(signal.SIGINT, previous)
    assert "segmentation" not in [entry.part for entry in cache.entries()]
    assert surfseg.segment(*roof).summary["segments"] == 2


def test_the_command_reports_its_version_and_wrong_usage(command):
    assert command("--version").stdout.split() == ["surfseg", surfseg.__version__]
    assert command("segment").returncode == 2
