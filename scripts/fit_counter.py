"""Teaches the counter with DETR's boxes on the stills, and writes weights/counter.npz.

It prints how often the counter agrees with DETR on the fifth of the stills that it did not see.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional
from vidtext_detectors.boxes.detr import DetrDetector

from scripts.caching import CachingEncoder
from scripts.paths import DATA
from scripts.still_boxes import Boxed, boxed
from scripts.stills import read_stills
from vidtext import Settings
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.knowledge import Knowledge
from vidtext.knowledge.counting import LEVELS, Counter
from vidtext.models.siglip.model import PATCHES_A_SIDE as SIDE

CLIP_STRIDE = 2  # DETR is slow, so only every second clip's first frame is used
MOSAICS = 400  # of four pictures each, since few stills show small or many people
UNITS, EPOCHS, BATCH = 32, 14, 32


def mosaic(four: list[Boxed]) -> Boxed:
    tiles = np.array([cv2.resize(one.image, (112, 112), interpolation=cv2.INTER_AREA) for one in four])
    corners = [np.tile(corner, 2) for corner in ((0, 0), (1, 0), (0, 1), (1, 1))]
    boxes = (
        np.vstack([(one[kind] + corner) / 2 for one, corner in zip(four, corners, strict=True)]) for kind in (1, 2, 3)
    )
    return Boxed(np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])]), *boxes)


def maps_of(example: Boxed) -> np.ndarray:
    """Each box spreads a weight of 1 about its middle. The last map is where people's bodies are."""
    centres, maps = (np.arange(SIDE) + 0.5) / SIDE, np.zeros((4, SIDE, SIDE), np.float32)
    for kind, boxes in enumerate(example[1:]):
        for left, top, right, bottom in boxes:
            across, down = (
                np.exp(-0.5 * np.square((centres - (low + high) / 2) / max((high - low) / 4, 0.4 / SIDE)))
                for low, high in ((left, right), (top, bottom))
            )
            maps[kind] += np.outer(down, across) / (down.sum() * across.sum())
            maps[-1] = np.maximum(maps[-1], (kind == 0) * (np.outer(down, across) > 0.3))
    return maps


def fit(patches: torch.Tensor, examples: list[Boxed]) -> Counter:
    torch.manual_seed(0)
    maps = torch.tensor(np.array(list(map(maps_of, examples))))
    counts = torch.tensor([list(map(len, one[1:])) for one in examples])
    at_least = torch.hstack([counts[:, [kind]] > torch.arange(levels) for kind, levels in enumerate(LEVELS)])
    sample = patches[::10].float().flatten(0, 1)
    mean, spread = sample.mean(0), sample.std(0)
    layers = torch.nn.ModuleList(
        [
            torch.nn.Linear(patches.shape[-1], UNITS),
            torch.nn.Conv2d(UNITS, UNITS, 3, padding=1),
            torch.nn.Conv2d(UNITS, len(LEVELS) + 1, 1),
            torch.nn.Linear(len(LEVELS) + 2 * UNITS, sum(LEVELS)),
        ]
    )
    torch.nn.init.constant_(layers[2].bias, -5)
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=EPOCHS * -(-len(examples) // BATCH))
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(examples)).split(BATCH):
            grid = layers[0]((patches[rows].float() - mean) / spread).relu().mT.reshape(len(rows), UNITS, SIDE, SIDE)
            hidden = layers[1](functional.dropout(grid, 0.1)).relu()
            found = layers[2](hidden)
            density = functional.softplus(found[:, :-1])
            summary = torch.hstack([(density.sum((2, 3)) + 0.1).log(), hidden.mean((2, 3)), hidden.amax((2, 3))])
            poisson = (density - maps[rows, :-1] * (density + 1e-6).log()).sum((1, 2, 3)) / (1 + counts[rows].sum(1))
            bodies = functional.binary_cross_entropy_with_logits(found[:, -1], maps[rows, -1])
            levels = functional.binary_cross_entropy_with_logits(layers[3](summary), at_least[rows].float())
            optimiser.zero_grad()
            (poisson.mean() + 3 * bodies + 2 * levels).backward()
            optimiser.step()
            schedule.step()
    with torch.no_grad():  # the standardising is folded into the first layer
        layers[0].weight /= spread
        layers[0].bias -= layers[0].weight @ mean
    return Counter(*(torch.hstack([one.weight.flatten(1), one.bias[:, None]]).detach().numpy() for one in layers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    stills = [one for one in read_stills(parser.parse_args().data) if one.captions]
    stills = [one for place, one in enumerate(stills) if one.collection == "stills/coco" or not place % CLIP_STRIDE]
    detr, encoder = DetrDetector(settings=Settings(knowledge=Knowledge())), CachingEncoder()
    examples = [boxed(still, detr) for still in stills]
    taught, held_out = (
        [one for one, still in zip(examples, stills, strict=True) if bool(still.fold) == is_taught]
        for is_taught in (True, False)
    )
    generator = np.random.default_rng(0)
    taught += [mosaic([taught[place] for place in generator.choice(len(taught), 4)]) for _ in range(MOSAICS)]

    def patches_of(example: Boxed) -> np.ndarray:
        return encoder.encode_images([example.image])[0, 1:].astype(np.float16)

    counter = fit(torch.tensor(np.array(list(ordered_map(patches_of, taught, usable_cores())))), taught)
    counter.save()
    found = [counter(patches_of(one).astype(np.float32)) for one in held_out]
    ours, theirs = np.array([one.likely_people for one in found]), np.array([len(one.people) for one in held_out])
    agreements = {
        "0, 1, 2 or more people": ours.clip(0, 3) == theirs.clip(0, 3),
        "nobody or somebody": (ours > 0) == (theirs > 0),
        "one or several": ((ours > 1) == (theirs > 1))[theirs > 0],
    }
    for kind in ("animals", "vehicles"):
        pairs = zip(found, held_out, strict=True)
        agreements[f"any {kind}"] = [(getattr(one, kind)[0] > 0.5) == bool(len(getattr(by, kind))) for one, by in pairs]
    for question, agrees in agreements.items():
        print(f"{question}: it agrees with DETR on {np.mean(agrees):.0%} of {len(agrees)} pictures")


if __name__ == "__main__":
    main()
