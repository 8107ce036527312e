"""Train the small network that corrects the segmenter's count of voices in each frame.

    python examples/recipes/train_neural_refiner.py EPISODES [--seed N]

EPISODES comes from simulate.py. The outcome replaces plugins/spkplug_neural/data/refiner.onnx.
This recipe alone needs torch.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

import spkplug
from spkplug_neural import segmentation
from spkplug_neural.downloads import SEGMENTATION
from spkplug_neural.networks import REFINER, Network

WIDTH = 40
DILATIONS = (1, 2, 4, 8, 16, 32, 1)
EPOCHS = 14
BATCH = 8
# The segmenter learned from real audio and the refiner only from simulations, so it is not fully trusted.
TRUST = 0.75


class Refiner(nn.Module):
    """Dilated convolutions that also see the whole window, added to the segmenter's log-probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(3 + segmentation.REFINER_BANDS, WIDTH)
        self.local = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.whole = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in DILATIONS)
        self.last = nn.Linear(WIDTH, 3)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = self.first(inputs / 3).relu()
        for step, local, whole in zip(DILATIONS, self.local, self.whole, strict=True):
            padded = nn.functional.pad(hidden, (0, 0, step, step))
            context = torch.cat([padded[:, : -2 * step], hidden, padded[:, 2 * step :]], -1)
            hidden = hidden + 0.5 * (local(context) + whole(hidden.mean(1, keepdim=True))).relu()
        return inputs[..., :3] + (1 if self.training else TRUST) * self.last(hidden)


def training_windows(episodes: Path) -> tuple[torch.Tensor, torch.Tensor]:
    """Inputs [windows, frames, features], and the true number of voices, up to 2, [windows, frames]."""
    network, inputs, counts = Network(SEGMENTATION.path()), [], []
    for folder in sorted(episodes.iterdir()):
        spans = np.array([turn[:2] for turn in spkplug.read(folder / "episode.rttm").turns()])
        for window in segmentation.windows(spkplug.Audio(folder / "episode.wav")):
            if len(window.samples) == segmentation.WINDOW_SAMPLES:
                classes = np.exp(network(window.samples[None, None])[0])
                inputs.append(segmentation.refiner_inputs(classes, window.samples))
                middles = segmentation.frame_times(window.first + 0.5 + np.arange(len(classes)))[:, None]
                counts.append(((spans[:, 0] <= middles) & (middles < spans[:, 1])).sum(axis=1).clip(0, 2))
    return torch.tensor(np.array(inputs)), torch.tensor(np.array(counts))


def trained(inputs: torch.Tensor, counts: torch.Tensor) -> Refiner:
    model, steps = Refiner(), EPOCHS * len(inputs) // BATCH
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(steps):
        chosen = torch.randint(len(inputs), (BATCH,))
        batch = inputs[chosen]
        batch[..., 3:] *= 1 + 0.1 * torch.randn(BATCH, 1, 1)  # Recordings differ in dynamic range.
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(batch).flatten(0, 1), counts[chosen].ravel()).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def export(model: Refiner, example: torch.Tensor) -> None:
    axes = {"inputs": {1: "frames"}}
    torch.onnx.export(
        model, example, REFINER, input_names=["inputs"], dynamic_axes=axes, opset_version=17, dynamo=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("episodes", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    inputs, counts = training_windows(arguments.episodes)
    export(trained(inputs, counts), inputs[:1])


if __name__ == "__main__":
    main()
