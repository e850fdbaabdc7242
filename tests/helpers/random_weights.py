"""Seeded random weights for a torchvision detector, so that tests download none."""

import os
from pathlib import Path

SSD = "ssdlite320_mobilenet_v3_large"


def with_random_ssd(folder):
    """An environment in which torchvision finds them in its cache."""
    import torch
    from torchvision import models

    checkpoint = folder / "hub" / "checkpoints" / Path(models.get_model_weights(SSD).DEFAULT.url).name
    checkpoint.parent.mkdir(parents=True)
    torch.manual_seed(0)
    torch.save(models.get_model(SSD, weights_backbone=None).state_dict(), checkpoint)
    return os.environ | {"TORCH_HOME": str(folder)}
