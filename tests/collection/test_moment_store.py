import io
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from vidtext import Description, Embedding, Event, Frame, InputError
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.collection.store.packing import pack

RED = Frame(np.full((224, 400, 3), (255, 0, 0), np.uint8), 0)
WRITER = """
import itertools, resource, sys
import numpy as np
from vidtext import Description, Embedding, InputError
from vidtext.collection.store.moments import MomentStore
from vidtext.collection.store.packing import pack

packed = pack(Description(embeddings=[Embedding(np.ones(768), second, "e") for second in range(50)]))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), -1))
with MomentStore(sys.argv[1]) as store:
    try:
        for number in itertools.count():
            store.put(str(number), packed)
            print(number, flush=True)
    except InputError as error:
        sys.exit(str(error))
"""


def test_what_is_put_comes_back_and_can_be_replaced_and_removed(tmp_path):
    output, key = tmp_path / "out.jsonl", "caf\udce9/'; DROP TABLE clips.mp4"
    vectors = np.eye(3, 768)
    description = Description(
        embeddings=[Embedding(vector, n + 0.5, "e") for n, vector in enumerate(vectors)],
        thumbnails=[RED],
        timeline=[
            Event(start_seconds=0, end_seconds=1),
            Event(start_seconds=1, end_seconds=2, thumbnails=[RED]),
        ],
    )
    with MomentStore(output) as store:
        store.put(key, pack(description))
    with MomentStore(output) as store:
        (moments,) = store.moments("e")
        assert moments.keys == [key] and moments.counts.tolist() == [3]
        assert moments.seconds.tolist() == [0.5, 1.5, 2.5]
        assert np.array_equal(moments.vectors, vectors)
        assert list(store.thumbnails(key)) == [0, 2]
        image = Image.open(io.BytesIO(store.thumbnails(key)[2]))
        assert image.size == (256, 143) and np.allclose(image.getpixel((9, 9)), (255, 0, 0), atol=4)

        store.put(key, pack(Description()))
        assert (store.encoders(), store.thumbnails(key), list(store.moments("e"))) == ({key: None}, {}, [])
        store.remove([key])
        assert store.encoders() == {}
    assert list(tmp_path.iterdir()) == [store_path(output)]


@pytest.mark.parametrize("kind", ["text", "database"])
def test_a_file_that_is_not_ours_is_left_alone(kind, tmp_path):
    path = store_path(tmp_path / "out.jsonl")
    if kind == "text":
        path.write_text("my notes")
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE clips (key)")
    before = path.read_bytes()
    with pytest.raises(InputError, match="not vidtext's"):
        MomentStore(tmp_path / "out.jsonl")
    assert path.read_bytes() == before


def test_a_newer_or_damaged_store_says_what_to_do(tmp_path):
    output = tmp_path / "out.jsonl"
    MomentStore(output).close()
    whole = store_path(output).read_bytes()
    with closing(sqlite3.connect(store_path(output))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="upgrade"):
        MomentStore(output)
    store_path(output).write_bytes(whole[:200])
    with pytest.raises(InputError, match=r"damaged.*vidtext annotate"), MomentStore(output) as store:
        store.encoders()


def assert_whole(output, printed):
    with MomentStore(output) as store:
        assert printed and set(printed) <= set(store.encoders())
        assert all((moments.counts == 50).all() for moments in store.moments("e"))
        store.put("after", pack(Description()))


def test_a_kill_loses_nothing_that_was_put(tmp_path):
    pauses = random.Random(0)
    for attempt in range(3):
        output = tmp_path / f"{attempt}.jsonl"
        with subprocess.Popen([sys.executable, "-c", WRITER, output, "-1"], stdout=subprocess.PIPE) as writer:
            first = writer.stdout.readline()
            time.sleep(pauses.uniform(0, 0.1))
            writer.kill()
            assert_whole(output, (first + writer.stdout.read()).decode().split())


def test_a_disk_that_takes_no_more_loses_nothing_that_was_put(tmp_path):
    output = tmp_path / "out.jsonl"
    result = subprocess.run([sys.executable, "-c", WRITER, output, "500000"], capture_output=True, text=True)
    assert result.stderr.startswith(str(store_path(output)))
    assert_whole(output, result.stdout.split())


def test_the_encoder_that_search_uses_is_kept_though_another_came_first(tmp_path):
    siglip = "google/siglip2-base-patch16-224"
    with MomentStore(tmp_path / "out.jsonl") as store:
        store.put(
            "a", pack(Description(embeddings=[Embedding(np.ones(3), 0, "own"), Embedding(np.ones(768), 0, siglip)]))
        )
        assert store.encoders() == {"a": siglip}
