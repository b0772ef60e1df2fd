"""Numbers in subsets, dimensions of ranges, and classes that have an order of their own."""

import random
import shutil

import pytest

import tunesift
from support.corpora import abc_tune, walk
from support.running import column, counts, run
from tunesift import TunesiftError
from tunesift.model.labels.natural_order import in_natural_order
from tunesift.model.labels.numbers import numbers_or_years

SPELLINGS = ("{}", "{}-05-04", "4/5/{}", "4 May {}", "c. {}", "{}?")
YEARS = {f"tune-{number}": 1890 + number for number in range(48)}


def write_sheet(folder, years):
    rows = (
        f"{tune},{'ab'[n % 2]},{SPELLINGS[n % 6].format(year)},{8 - n % 8},{n / 4:.2f}"
        for n, (tune, year) in enumerate(years.items())
    )
    (folder / "sheet.csv").write_text(
        "\n".join(["id,genre,Year,mode,pace", *rows, "tune-48,a,before 1900,1,"])
    )
    return folder / "sheet.csv"


@pytest.fixture(scope="module")
def dated_folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("dated"), random.Random(0)
    tunes = (abc_tune(n, "".join(["CD", *walk(rng, 20), "Cc" * (n % 2)])) for n in range(49))
    (folder / "tune.abc").write_text("".join(tunes))
    tunesift.add(
        folder / "kb.ttl",
        folder / "tune.abc",
        labels=write_sheet(folder, YEARS),
        label=["mode", "decade=year in decades"],
    )
    return folder


@pytest.fixture
def dated(dated_folder, tmp_path):
    return shutil.copytree(dated_folder, tmp_path, dirs_exist_ok=True) / "kb.ttl"


def kept(kb, **subset):
    return {own.id for own in tunesift.find(kb, "+2", **subset).occurrences}


def test_a_subset_may_be_bounded_by_a_column_a_trait_or_numbered_classes(dated):
    def years(first, stop):
        return {tune for tune, year in YEARS.items() if first <= year < stop}

    assert kept(dated, where="year<1920") == kept(dated, where="1920 > YEAR") == years(0, 1920)
    for typed in (
        ["year>=1900", "year≤1909"],
        "1900<=year<1910",
        "year=1900..1909",
        "decade=1900s",
    ):
        assert kept(dated, where=typed) == years(1900, 1910)
    assert kept(dated, without="year<1920") == years(1920, 2000) | {"tune-48"}
    assert kept(dated, where=["pace<2,5", "genre=a"]) == {f"tune-{n}" for n in range(0, 10, 2)}
    tunesift.label(dated, "tune-0", {"mode": "1"})
    assert kept(dated, where="mode<2") == {f"tune-{n}" for n in (0, *range(7, 48, 8), 48)}
    rows = tunesift.table(dated).rows
    assert kept(dated, where="range>=15") == {row["id"] for row in rows if row["range"] >= 15}
    assert kept(dated, where="leaps<30%") == {row["id"] for row in rows if row["leaps"] < 0.3}


@pytest.mark.parametrize(
    ("where", "problem"),
    [
        ("yaer<1920", "no trait or column 'yaer'"),
        ("year<1800", "from 1890 to 1937"),
        ("year<1920-06-01", "compared by their years"),
        ("genre>2", "no numbers"),
        ("decade<1920", "as in year<1920"),
        ("genre=jig", "no genre 'jig'"),
    ],
)
def test_a_wrong_bound_is_told_why(dated_folder, where, problem):
    with pytest.raises(TunesiftError, match=problem):
        kept(dated_folder / "kb.ttl", where=where)


def test_a_bounded_answer_follows_its_numbers_and_publishes_none_of_them(dated):
    found = tunesift.mine(
        dated, by="genre", viewpoint="interval", where="year<1930", permutations=100
    )
    assert {(f.subset, f.class_size) for f in found.findings} == {("where year < 1930", 20)}
    out = tunesift.export(dated, dated.with_name("out.ttl"))
    assert "1937" not in out.read_text("utf-8")
    assert tunesift.mine(out, by="genre", viewpoint="interval", permutations=100).findings
    tunesift.report(out, out=dated.with_name("site"))
    assert "20 tunes" in dated.with_name("site").joinpath("findings.html").read_text("utf-8")
    added = tunesift.add(dated, labels=write_sheet(dated.parent, YEARS | {"tune-1": 1990}))
    assert added.withdrawn == ["genre"]
    tunesift.rerun(dated)
    assert sorted(column(dated, "SELECT DISTINCT ?n { [] ts:concept [] ; ts:classSize ?n }")) == [
        19,
        20,
    ]
    assert counts(dated, "decade")["1990s"] == 1


def test_ranges_and_numbered_classes_stand_in_their_own_order(dated):
    assert counts(dated, "decade") == {
        "1890s": 10,
        "1900s": 10,
        "1910s": 10,
        "1920s": 10,
        "1930s": 8,
    }
    done = run(
        "add", dated, "--label", "era=year split at 1900, 1930", "--label", "pace in steps of 5"
    )
    assert "'before 1900' for tune-48" in done.stderr
    assert list(counts(dated, "era").items()) == [
        ("under 1900", 10),
        ("1900–1929", 30),
        ("1930 and over", 8),
    ]
    assert list(counts(dated, "pace in steps of 5")) == [
        "0 to under 5",
        "5 to under 10",
        "10 to under 15",
    ]
    assert list(counts(dated, "mode")) == list("12345678")
    assert "no numbers" in run("add", dated, "--label", "genre in decades").stderr
    assert "write ranges as in" in run("add", dated, "--label", "x=year in steps of ten").stderr


@pytest.mark.parametrize(
    "labels",
    [
        ["Mode 1", "mode 2", "Mode 10", "irregular"],
        ["I", "II", "IV", "IX"],
        ["1", "1T", "2", "?"],
        ["9th century", "12th century"],
    ],
)
def test_labels_with_numbers_are_put_in_their_order(labels):
    assert in_natural_order(labels[::-1], str) == labels


def test_other_labels_keep_their_order_and_other_numbers_are_no_years():
    labels = ["Reel", "Set dance 2", "Jig", "Air in 3", "Volume 1"]
    assert in_natural_order(labels, str) == labels
    assert numbers_or_years({"a": "1200.5", "b": "1800.25"}).values == {"a": 1200.5, "b": 1800.25}
    assert numbers_or_years({"a": "19230504", "b": "1850-1860"}).values == {"a": 1923}


def test_dates_are_read_by_their_years_and_what_is_no_year_is_left_out():
    years = ["5.1931", "3.4.1931", "1931-05-02", "May 1931", "1931", "1931 (prepared 1931)"]
    others = ["1914-18", "1918/19", "vor 1900", "by 1930", "1920s", "0", "9999", "21916"]
    read = numbers_or_years({text: text for text in [*years, *others]})
    assert read.values == dict.fromkeys(years, 1931)
    assert [*read.unread] == others
