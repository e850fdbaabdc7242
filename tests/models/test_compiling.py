import numpy as np
import pytest

from vidtext.models.nodes import constant, ops, parameter, save
from vidtext.models.runtime import Network

MATRIX = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float32)


@pytest.fixture
def graph(tmp_path):
    row = parameter([1, 256])
    save(tmp_path / "model.xml", [row], [ops.matmul(row, constant(MATRIX), False, False)])
    return tmp_path / "model.xml"


def check(graph):
    (answer,) = Network(graph, threads=1, streams=1).run([np.ones((1, 256), np.float32)])
    assert answer[0] == pytest.approx(MATRIX.sum(axis=0), abs=0.5)


def test_a_compiled_graph_is_kept_and_used(graph):
    check(graph)
    graph.unlink()
    check(graph)


def test_a_damaged_one_is_made_again(graph):
    check(graph)
    kept = graph.with_suffix(".compiled")
    kept.write_bytes(damaged := kept.read_bytes()[:-9] + bytes(9))
    check(graph)
    assert kept.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_costs_only_time(graph):
    graph.with_suffix(".compiled").mkdir()
    check(graph)
