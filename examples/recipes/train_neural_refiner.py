"""Train the small network that corrects the segmenter's count of voices, and tells kinds of recording apart.

    python examples/recipes/train_neural_refiner.py EPISODES [--seed N]

EPISODES comes from simulate.py. The outcome replaces plugins/spkplug_neural/data/refiner.onnx.
This recipe alone needs torch, and about 0.2 GB of memory for each hour of episodes.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import spkplug
from spkplug import Array
from spkplug_neural import segmentation
from spkplug_neural.downloads import SEGMENTATION
from spkplug_neural.networks import REFINER, load_segmenter
from spkplug_neural.refining import BANDS, KINDS, refiner_inputs

STATES = 512
FINE, COARSE, STRIDE = 40, 64, 3
DILATIONS = (1, 2, 4, 8, 16, 1)
EPOCHS = 9
BATCH = 8
KIND_WEIGHT = 0.1
Window = tuple[Array, Array, Array, Array]


def around(hidden: Tensor, step: int) -> Tensor:
    padded = functional.pad(hidden, (0, 0, step, step))
    return torch.cat([padded[:, : -2 * step], hidden, padded[:, 2 * step :]], -1)


class Refiner(nn.Module):
    """Dilated convolutions on every third frame, which also see the whole window, between finer layers."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs, self.states = nn.Linear(6 + BANDS, FINE), nn.Linear(STATES, FINE, bias=False)
        self.down, self.up = nn.Linear(STRIDE * FINE, COARSE), nn.Linear(COARSE, STRIDE * FINE)
        self.local = nn.ModuleList(nn.Linear(3 * COARSE, COARSE) for _ in DILATIONS)
        self.whole = nn.ModuleList(nn.Linear(COARSE, COARSE) for _ in DILATIONS)
        self.counts = nn.Sequential(nn.Linear(3 * FINE, FINE), nn.ReLU(), nn.Linear(FINE, 3 * len(KINDS)))
        self.kinds = nn.Linear(COARSE, len(KINDS))

    def forward(self, inputs: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """Changes to the counts' scores [windows, frames, kinds, 3], and each kind's log-probability."""
        frames = inputs.shape[1]
        fine = (self.inputs(inputs / 3) + self.states(states)).relu()
        fine = functional.pad(fine, (0, 0, 0, STRIDE))[:, : (frames + STRIDE - 1) // STRIDE * STRIDE]
        coarse = self.down(fine.reshape(fine.shape[0], -1, STRIDE * FINE))
        for step, local, whole in zip(DILATIONS, self.local, self.whole, strict=True):
            seen = functional.layer_norm(coarse, [COARSE])
            coarse = coarse + 0.5 * (local(around(seen, step)) + whole(seen.mean(1, keepdim=True))).relu()
        coarse = functional.layer_norm(coarse, [COARSE])
        fine = fine + self.up(coarse).reshape(fine.shape)
        changes = self.counts(around(fine, 1)[:, :frames]).reshape(-1, frames, len(KINDS), 3)
        return changes, self.kinds(coarse.mean(1)).log_softmax(-1)


def training_windows(episodes: Path) -> Iterator[Window]:
    """Inputs, states in 127ths, each frame's true number of voices up to 2, and the kind."""
    segmenter = load_segmenter(SEGMENTATION.path(), int8=True)
    for folder in sorted(episodes.iterdir()):
        spans = np.array([turn[:2] for turn in spkplug.read(folder / "episode.rttm").turns()])
        style = json.loads((folder / "style.json").read_text("utf-8"))
        kind = KINDS.index("conversation" if style["live"] else "show" if style["natural"] else "cut")
        for window in segmentation.windows(spkplug.Audio(folder / "episode.wav")):
            if len(window.samples) == segmentation.WINDOW_SAMPLES:
                (classes,), (states,) = segmenter([window.samples])
                middles = segmentation.frame_times(window.first + 0.5 + np.arange(len(classes)))[:, None]
                counts = ((spans[:, 0] <= middles) & (middles < spans[:, 1])).sum(axis=1).clip(0, 2)
                inputs = refiner_inputs(classes, window.samples).astype(np.float16)
                yield inputs, np.rint(127 * states).astype(np.int8), counts, np.array(kind)


def trained(windows: list[Window]) -> Refiner:
    model, steps = Refiner(), EPOCHS * len(windows) // BATCH
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        chosen = [windows[index] for index in torch.randint(len(windows), (BATCH,))]
        inputs, states, counts, kinds = (
            torch.from_numpy(np.stack(each)) for each in zip(*chosen, strict=True)
        )
        inputs = inputs.float()
        inputs[..., 6:] *= 1 + 0.1 * torch.randn(BATCH, 1, 1)  # Recordings differ in dynamic range.
        kept = (torch.rand(BATCH, 1, STATES) > 0.1) / (0.9 * 127)  # So that it leans on no voice by heart.
        changes, guesses = model(inputs, states.float().mul_(kept))
        scores = inputs[..., :3] + changes[torch.arange(BATCH), :, kinds]
        loss = functional.cross_entropy(scores.flatten(0, 1), counts.ravel())
        optimiser.zero_grad()
        (loss + KIND_WEIGHT * functional.nll_loss(guesses, kinds)).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def export(model: Refiner) -> None:
    example = torch.zeros(1, 100, 6 + BANDS), torch.zeros(1, 100, STATES)
    axes = {"inputs": {1: "frames"}, "states": {1: "frames"}}
    torch.onnx.export(
        model, example, REFINER, input_names=list(axes), dynamic_axes=axes, opset_version=17, dynamo=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("episodes", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    export(trained(list(training_windows(arguments.episodes))))


if __name__ == "__main__":
    main()
