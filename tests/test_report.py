"""kemrig report: what the tables say, in every format."""

import csv
import io
import re
import shutil
from html.parser import HTMLParser

import pytest
from runs import BOARD, measurement, run, saved, timing, version_1
from support import ROOT, kemrig

from kemrig.reporting import contents, page, pqm4, text, tidy
from kemrig.reporting.collection import Collection
from kemrig.reporting.latex import document as latex
from kemrig.reporting.layout import LNCS
from kemrig.reporting.plots import standard as plots
from kemrig.runs import store

AWKWARD = r"=1+1|<b>*x*</b> [a](b) \input{x} 100% $_#&^~-- ö 漢"
HOT = BOARD | {"hardware": BOARD["hardware"] | {"throttled": True}}
CITED = sorted((ROOT / "results" / "cited").glob("*.csv"))


def rows_of(*runs):
    return Collection(runs).rows()


def tables(rows, title):
    return next(section.tables for section in contents.sections(rows) if section.title == title)


def texts(table):
    return [
        [*line.labels, *(" ".join(filter(None, [c.text, c.spread, c.aside])) for c in line.cells)]
        for line in table.lines
    ]


def varied(day=0):
    """Something for every table and every plot."""
    return run(
        measurement(),
        measurement("neon", 200 + day),
        measurement("neon", 300, cc="clang-19"),
        measurement("clean", 4000, drop_in=True),
        measurement(scheme="saber", cycles=500, level=3),
        measurement(AWKWARD, 800, on=BOARD),
        day=day,
    )


def test_the_newest_figure_of_a_row_wins_and_nothing_is_pooled():
    newer = run(measurement(cycles=3000, stack={}), day=2)
    (row,) = rows_of(newer, run(measurement(cycles=1000)))
    assert (row["operation"]["enc"].value, row["operation"]["enc"].summary.samples) == (3000, 1)
    assert row["stack"]["enc"].value == 2000


def test_a_speed_up_needs_a_reference_of_the_same_machine_and_compiler():
    others = measurement("neon", 100, cc="zig"), measurement("neon", 100, on=BOARD)
    rows = rows_of(run(measurement(), measurement("neon", 200), *others))
    emulated, board = map(texts, tables(rows, "Operations"))
    assert emulated[1] == ["neon", "gcc-12 -O3", "2,000 (5.0×)", "200 (5.0×)", "400 (5.0×)"]
    assert emulated[2][3] == "100"
    assert board == [["neon", "1,000", "100", "200"]]


def test_builds_that_differ_only_in_flags_are_told_apart():
    other = measurement(cycles=500)
    other["compiler"]["flags"] = "-O3 -funroll-loops"
    (table,) = tables(rows_of(run(measurement()), run(other)), "Operations")
    assert [line[1] for line in texts(table)] == [
        "gcc-12 v1 -O3 -funroll-loops",
        "gcc-12 v1 -O3 -g",
    ]


def test_the_spread_is_half_the_interquartile_range_after_the_overhead():
    timings = [timing("enc", [[90, 100, 110], [120, 900]], overhead=10)]
    (table,) = tables(rows_of(run(measurement(on=BOARD, timings=timings))), "Operations")
    assert texts(table) == [["ref", "100 ±10.0% (1.0×)"]]


def test_stages_and_their_remainder_add_up_to_the_multiplier():
    (table,) = tables(rows_of(run(measurement())), "Multiplier stages")
    assert [line[1:] for line in texts(table)] == [
        ["forward", "3", "100", "300"],
        ["remainder", "", "", "200"],
        ["whole rq_mul_small", "", "", "500"],
    ]


def test_an_absent_share_is_a_dash_and_a_small_one_is_not_zero():
    (table,) = tables(rows_of(run(measurement())), "Hashing and randomness")
    assert texts(table) == [["ref", *"––––", "25.0%", "–", "–", "<0.1%", *"––––"]]


def test_the_ranking_goes_by_level_then_time():
    schemes = [("a", 3, 100), ("b", 1, 900), ("c", 1, 300)]
    found = [measurement(scheme=s, level=level, cycles=cycles) for s, level, cycles in schemes]
    (table,) = tables(rows_of(run(*found, measurement("neon", 200, "b", level=1))), "Ranking")
    assert [line[:4] + line[5:6] for line in texts(table)] == [
        ["1", "1", "b", "neon", "200 (1.00)"],
        ["1", "2", "c", "ref", "300 (1.50)"],
        ["3", "1", "a", "ref", "100 (1.00)"],
    ]


def test_peers_and_plain_c_are_the_bases_of_their_tables():
    rows = rows_of(varied())
    (peers,), (plain,) = tables(rows, "Peers"), tables(rows, "Optimised code against C")
    assert [line[:3] for line in texts(peers)] == [
        ["ref", "clean", "0.250 (0.250)"],
        ["neon", "clean", "0.0500 (0.0500)"],
    ]
    assert [line[:3] for line in texts(plain)] == [["neon", "10,000", "2,000 (5.0×)"]]


