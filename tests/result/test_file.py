import datetime
import enum
import errno
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from dateutil import tz

from nx_neo import Cover, neo_kmeans
from nx_neo._result.record import Record

VERSION_1 = Path(__file__).with_name("cover-version-1.json")  # never to be rewritten
DAYS = pd.to_datetime(["2024-03-31 00:30:00.000000001", None, "2024-10-27 01:30:00.000000000"])


def full(nodes=(1, "1", (2.5, "é")), row_labels=None):
    """A cover with every field."""
    record = Record.build(
        list(nodes),
        sp.csr_array(([0.0, 1 / 3, 0.75], [1, 0, 1], [0, 1, 3, 3]), shape=(3, 2)),
        history=[np.inf, 0.1],
        converged=False,
        alpha=0,
        beta=0.5,
        centers=np.array([[0.1, 2], [3, 4]], np.float32),
        confidence=np.array([0.5, 0.875, 1]),
        row_labels=row_labels,
    )
    return Cover(replace(record, parents=(0, 4)))


def contents(cover):
    names = "communities nodes history converged alpha beta parents"
    matrices = [m for m in (cover.strength, cover.confidence) if m is not None]
    return (
        [getattr(cover, name) for name in names.split()],
        [(m.data.tolist(), m.indices.tolist(), m.indptr.tolist()) for m in matrices],
        None if cover.centers is None else (cover.centers.dtype, cover.centers.tolist()),
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cover.json"


def reloaded(cover, path):
    cover.save(path)
    return Cover.load(str(path))


@pytest.mark.parametrize(
    "make",
    [
        full,
        lambda: neo_kmeans([[0.0], [1], [10], [11]], 2, 0.25, 0, seed=0),
        lambda: Cover([set(), {1}], [2, 1]),
        lambda: Cover([]),
    ],
)
def test_everything_comes_back(make, path):
    assert contents(reloaded(make(), path)) == contents(make())
    assert os.listdir(path.parent) == [path.name]


def test_version_1_stays_readable():
    cover = Cover.load(VERSION_1)
    assert contents(cover) == contents(full())
    assert cover.row_labels.tolist() == [("a", pd.Timestamp(2024, 1, day)) for day in (1, 2, 3)]


@pytest.mark.parametrize(
    "node",
    [
        *(2**80, 0.1, -np.inf, True, "", '"\0\ud800😀\n', "NaN", (), ((1, "1"), (1.5,))),
        *(np.uint64(2**64 - 1), np.float32(0.1), np.str_("a"), np.bool_(True), np.bytes_(b"\xff")),
        *(np.datetime64(1, "ns"), np.timedelta64(5, "s"), np.complex64(0.1j), np.longdouble(1) / 3),
        *("\ud83d\ude00", ("a\ud83d\ud83d\ude00\ude00",), np.str_("\ud83d\ude00")),
        (np.int8(3), np.float16(np.inf)),
    ],
    ids=ascii,
)
def test_a_node_comes_back_equal(node, path):
    assert reloaded(Cover([{node}]), path).communities_of(node) == [0]


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (frozenset({1}), "frozenset"),
        (b"a", "bytes"),
        ((1, None), "NoneType"),
        (datetime.date(2024, 1, 1), "date"),
        (enum.IntEnum("Side", "left").left, "Side"),
        (float("nan"), "NaN"),
        ((1, float("nan")), "NaN"),
    ],
)
def test_other_nodes_are_refused_before_anything_is_written(node, cause, path):
    with pytest.raises(TypeError, match=f"cannot save the node .*{cause}"):
        Cover([{node}]).save(path)
    assert not os.listdir(path.parent)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(9, 0, -3),
        pd.Index(["b", "007", None], name="name"),
        pd.Index([1, "1", (2, 3)], name=(0, "a")),
        pd.Index([0.1, np.nan, np.inf], dtype="float32"),
        pd.Index([2**62 + 1, None, 1], dtype="Int64"),
        pd.Index([True, False, True]),
        pd.CategoricalIndex(["low", None, "high"], ["low", "mid", "high"], ordered=True),
        DAYS,
        DAYS.tz_localize("UTC").tz_convert("Europe/Paris"),
        DAYS.to_period("M"),
        DAYS - DAYS[2],
        pd.MultiIndex.from_arrays([["a", "a", None], DAYS], names=["who", None]),
    ],
    ids=lambda index: str(index.dtype),
)
def test_row_labels_come_back(index, path):
    labels = reloaded(full(row_labels=index), path).row_labels
    pd.testing.assert_index_equal(labels, index, exact="equiv")


@pytest.mark.parametrize(
    ("zone", "name"),
    [
        (tz.gettz("Europe/Paris"), "Europe/Paris"),
        (tz.tzutc(), "UTC"),
        (tz.tzoffset("IST", 19800), "UTC+05:30"),
        (datetime.timezone(datetime.timedelta(hours=-3), "mine"), "UTC-03:00"),
        (tz.tzlocal(), "UTC"),
    ],
)
def test_dates_in_any_time_zone_come_back(zone, name, path):
    index = DAYS.tz_localize("UTC").tz_convert(zone)
    labels = reloaded(full(row_labels=index), path).row_labels
    assert labels.tz_convert("UTC").equals(index.tz_convert("UTC"))
    assert str(labels.tz).startswith(name)


