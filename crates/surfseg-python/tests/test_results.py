"""Results, beside those of the command line."""

import doctest

import numpy as np
import pandas as pd
import pytest

import surfseg


def test_the_example_in_the_docstring():
    assert doctest.testmod(surfseg) == (0, 4)


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("segment", {}, []),
        ("segment", {"shapes": ["plane"], "sigma": 0.01}, ["--shapes=plane", "--sigma=0.01"]),
        ("segment", {"method": "paper", "segments": 5}, ["--method=paper", "--segments=5"]),
        ("curvature", {"scale": np.float32(1)}, ["--scale=1"]),
        ("geodesic", {"start": np.int64(7)}, ["--from=7"]),
    ],
)
def test_values_equal_the_command_lines(name, options, flags, roof, roof_file, command, tmp_path):
    assert command(name, roof_file, *flags, "-o", tmp_path / "out.npy").returncode == 0
    for source in [roof, [roof_file], [surfseg.read(roof_file)]]:
        result = getattr(surfseg, name)(*source, threads=1, **options)
        values = result.distances if name == "geodesic" else result.labels
        assert np.array_equal(values, np.load(tmp_path / "out.npy"))


def test_a_roof_is_two_planes_with_their_measures(roof):
    result = surfseg.segment(*roof)
    table = pd.DataFrame(result.table)
    assert table["shape"].tolist() == ["plane", "plane"]
    assert table["points"].tolist() == np.bincount(result.labels).tolist()
    assert np.allclose(table["dip"], np.degrees(np.arctan(0.5)), atol=0.1)
    assert result["deviation"].std() == pytest.approx(0.005, rel=0.2)
    assert result.categories["shape"][result["shape"][0]] == "plane"
    assert result.face_labels.shape == (len(roof[1]),)
    [(outer, holes)] = result.outlines[0]
    assert (outer.shape, holes) == ((4, 3), [])
    assert np.allclose(outer.mean(axis=0), [5e5 + 7, 5.4e6 + 5, -1.5], atol=0.1)


def test_a_hill_is_a_dome(height_field):
    result = surfseg.curvature(*height_field(40, lambda x, y: -((x - 5) ** 2 + (y - 5) ** 2) / 20))
    middle = 20 * 40 + 20
    assert result.categories["class"][result.labels[middle]] == "dome"
    assert abs(result["k1"][middle]) == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize("extension", ["npy", "ply", "csv", "vtp", "dxf", "png", "surfseg"])
def test_files_equal_the_command_lines(extension, roof_file, command, tmp_path):
    ours, theirs = (tmp_path / f"{name}.{extension}" for name in ["ours", "theirs"])
    surfseg.segment(roof_file).save(ours)
    assert command("segment", roof_file, "-o", theirs).returncode == 0
    # A PLY header may name the command.
    assert (
        ours.read_bytes().split(b"end_header")[-1] == theirs.read_bytes().split(b"end_header")[-1]
    )


def test_pictures_and_the_viewer(roof, tmp_path):
    result = surfseg.segment(*roof, shapes="plane")
    assert result._repr_png_().startswith(b"\x89PNG")
    picture = result.png("deviation", view=(0, 90), size=(300, 200))
    assert np.frombuffer(picture, ">u4", 2, 16).tolist() == [300, 200]
    result.save(tmp_path / "page.html")
    assert "surfseg.segment('surface', shapes='plane')" in (tmp_path / "page.html").read_text()


def test_stages_chain_in_memory_and_through_files(roof_file, tmp_path):
    whole = surfseg.segment(roof_file, tolerance=0.05)
    features = surfseg.stage("features", roof_file)
    cells = surfseg.stage("march", features)
    cells.save(tmp_path / "march.surfseg")
    for source in [cells, surfseg.read(roof_file, tmp_path / "march.surfseg")]:
        chained = surfseg.segment(source, tolerance=0.05)
        assert np.array_equal(chained.labels, whole.labels)
        assert "partition" not in [step.name for step in chained.steps]
    assert "partition" in [step.name for step in whole.steps]


def test_the_cache_is_reused_listed_and_cleared(roof, tmp_path):
    cache = surfseg.Cache(tmp_path / "cache")
    first, second = (surfseg.segment(*roof, cache=cache, sigma=sigma) for sigma in [0.005, 0.006])
    assert not any(step.reused for step in first.steps)
    assert {step.name for step in second.steps if step.reused} >= {"planes", "partition"}
    assert [entry.part for entry in cache.entries()].count("segmentation") == 2
    assert cache.clear() and not cache.entries()


def test_errors_carry_the_command_lines_messages(roof_file, command, tmp_path):
    broken = tmp_path / "broken.off"
    broken.write_text("OFF\n3 1 0\n0 0 0\n")
    for kind, path, options, flags in [
        (FileNotFoundError, tmp_path / "absent.ply", {}, []),
        (surfseg.Error, broken, {}, []),
        (surfseg.Error, roof_file, {"sigma": -1}, ["--sigma=-1"]),
    ]:
        with pytest.raises(kind) as caught:
            surfseg.segment(path, **options)
        assert command("segment", path, *flags).stderr.strip() == f"error: {caught.value}"


def test_mistakes_are_refused_by_name(roof_file):
    with pytest.raises(TypeError, match="no option 'tolerance'"):
        surfseg.curvature(roof_file, tolerance=1)
    with pytest.raises(TypeError, match="faces"):
        surfseg.segment(roof_file, [[0, 1, 2]])
    with pytest.raises(surfseg.Error, match="no vertex -1"):
        surfseg.geodesic(roof_file, start=-1)
    with pytest.raises(surfseg.Error, match="no value for stage"):
        surfseg.stage("marsh", roof_file)
    before = roof_file.read_bytes()
    with pytest.raises(surfseg.Error, match="input"):
        surfseg.segment(roof_file).save(roof_file)
    assert roof_file.read_bytes() == before