def test_every_table_says_what_produced_it():
    rows = rows_of(run(measurement(on=HOT), measurement("neon", 9, on=HOT), complete=False))
    every = [table for section in contents.sections(rows) for table in section.tables]
    assert len(every) == 9
    every.pop()  # the sizes of keys, which no machine produces
    provenances = [" ".join([table.title, *table.notes]) for table in every]
    provenances += re.findall(r"Evaluation\n(.*)", pqm4.as_markdown(rows))
    provenances += re.findall(r"Evaluation,(.*)", pqm4.as_csv(rows))
    assert len(provenances) == 8 + 4 + 4
    for said in provenances:
        for fact in (
            "Pi 4",
            "gcc-12 v1 -O3 -g",
            "counter perf",
            "† throttled",
            "incomplete",
            "commit 0000000",
        ):
            assert fact in said
        assert re.search(r"measured .*cycles|counted bytes", said)
    assert texts(every[0])[0][0] == "ref †‡"
    sections = contents.sections(rows)
    for document in (text.markdown(sections), latex.document(sections), page.html(sections, [])):
        assert document.count("counter perf") == 8


def test_tidy_csv_has_one_figure_a_line_and_no_formula():
    records = list(csv.DictReader(io.StringIO(tidy.csv(rows_of(varied())))))
    assert not any(cell.startswith(tuple("=+-@")) for r in records for cell in r.values())
    found = {(r["kind"], r["operation"]): r for r in records if r["platform"] == "pi4"}
    assert [found["operation", "dec"][key] for key in ("variant", "value", "unit", "origin")] == [
        *(f"'{AWKWARD}", "1600", "cycles", "measured")
    ]
    assert [found["stack", "dec"][key] for key in ("unit", "origin")] == ["bytes", "counted"]


def test_pqm4_layouts_keep_their_fields():
    rows = rows_of(run(measurement()))
    lines = [line.split(",") for line in pqm4.as_csv(rows).splitlines()]
    assert {len(line) for line in lines} == {11}
    assert lines[2][:3] == ["Scheme", "Implementation", "Key Generation [cycles] (mean)"]
    assert lines[3][:6] == ["sntrup761 (1 executions)", "ref", *["10000"] * 3, "1000"]
    assert [line[2:6] for line in lines if line[0] == "sntrup761"] == [
        ["3000", "2000", "2500", ""],
        ["", "25.0", "", ""],
        ["10000", "0", "0", "10000"],
    ]
    assert "| ref | AVG: 10,000 <br /> MIN: 10,000 <br /> MAX: 10,000 |" in pqm4.as_markdown(rows)


def test_pqm4_headings_never_call_nanoseconds_cycles():
    rows = rows_of(run(measurement(), measurement(on=BOARD | {"unit": "ns"})))
    found = re.findall(r"Key Generation \[(\w+)\].*\n.*executions\),ref \((\S+)", pqm4.as_csv(rows))
    assert found == [("cycles", "emu-a72"), ("ns", "pi4")]


class Text(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.data, self.links = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.data.append(data)


def test_names_stay_text_in_markdown_and_html():
    from markdown_it import MarkdownIt

    sections = contents.sections(rows_of(varied()))
    assert AWKWARD in Text(MarkdownIt().enable("table").render(text.markdown(sections))).data
    assert AWKWARD in Text(page.html(sections, [])).data


def test_plots_are_written_in_three_formats_and_never_vary(tmp_path):
    runs = [varied(), varied(day=1)]
    (tmp_path / "results").mkdir()
    for day, each in enumerate(runs):
        (tmp_path / "results" / f"{day}.json").write_text(each.model_dump_json())
    html = kemrig("report", "--format", "html", "--plots", "plots", cwd=tmp_path).stdout
    written = {path.name: path.read_bytes() for path in (tmp_path / "plots").iterdir()}
    kinds = ("variants", "breakdown", "compilers", "history", "wire")
    assert {f"{kind}-emu-a72.{f}" for kind in kinds for f in ("svg", "pdf", "png")} < set(written)
    assert all(link.startswith(("#", "data:")) for link in Text(html).links)
    assert html.count("<img") == len(written) // 3

    collection = Collection(reversed(runs), with_history=True)
    again = plots.drawn(collection.rows(), collection.history, ("svg", "pdf", "png"))
    assert written == {f"{p.name}.{f}": data for p in again for f, data in p.files.items()}
    assert all(b"commit" in plot.files["svg"] for plot in again)


def test_a_wide_spread_leaves_a_bar_s_figure_inside_its_panel():
    names, trips = ("keypair", "sign", "verify"), [[100, 100, 100, 100, 100, 900, 900, 900]]
    timings = [timing(name, trips, by_input=True) for name in names]
    rows = rows_of(run(measurement(sizes={"pk": 1, "sk": 1, "sig": 1}, timings=timings)))
    for panel in plots.KINDS["variants"](rows, {}, LNCS).figure.axes:
        (figure,) = panel.texts
        assert figure.xy[0] == 900 < 0.9 * panel.get_xlim()[1]


@pytest.mark.parametrize("name", ["run.json", "run.bak", "figures.csv", "link.md"])
def test_output_never_replaces_a_run_or_a_cited_file(tmp_path, name):
    path = saved(tmp_path / "run.json", measurement())
    shutil.copy(path, tmp_path / "run.bak")
    shutil.copy(CITED[0], tmp_path / "figures.csv")
    (tmp_path / "link.md").symlink_to("run.bak")
    before = (tmp_path / name).read_bytes()
    assert "never" in kemrig("report", path, "--output", tmp_path / name, status=2).stderr
    assert (tmp_path / name).read_bytes() == before


def test_output_replaces_an_earlier_report(tmp_path):
    path, output = saved(tmp_path / "run.json", measurement()), tmp_path / "r.csv"
    output.write_text(tidy.csv(rows_of(varied())))
    assert not kemrig("report", path, "--format", "pqm4-csv", "--output", output).stdout
    assert output.read_text().startswith("Speed Evaluation")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "no run in results/"), (["--format", "htm"], "'html'"), (["bad.json"], "bad.json")],
)
def test_a_wrong_call_is_refused(tmp_path, arguments, message):
    (tmp_path / "bad.json").write_text("{")
    assert message in kemrig("report", *arguments, cwd=tmp_path, status=2).stderr


