import json
import shutil
import subprocess

import numpy as np
import pytest
from annotation_files import said, write_annotations
from playwright.sync_api import expect

from benchmarks.browsing import chromium
from vidtext import Alternative, Description, Frame, InputError
from vidtext.collection.report.page import write_report
from vidtext.collection.store.moments import store_path

HTML = """</script><!--<img src=x onerror="window.hacked=1"><b>&amp;'{{7*7}}"""
STORY = "javascript:a #1 100%?<b>é.webm"
FRAMES = [Frame(np.full((90, 160, 3), 200, np.uint8), seconds) for seconds in range(6)]
EVENTS = [
    said("A woman is slicing an onion.", "woman", "slice", "onion", span=(0, 4), thumbnails=FRAMES),
    said("A woman is frying an egg.", "woman", "fry", "egg", span=(4, 10), feels="hungry", thumbnails=FRAMES),
]
CLIPS = [
    said("A man is riding a horse.", "man", "ride", "horse", path="a.mp4", confidence=0.9, thumbnails=FRAMES),
    said(
        "A dog is eating a mango.",
        "dog",
        "eat",
        "mango",
        path="b/holiday2019.mp4",
        feels="happy",
        confidence=0.1,
    ),
    said(
        "A woman is slicing an onion.",
        "woman",
        "slice",
        "onion",
        path=STORY,
        timeline=EVENTS,
        thumbnails=FRAMES,
    ),
    Description(path="blank.mp4", duration_seconds=3.0),
    Description(path="broken.mp4", error="broken.mp4: not a video"),
]
HOSTILE = said(
    f"A {HTML}.",
    HTML,
    HTML,
    "__proto__",
    path=f"{HTML}\udce9.mp4",
    feels=HTML,
    warnings=[HTML],
    thumbnails=FRAMES,
    alternatives=[Alternative(HTML, 0.1)],
    timeline=[said(HTML, HTML, "constructor", span=(0, 5))],
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open a page from disk. It may raise no error, break no policy, and ask for nothing but files."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: "Security Policy" in message.text and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert problems == []


@pytest.fixture(scope="module")
def report(tmp_path_factory, cli):
    """Made in one place and then moved, with its clips but without the annotations."""
    made, moved = tmp_path_factory.mktemp("made"), tmp_path_factory.mktemp("moved")
    (made / "clips").mkdir()
    source = ["-f", "lavfi", "-i", "testsrc=d=10:s=64x48:r=5"]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-c:v", "libvpx", made / "story.webm"], check=True)
    (made / "story.webm").rename(made / "clips" / STORY)
    result = cli("report", write_annotations(made / "out.jsonl", CLIPS), "-o", made / "pages" / "report.html")
    assert result.returncode == 0, result.stderr
    for name in ("clips", "pages"):
        shutil.move(made / name, moved)
    return moved / "pages" / "report.html"


def paths(page):
    return page.locator(".card p.muted").all_text_contents()


def test_cards_show_picture_sentence_confidence_and_states(visit, report):
    page = visit(report)
    assert paths(page) == ["a.mp4", "b/holiday2019.mp4", "blank.mp4", STORY]
    card = page.locator(".card").first
    expect(card.locator("img")).to_have_js_property("naturalWidth", 160)
    expect(card.locator("h2")).to_have_text("A man is riding a horse.")
    expect(card.locator(".bar")).to_have_text(["confidence90%", "calm50%", "curious25%", "busy15%"])
    expect(page.locator("#failures td")).to_have_text(["broken.mp4", "broken.mp4: not a video"])


def test_words_match_in_any_case_and_form(visit, report):
    page = visit(report)
    for typed, expected in {
        "man": ["a.mp4"],  # neither the woman nor the mango
        " MEN rode ": ["a.mp4"],
        "fried eggs": [STORY],
        "day20": ["b/holiday2019.mp4"],
        "dog horse": [],
    }.items():
        page.get_by_label("Words").fill(typed)
        assert paths(page) == expected, typed
    expect(page.get_by_role("status")).to_have_text("No clip matches")
    page.get_by_text("Clear filters").click()
    assert len(paths(page)) == 4


def test_feelings_order_and_chart(visit, report):
    page = visit(report)
    page.select_option("#order", label="Least confident first")
    assert paths(page) == ["b/holiday2019.mp4", STORY, "a.mp4", "blank.mp4"]
    expect(page.locator("#chart-band .clipped")).to_contain_text(["100%", "60%", "20%", "nothing to see"])
    page.select_option("#feeling", "hungry")
    assert paths(page) == [STORY]
    expect(page.locator("#chart-verb button")).to_have_text(["slice1", "fry1"])
    page.select_option("#feeling", "")
    page.locator("#chart-subject").get_by_text("dog").click()
    assert paths(page) == ["b/holiday2019.mp4"]


def test_the_timeline_seeks_the_video_and_follows_it(visit, report):
    page = visit(report)
    page.locator(".card .strip button").last.click()
    page.wait_for_function("() => video.readyState >= 2 && !video.seeking")
    assert page.evaluate("video.currentTime") == pytest.approx(4, abs=0.05)
    expect(page.locator("#viewer h2")).to_have_text("A woman is frying an egg.")
    expect(page.locator("#unplayable")).to_be_hidden()
    page.locator(".events button").first.press("Enter")
    assert page.evaluate("video.currentTime") == pytest.approx(0, abs=0.05)
    expect(page.locator("#viewer h2")).to_have_text("A woman is slicing an onion.")
    page.evaluate("video.currentTime = 7")
    expect(page.locator(".events [aria-current=true]")).to_contain_text("frying")


def test_the_keyboard_reaches_the_evidence_even_if_the_video_is_gone(visit, report):
    page = visit(report)
    page.get_by_role("button", name="A man is riding a horse.").press("Enter")
    expect(page.locator("#viewer tbody tr")).to_contain_text(["man 87% siglip at 0:0131%", "inferred from text12%"])
    expect(page.locator("#viewer")).to_contain_text("man, calm 50%")
    expect(page.locator("#unplayable")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="A man is riding a horse.")).to_be_focused()


