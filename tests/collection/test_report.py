import json
import shutil
import subprocess
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from annotation_files import remove_tags_and_people, said, write_annotations
from playwright.sync_api import expect
from videos import ffmpeg

import vidtext
from benchmarks.browsing import chromium
from vidtext import Alternative, Description, Frame, InputError, Word
from vidtext.collection.report.page import write_report
from vidtext.collection.store.moments import store_path

HTML = """</script><!--<img src=x onerror="window.hacked=1"><b>&amp;'{{7*7}}"""
STORY = "javascript:a #1 100%?<b>é.webm"
BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(byId("viewer"), NodeFilter.SHOW_TEXT), broken = [], range = new Range();
    for (let node; (node = walker.nextNode()); ) for (const word of node.data.matchAll(/[a-z]+/gi)) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map((line) => line.top)).size > 1) broken.push(word[0]);
    }
    return broken;
}"""
FRAMES = [Frame(np.full((90, 160, 3), 200, np.uint8), seconds) for seconds in range(6)]
EVENTS = [
    said(
        "A woman is slicing an onion.",
        "woman",
        "slice",
        "onion",
        span=(0, 4),
        thumbnails=FRAMES,
        people=1,
        tags={"knife": 0.8},
    ),
    said(
        "A woman is frying an egg.",
        "woman",
        "fry",
        "egg",
        span=(4, 10),
        feels="hungry",
        thumbnails=FRAMES,
        people=4,
        tags={"pan": 0.7},
    ),
]
CLIPS = [
    said(
        "A man is riding a horse.",
        "man",
        "ride",
        "horse",
        path="a.mp4",
        confidence=0.9,
        thumbnails=FRAMES,
        people=1,
        tags={"field": 0.6, "747": 0.9},
    ),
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
    tags={HTML: 0.9, "__proto__": 0.5},
    thumbnails=FRAMES,
    alternatives=[Alternative(HTML, 0.1)],
    timeline=[said(HTML, HTML, "constructor", span=(0, 5), tags={HTML: 0.9})],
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
        "dog or horse": ["a.mp4", "b/holiday2019.mp4"],
        "dog or man riding": ["a.mp4"],
        "Knives": [STORY],  # a tag
        "slicing egg": [],  # in one clip, but not in one event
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
    expect(page.locator("#chart-verb button")).to_have_text(["fry1"])
    page.select_option("#feeling", "")
    page.locator("#chart-subject").get_by_text("dog").click()
    assert paths(page) == ["b/holiday2019.mp4"]


def test_tags_and_people_are_shown_and_filter_the_clips(visit, report):
    page = visit(report)
    expect(page.locator(".card").first.locator(".in-view > *")).to_have_text(["1 person", "field", "747"])
    expect(page.locator("#chart-people .clipped")).to_have_text(["1", "3\u20135", "not counted"])
    page.locator("#chart-people").get_by_text("3\u20135").click()
    expect(page.locator(".card h2")).to_have_text(["A woman is frying an egg."])
    page.get_by_text("Clear filters").click()
    page.locator(".card").get_by_role("button", name="field").click()
    assert paths(page) == ["a.mp4"]
    page.locator("#chart-tag").get_by_text("pan").click()
    page.reload()
    expect(page.get_by_role("status")).to_have_text("2 of 4 clips · Tags: field or pan")
    page.locator(".card h2 button").first.click()
    page.locator("#viewer").get_by_role("button", name="field 60%").click()
    expect(page.locator("#viewer")).to_be_hidden()
    assert paths(page) == [STORY]


def test_scenery_has_no_action(visit, tmp_path):
    events = [said("There is a lake.", "lake", "be", span=(0, 4)), EVENTS[1]]
    lake = said("There is a lake.", "lake", "be", path="a.mp4", timeline=events)
    write_report(write_annotations(tmp_path / "out.jsonl", [lake]), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    expect(page.locator(".card .strip button")).to_have_text(["lake", "fry"])
    page.locator("#chart-verb").get_by_text("nothing").click()
    expect(page.locator(".card")).to_have_count(1)


def test_clips_from_before_tags_are_shown_and_counted(visit, tmp_path):
    old = replace(CLIPS[0], words=[Word("man", "subject", [], text_probability=0.3)])
    output = remove_tags_and_people(write_annotations(tmp_path / "out.jsonl", [old, CLIPS[2]]), "a.mp4")
    write_report(output, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    expect(page.locator("#chart-tag")).to_contain_text("gave 1 clip no tags or people. Add --redo")
    page.locator(".card h2 button").first.click()
    expect(page.locator("#viewer thead th")).to_have_text(["Word", "Evidence"])


def test_the_timeline_seeks_the_video_and_follows_it(visit, report):
    page = visit(report)
    page.locator(".card .strip button").last.click()
    page.wait_for_function("() => video.readyState >= 2 && !video.seeking")
    assert page.evaluate("[video.paused, video.currentTime]") == [False, pytest.approx(4.5, abs=0.5)]
    expect(page.locator("#viewer h2")).to_have_text("A woman is frying an egg.")
    expect(page.locator("#unplayable")).to_be_hidden()
    page.locator(".events button").first.press("Enter")
    assert page.evaluate("video.currentTime") < 2
    expect(page.locator("#viewer h2")).to_have_text("A woman is slicing an onion.")
    page.evaluate("video.currentTime = 7")
    expect(page.locator(".events [aria-current=true]")).to_contain_text("frying")


def test_the_keyboard_reaches_the_evidence_even_if_the_video_is_gone(visit, report):
    page = visit(report)
    page.get_by_role("button", name="A man is riding a horse.").press("Enter")
    expect(page.locator("#viewer tbody tr")).to_contain_text(
        ["man 87% picture model at 0:0193%", "inferred from textusual in text 12%"]
    )
    expect(page.locator("#viewer")).to_contain_text("man, calm 50%")
    expect(page.locator("#unplayable")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="A man is riding a horse.")).to_be_focused()


def test_reload_back_and_forward_keep_the_view(visit, report):
    page = visit(report)
    page.get_by_label("Words").press_sequentially("frying")
    page.select_option("#feeling", "hungry")
    expect(page.locator(".card h2")).to_have_text(["A woman is frying an egg."])
    page.locator(".card h2 button").click()
    page.reload()
    expect(page.locator("#viewer h2")).to_have_text("A woman is frying an egg.")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    expect(page.locator("#feeling")).to_have_value("hungry")
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Words")).to_have_value("")
    assert len(paths(page)) == 4
    page.go_forward()
    page.go_forward()
    page.goto("data:text/html,elsewhere")
    page.go_back()
    expect(page.get_by_label("Words")).to_have_value("frying")
    expect(page.locator("#feeling")).to_have_value("hungry")
    assert paths(page) == [STORY]


def test_two_bars_of_a_chart_mean_or_and_the_viewer_steps_through_the_matches(visit, report):
    page = visit(report)
    for subject in ("dog", "woman"):
        page.locator("#chart-subject").get_by_text(subject, exact=True).click()
    assert paths(page) == ["b/holiday2019.mp4", STORY]
    page.locator(".card h2 button").first.click()
    expect(page.get_by_label("Previous clip")).to_be_disabled()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-path")).to_have_text(STORY)
    assert page.evaluate("getComputedStyle(document.documentElement).overflow") == "hidden"


def test_on_a_phone(visit, report):
    page = visit(report)
    page.set_viewport_size({"width": 360, "height": 640})
    page.reload()
    for selector in ("#words", ".card >> nth=0"):
        expect(page.locator(selector)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".card h2 button").last.click()
    page.evaluate("byId('viewer').scrollTop = 9999")
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)
    assert page.evaluate(BROKEN_WORDS) == []


def test_a_server_that_cannot_seek_is_named(browser, report):
    handler = partial(SimpleHTTPRequestHandler, directory=report.parent.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/pages/report.html")
        page.locator(".card .strip button").last.click()
        expect(page.locator("#unseekable")).to_be_visible()
        expect(page.locator("#viewer h2")).to_have_text("A woman is frying an egg.")
        server.shutdown()


def test_decisions_are_remembered_saved_and_applied_by_export(visit, tmp_path):
    write_report(annotations := write_annotations(tmp_path / "out.jsonl", CLIPS), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.locator(".card").nth(1).get_by_text("Drop").click()
    page.locator(".card h2 button").first.click()
    page.get_by_label("Correct the clip's sentence").fill("A man is riding a mule.")
    page.locator("#viewer").get_by_text("Keep").click()
    page.get_by_role("button", name="Close").click()
    page.locator(".card .strip button").last.click()
    page.get_by_label("Correct the sentence for 0:04").fill("She boils it.")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".card h2").first).to_have_text("A man is riding a mule.")
    with page.expect_download() as download:
        page.get_by_text("Save decisions (3)").click()
    download.value.save_as(decisions := tmp_path / "decisions.json")
    vidtext.export(annotations, rows := tmp_path / "rows.jsonl", by="event", decisions=decisions)
    assert [(row["sentence"], row["decision"]) for row in map(json.loads, rows.read_text().splitlines())] == [
        ("A man is riding a mule.", "keep"),
        ("A woman is slicing an onion.", None),
        ("She boils it.", None),
    ]
    page.evaluate("localStorage.clear()")
    page.reload()
    page.locator("#decisions-file").set_input_files(decisions)
    expect(page.locator("#chart-review button")).to_have_text(["undecided2", "kept1", "dropped1"])


def test_an_avi_plays_as_a_filmstrip_with_its_actors_boxes_and_lanes(visit, example_clip, tmp_path):
    class Tracker:
        def detect(self, frames):
            for frame in frames:
                yield vidtext.Evidence("bird", seconds=frame.seconds, box=(0.25, 0, 0.75, 0.5), count=9, track_id=1)
            yield vidtext.Evidence("speak", "activity", track_id=1)

    (tmp_path / "clips").mkdir()
    ffmpeg("-i {} -t 4 -vf scale=320:180,pad=320:360:0:180 -c:v mpeg4 {}", example_clip, tmp_path / "clips" / "a.avi")
    list(vidtext.annotate(tmp_path / "clips", tmp_path / "out.jsonl", detectors=[Tracker()], actors=True))
    write_report(tmp_path / "out.jsonl", tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.get_by_label("Words").fill("talking")
    page.locator(".card h2 button").click()
    expect(page.locator("#viewer tbody")).to_contain_text("several")
    expect(page.locator("#film")).to_be_visible()
    page.locator(".lane button").click()
    page.wait_for_function("() => byId('film').style.translate.startsWith('-')")
    stage, box = (page.locator(selector).bounding_box() for selector in ("#stage", ".box"))
    place = (box["x"] - stage["x"]) / stage["width"], (box["y"] - stage["y"]) / stage["height"]
    assert place == pytest.approx((0.25, 0.5), abs=0.02)  # below the black bar, which the tracker did not see


def test_names_and_labels_stay_text(visit, tmp_path):
    failed = Description(path=f"failed{HTML}\udce9", error=HTML)
    write_report(write_annotations(tmp_path / "<img src=x>.jsonl", [HOSTILE, failed]), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.select_option("#feeling", HTML)
    expect(page.locator(".card h2")).to_have_text(f"A {HTML}.")
    page.select_option("#feeling", "")
    expect(page.locator(".card .tag")).to_have_text([HTML, "__proto__"])
    page.locator(".card .tag").first.click()
    expect(page.locator("#count")).to_have_text(f"1 of 1 clip · Tags: {HTML}")
    page.get_by_label("Words").fill("constructor")
    page.locator(".card h2 button").click()
    expect(page.locator("#viewer h2")).to_have_text(HTML)
    page.reload()
    expect(page.locator("#viewer h2")).to_have_text(HTML)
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
    page.get_by_role("button", name="Next", exact=True).click()
    assert paths(page)[0] == "09951.mp4"
    page.reload()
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
    for text in ("4 people in view", "woman 93%", "pan 70%"):
        expect(page.locator("section").nth(3)).to_contain_text(text)
    expect(page.locator("section").last).to_contain_text(f"{HTML} 90%")
    assert page.locator("section").first.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [160] * 6
    assert page.evaluate("window.hacked") is None