def documents(rows):
    sections = contents.sections(rows)
    whole = [text.markdown(sections), latex.document(sections), page.html(sections, [])]
    return [*whole, pqm4.as_markdown(rows), pqm4.as_csv(rows)]


def broken(variant="neon", day=2, **fields):
    gap = {"scheme": "sntrup761", "variant": variant, "platform": "emu-a72", "status": "failed"}
    gap |= {"compiler": "gcc-12 -O3", "reason": "it fails a round trip"} | fields
    return run(measurement(), day=day, failures=["in words"], gaps=[gap])


def stale(*runs):
    return [(row.variant, row.setup.compiler) for row in rows_of(*runs) if row.stale]


def test_only_the_variant_that_broke_is_marked_in_every_format():
    collection = Collection([broken(), varied(), varied(day=1)], with_history=True)
    rows = collection.rows()
    for document in documents(rows):
        assert set(re.findall(r"(\w+)(?: \([^()]*\))? \(stale\)", document)) == {"neon"}
        assert "it fails a round trip" in document
        assert "incomplete" not in document
    records = csv.DictReader(io.StringIO(tidy.csv(rows)))
    assert {(r["variant"], r["compiler"]) for r in records if r["stale"]} == {
        ("neon", "gcc-12 -O3")
    }
    drawn = plots.drawn(rows, collection.history, ["svg"])
    assert {plot.name for plot in drawn if b"(stale)" in plot.files["svg"]} == {
        f"{kind}-emu-a72" for kind in ("variants", "breakdown", "compilers", "history")
    }
    assert ["sntrup761", "neon", "clang-19 -O3"] in [
        line[2:5] for line in texts(tables(rows, "Ranking")[0])
    ]


def test_a_row_is_stale_from_a_failure_until_it_is_measured_again(tmp_path):
    neon = [("neon", "gcc-12 -O3")]
    assert stale(varied(), broken(status="too large")) == neon
    assert not stale(varied(day=3), broken(), varied())
    assert not stale(varied(), broken(status="skipped"))
    assert not stale(varied(), broken(variant=None, scheme=None))  # the platform was lost
    assert not stale(varied(), broken("ref", status="too large"))  # but for one kernel
    failures = ["building sntrup761/neon with gcc-12 -O3 failed:\nmul.c:1: error"]
    old_format = version_1(tmp_path / "1.json", measurement(), day=2, failures=failures)
    assert stale(varied(), run(measurement("neon", on=BOARD)), store.load(old_format)) == neon


@pytest.mark.parametrize(
    ("cycles", "shown"), [(44_000, "(0.023×)"), (1_100, "(0.91×)"), (4_000_000, "(0.00025×)")]
)
def test_a_slowdown_keeps_its_digits(cycles, shown):
    (table,) = tables(rows_of(run(measurement(), measurement("slow", cycles))), "Operations")
    assert table.lines[1].cells[0].aside == shown


def test_heap_and_stack_without_wipe_are_in_every_format():
    mine = measurement(stack_without_wipe={"enc": 731}, heap={"enc": 0, "dec": 947})
    rows = rows_of(run(mine))
    assert all("731" in document and "947" in document for document in documents(rows))
    assert {len(line.split(",")) for line in pqm4.as_csv(rows).splitlines()} == {11}
    lines = tidy.csv(rows)
    assert "stack_without_wipe,enc,731,bytes,counted" in lines
    assert "heap,dec,947,bytes,counted" in lines
    for order in (1, -1):  # a newer stack does not stand beside an older heap
        (row,) = rows_of(*[run(mine), run(measurement(), day=1)][::order])
        assert not row["heap"]