def test_names_and_labels_stay_text(visit, tmp_path):
    failed = Description(path=f"failed{HTML}\udce9", error=HTML)
    write_report(write_annotations(tmp_path / "<img src=x>.jsonl", [HOSTILE, failed]), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.select_option("#feeling", HTML)
    page.get_by_label("Words").fill("constructor")
    page.locator(".card h2 button").click()
    expect(page.locator("#viewer h2")).to_have_text(f"A {HTML}.")
    expect(page.locator("#failures td").last).to_have_text(HTML)
    expect(page.locator("h1")).to_contain_text("<img src=x>.jsonl")
    assert page.locator("img[src=x]").count() == 0 and page.evaluate("window.hacked") is None


def test_ten_thousand_clips_come_a_page_at_a_time(visit, tmp_path, caplog):
    record = CLIPS[0].to_dict()
    lines = [json.dumps(record | {"path": f"{n:05}.mp4", "confidence": 1 - n / 10_000}) for n in range(10_000)]
    (tmp_path / "out.jsonl").write_text("\n".join(lines))
    write_report(tmp_path / "out.jsonl", tmp_path / "report.html")
    assert "no thumbnails" in caplog.text and not store_path(tmp_path / "out.jsonl").exists()
    page = visit(tmp_path / "report.html")
    assert len(paths(page)) == 48
    page.select_option("#order", "least")
    assert paths(page)[0] == "09999.mp4"
    page.get_by_role("button", name="Next").click()
    assert paths(page)[0] == "09951.mp4"


def test_only_a_report_is_ever_replaced(cli, tmp_path):
    annotations = write_annotations(tmp_path / "out.jsonl", CLIPS)
    (tmp_path / "mine.html").write_text("<p>my page</p>")
    (tmp_path / "link.html").symlink_to("mine.html")
    for target in (tmp_path / "mine.html", tmp_path / "link.html", annotations, store_path(annotations)):
        before = target.read_bytes()
        with pytest.raises(InputError, match="not a vidtext report"):
            write_report(annotations, target)
        assert target.read_bytes() == before
    with pytest.raises(InputError, match=r"writes HTML here, not \.pdf"):
        write_report(annotations, tmp_path / "report.pdf")
    write_report(annotations, tmp_path / "report.html")
    first = (tmp_path / "report.html").read_bytes()
    assert cli("report", "out.jsonl", cwd=tmp_path).returncode == 0
    assert (tmp_path / "report.html").read_bytes() == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no clips"),
        ("a,b\n1,2\n", "not vidtext's"),
        (json.dumps(CLIPS[0].to_dict() | {"timeline": [5]}), "a.mp4 is damaged"),
    ],
)
def test_unusable_annotations_are_named_and_leave_no_page(text, cause, tmp_path):
    (tmp_path / "out.jsonl").write_text(text)
    with pytest.raises(InputError, match=rf"out\.jsonl.*{cause}"):
        write_report(tmp_path / "out.jsonl", tmp_path / "report.html")
    assert [path.name for path in tmp_path.iterdir()] == ["out.jsonl"]


def test_a_notebook_shows_frames_and_text(visit, tmp_path):
    cells = "".join(f"<section>{statement._repr_html_()}</section>" for statement in (*CLIPS[2:], EVENTS[1], HOSTILE))
    (tmp_path / "cells.html").write_text(f'<meta charset="utf-8">{cells}', encoding="utf-8")
    page = visit(tmp_path / "cells.html")
    expect(page.locator("section")).to_contain_text(["frying", "Nothing to see", "not a video", "hungry", HTML])
    assert page.locator("section").first.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [160] * 6
    assert page.evaluate("window.hacked") is None