@pytest.mark.parametrize("dtype", ["(2,", "9999999999f8", "datetime64[ns, Mars/X]", "period[", 7])
def test_a_damaged_dtype_is_named(dtype, path):
    node = {"nodes": [1, 2, {"dtype": dtype, "text": "1"}]}
    labels = {"row_labels": [{"name": None, "dtype": dtype, "values": ["2024-01-31"] * 3}]}
    for change in node, labels:
        path.write_text(json.dumps(json.loads(VERSION_1.read_bytes()) | change))
        with pytest.raises(ValueError, match=r"cover\.json is damaged: .*dtype"):
            Cover.load(path)


@pytest.mark.parametrize(
    ("index", "cause"),
    [(pd.interval_range(0, 3), "Interval"), (pd.Index(DAYS.fillna(DAYS[0]).date), "date")],
)
def test_other_row_labels_are_refused(index, cause, path):
    with pytest.raises(TypeError, match=f"cannot save row_labels: .* of type {cause}"):
        full(row_labels=index).save(path)


@pytest.mark.parametrize("links", [[], ["link"]])
def test_a_failed_save_leaves_the_file_whole(links, path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "no space left")

    path.write_text("mine")
    for link in links:
        path.with_name(link).hardlink_to(path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"no space left: .*cover\.json'$"):
        full().save(path)
    assert (path.read_text(), sorted(os.listdir(path.parent))) == ("mine", [path.name, *links])


def test_an_error_names_the_path_that_was_given(path):
    with pytest.raises(FileNotFoundError) as caught:
        full().save(path / "cover.json")
    assert caught.value.filename == str(path / "cover.json")


def test_a_write_protected_file_is_kept(path):
    path.write_text("mine")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"write-protected: .*cover\.json"):
        full().save(path)
    assert path.read_text() == "mine"


def test_a_hard_link_shows_what_was_saved(path):
    path.write_text("longer than the cover" * 99)
    path.with_name("link").hardlink_to(path)
    full().save(path)
    assert Cover.load(path.with_name("link")) == full()


def test_a_new_file_gets_the_permissions_of_any_other(path):
    path.with_name("other").touch()
    full().save(path)
    assert path.stat().st_mode == path.with_name("other").stat().st_mode


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can give a file away")
def test_saving_keeps_the_owner(path):
    path.touch()
    os.chown(path, 12345, 54321)
    assert reloaded(full(), path) == full()
    assert (path.stat().st_uid, path.stat().st_gid) == (12345, 54321)
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_links_and_permissions(path):
    path.touch(0o640)
    link = path.with_name("link")
    link.symlink_to(path)
    full().save(link)
    assert (Cover.load(path), path.stat().st_mode & 0o777) == (full(), 0o640)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_again_is_read(encoding, path):
    fields = json.loads(VERSION_1.read_bytes())
    text = json.dumps(fields, indent=2, sort_keys=True, ensure_ascii=False)
    path.write_text(text, encoding, newline="\r\n")
    assert contents(Cover.load(path)) == contents(full())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2.*newer nx_neo"),
        ({"format": "other"}, "not a saved Cover"),
        ({"nodes": [1, 1, 2]}, "listed twice"),
        ({"nodes": [1, 2, {"dtype": "O", "text": "x"}]}, "no number, text or tuple"),
        ({"communities": [[0, 3], [1]]}, "from 0 to 2"),
        ({"communities": [[0, -1], [1]]}, "from 0 to 2"),
        ({"communities": [[0, 1.5], [1]]}, "must hold integers"),
        ({"communities": [[1, 1], [1]]}, "lists a node twice"),
        ({"strength": [[0], [1, 1]]}, "strength must match"),
        ({"confidence": [[0, 7], [1]]}, "from 0 to 1"),
        ({"nodes": [1, 2, {"dtype": "datetime64[0s]", "text": "1"}]}, "no number, text or tuple"),
        ({"parents": [0]}, "parents"),
        (
            {"row_labels": [{"name": None, "dtype": "datetime64[s]", "values": ["02/01/2024"]}]},
            "like 2024-01-31",
        ),
        ({"centers": [[0], [1, 2]]}, "equally long"),
        ({"row_labels": [{"name": None, "dtype": "int64", "values": [1]}]}, "must match nodes"),
    ],
)
def test_a_changed_file_gets_its_cause(change, message, path):
    path.write_text(json.dumps(json.loads(VERSION_1.read_bytes()) | change))
    with pytest.raises(ValueError, match=f"cover.json .*{message}"):
        Cover.load(path)


@pytest.mark.parametrize("key", json.loads(VERSION_1.read_bytes()))
def test_every_field_is_needed_and_checked(key, path):
    fields = json.loads(VERSION_1.read_bytes())
    del fields[key]
    for change in {}, {key: "1"}, {key: {}}, {key: []}, {key: [[None], [None]]}, {key: [10**400]}:
        path.write_text(json.dumps(fields | change))
        with pytest.raises(ValueError, match=r"cover\.json is (damaged|not a saved)"):
            Cover.load(path)


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"\x80\x04K\x01.", b"[" * 10**5, VERSION_1.read_bytes()[:-9]],
    ids=["empty", "list", "pickle", "deep", "cut short"],
)
def test_other_files_are_refused(content, path):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=r"cover\.json is (damaged|not a saved)"):
        Cover.load(path)
