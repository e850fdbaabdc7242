"""Fits how the video model's scores for the verbs' names become probabilities."""

from collections.abc import Sequence

import numpy as np
import torch
from vidtext_detectors.xclip import XclipDetector

from vidtext.knowledge.fitted import VerbModel
from vidtext.knowledge.lexicon import Lexicon

from . import actions
from .clips import Clip
from .networks import minimise, tensor

CORRECTION_DECAY, BIAS_DECAY, STEPS = 1e-4, 2e-3, 40
SCALE = 10  # corrections are fitted at this many times their size, so that all parameters are alike in scale


def fit(clips: Sequence[Clip], detector: XclipDetector, lexicon: Lexicon) -> VerbModel:
    """A captioned clip teaches its captions' verbs, and a labelled one that its verb is one of those it allows."""
    captioned = [clip for clip in clips if clip.window and clip.captions]
    labelled = [clip for clip in clips if clip.window and clip.action]
    mean = np.mean([clip.window.vector for clip in captioned], axis=0)
    centred = np.array([clip.window.vector - mean for clip in captioned + labelled])
    names, frequencies = tensor([detector.score(vector)[2] for vector in centred]), tensor(detector.log_frequencies)
    shares = tensor([_verb_shares(clip, detector.verbs, lexicon) for clip in captioned])
    by_action = {clip.action: clip for clip in labelled}
    rows = {action: [actions.allows(clip, verb) for verb in detector.verbs] for action, clip in by_action.items()}
    allowed = torch.tensor(np.array([rows[clip.action] for clip in labelled]))
    is_named = [clip.action != actions.OTHER for clip in labelled]
    corrected = torch.nonzero((shares.sum(0) > 1) | allowed[is_named].any(0))[:, 0]
    inputs = SCALE * tensor(centred)
    corrections, biases = torch.zeros(len(mean), len(corrected)), torch.zeros(len(corrected))
    gains = torch.tensor([1.0, 0.0])

    def loss() -> torch.Tensor:
        log_odds = (gains[0] * names + gains[1] * frequencies).index_add(1, corrected, inputs @ corrections + biases)
        said, seen = log_odds.log_softmax(1).split([len(captioned), len(labelled)])
        likelihood = (shares * said).sum() + seen.masked_fill(~allowed, -1e4).logsumexp(1).sum()
        decay = CORRECTION_DECAY * (SCALE * corrections).square().sum() + BIAS_DECAY * biases.square().sum()
        return decay - likelihood / len(inputs)

    minimise(loss, [corrections, biases, gains], STEPS)
    verbs = list(detector.verbs)
    arrays = biases.detach().numpy(), SCALE * corrections.detach().numpy().T
    return VerbModel(mean, *gains.tolist(), [verbs[number] for number in corrected], *arrays)


def _verb_shares(clip: Clip, verbs: dict[str, int], lexicon: Lexicon) -> np.ndarray:
    counts = np.zeros(len(verbs))
    for caption in clip.captions:
        inflected = (word for word in caption.split() if word.endswith(("ing", "s")) and word not in lexicon.singulars)
        counts[[verbs[verb] for word in inflected if (verb := lexicon.verb_bases.get(word)) in verbs]] += 1
    return counts / max(1, counts.sum())
