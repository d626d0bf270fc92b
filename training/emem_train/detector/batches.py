"""Batches of examples as a cheap camera might have taken them, and each network's loss on a batch."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from emem_agent import InputError
from emem_agent.perception.labels import Layer
from emem_agent.perception.views import CROP, FRAME, OVERVIEW, STRIDES
from emem_train.detector.examples import ARRAYS, BORDER, NONE, shard_path

_FRAMES, _CROPS = 16, 128
_NOISY = 0.4  # The share of a batch that is blurred, wrongly exposed and grainy.


class Examples:
    """The first `shards` of a folder. Pictures stay on disk."""

    def __init__(self, folder: Path, shards: int) -> None:
        arrays = {name: [_mapped(shard_path(folder, n, name)) for n in range(shards)] for name in ARRAYS}
        self._frames = [frame for shard in arrays["frames"] for frame in shard]
        self._crops = [crop for shard in arrays["crops"] for crop in shard]
        self._views, self._names = (
            torch.from_numpy(np.concatenate(arrays[name])).long() for name in ("views", "names")
        )
        self._things = [
            np.array(things[things[:, 0] == n, 1:], np.float32)
            for things, views in zip(map(np.array, arrays["things"]), arrays["views"], strict=True)
            for n in range(len(views))
        ]
        # Rare kinds are drawn more often than they occur, and furniture less often than items.
        layers, kinds, _, states = self._names.T
        weights = kinds.bincount()[kinds] ** -0.5 * torch.where((layers > Layer.CONTAINER) & (states == NONE), 0.4, 1.0)
        weights[kinds == kinds.max()] *= 1.5  # Crops that show nothing are the most varied.
        self._shares = (weights / weights.sum()).double().cumsum(0)

    def finder_loss(self, finder: nn.Module) -> Tensor:
        chosen = torch.randint(len(self._frames), (_FRAMES,)).tolist()
        frames, things = np.zeros((_FRAMES, OVERVIEW, OVERVIEW, 3), np.uint8), []
        for n, index in enumerate(chosen):
            frame, rows = self._frames[index][: FRAME // 2, : FRAME // 2], self._things[index].copy()
            if n % 2:
                frame, rows[:, [1, 3]] = frame[:, ::-1], FRAME - rows[:, [3, 1]]
            # Where a thing is does not depend on its hue.
            for channel, source in enumerate(torch.randperm(3).tolist() if n % 3 == 0 else range(3)):
                frames[n, : FRAME // 2, : FRAME // 2, channel] = frame[..., source]
            things.append(np.column_stack([np.full(len(rows), n, np.float32), rows]))
        pictures, noisy = torch.from_numpy(frames), int(_FRAMES * _NOISY * 0.7)
        shown = pictures[:noisy, : FRAME // 2, : FRAME // 2]
        shown[:] = _degraded(shown.float(), passes=1, grain=5)
        with _fast():
            small, large, rests = finder(pictures, self._views[chosen])
        rows = torch.from_numpy(np.concatenate(things))
        items, others = rows[rows[:, 1] == Layer.ITEM], rows[rows[:, 1] != Layer.ITEM]
        planes = others[:, 0] * (len(Layer) - 1) + others[:, 1] - 1
        return (
            _box_loss(small.float(), items[:, 0].long(), items[:, 2:6], STRIDES[0])
            + 0.5
            * _box_loss(large.float().unflatten(1, (-1, 5)).flatten(0, 1), planes.long(), others[:, 2:6], STRIDES[1])
            + _support_loss(rests.float(), rows[rows[:, 6] != NONE])
        )

    def namer_loss(self, namer: nn.Module) -> Tensor:
        chosen = torch.searchsorted(self._shares, torch.rand(_CROPS, dtype=torch.double)).clamp(
            max=len(self._crops) - 1
        )
        crops = _shaken(torch.from_numpy(np.stack([self._crops[index] for index in chosen.tolist()])))
        noisy = int(_CROPS * _NOISY)
        crops[: noisy // 2] = _degraded(crops[: noisy // 2], passes=1, grain=7)
        crops[noisy // 2 : noisy] = _degraded(crops[noisy // 2 : noisy], passes=4, grain=9)
        with _fast():
            kinds, colours, states = (scores.float() for scores in namer(crops))
        _, kind, colour, state = self._names[chosen].T
        return (
            functional.cross_entropy(kinds, kind, label_smoothing=0.05)
            + _mean_loss(colours, colour)
            + 0.3 * _mean_loss(states, state)
        )


def _mapped(path: Path) -> NDArray[Any]:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} is damaged. Delete it to draw those examples again.") from error


def _fast() -> torch.autocast:
    """bfloat16 is twice as fast on a processor that has it, and many times slower on any other."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def _mean_loss(scores: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(scores, labels, reduction="sum") / (labels != NONE).sum().clamp(min=1)


def _shaken(crops: Tensor) -> Tensor:
    """Shifted, scaled and turned a little, since the finder's boxes are not exact."""
    moves = torch.eye(2, 3) + torch.randn(len(crops), 2, 3) * torch.tensor([[0.06, 0.04, 0.06], [0.04, 0.06, 0.06]])
    axis = (torch.arange(CROP) * 2 + 1 - CROP) / (CROP + 2 * BORDER)
    points = torch.stack([*torch.meshgrid(axis, axis, indexing="xy"), torch.ones(CROP, CROP)], dim=-1)
    grid = (points.view(1, -1, 3) @ moves.transpose(1, 2)).view(-1, CROP, CROP, 2)
    shaken = functional.grid_sample(crops.permute(0, 3, 1, 2).float(), grid, padding_mode="border", align_corners=False)
    return shaken.permute(0, 2, 3, 1).contiguous()


@cache
def _grain() -> Tensor:
    return torch.randn(2**21, generator=torch.Generator().manual_seed(0))


def _degraded(pictures: Tensor, passes: int, grain: float) -> Tensor:
    """Like the benchmark's noise, which costs as much as drawing a frame, and could not differ from pass to pass."""
    for _ in range(passes):
        for along in (pictures, pictures.transpose(1, 2)):
            along[:, 1:-1] = torch.add(along[:, :-2] + along[:, 2:], along[:, 1:-1], alpha=2).mul_(0.25)
    start, (exposure, strength) = int(torch.randint(2**20, ())), torch.rand(2, len(pictures), 1, 1, 1)
    noise = _grain()[start : start + pictures.numel()].view(pictures.shape)
    return pictures.mul_(0.78 + 0.5 * exposure).addcmul_(noise, grain * (0.4 + 0.7 * strength)).clamp_(0, 255)


def _box_loss(output: Tensor, planes: Tensor, boxes: Tensor, stride: int) -> Tensor:
    """The cells near a box's centre learn its sides, and learn to score as high as they are central (Generalized
    Focal Loss, Li et al. 2020). A cell that two boxes claim goes to the one whose centre is nearer.
    """
    size = output.shape[-1]
    axis = (torch.arange(size) + 0.5) * stride
    centres, spreads = (boxes[:, :2] + boxes[:, 2:]) / 2, ((boxes[:, 2:] - boxes[:, :2]) / 6).clamp(min=0.45 * stride)
    across, down = (torch.exp(-0.5 * ((axis - centres[:, n, None]) / spreads[:, n, None]) ** 2) for n in range(2))
    nearness = (down[:, :, None] * across[:, None]).flatten(1)
    wanted = nearness / nearness.amax(1, keepdim=True)
    scores = torch.zeros(len(output), size * size).scatter_reduce(0, planes[:, None].expand_as(wanted), wanted, "amax")
    logits = output[:, 0].flatten(1)
    focal = (
        functional.binary_cross_entropy_with_logits(logits, scores, reduction="none") * (logits.sigmoid() - scores) ** 2
    )
    box, cell = torch.nonzero((wanted > 0.3) & (wanted >= scores[planes]), as_tuple=True)
    row, column = cell // size, cell % size
    raw = output[planes[box], 1:, row, column]
    middle = torch.stack([axis[column], axis[row]], dim=1) + raw[:, :2] * stride
    sizes = (boxes[box, 2:] - boxes[box, :2]).clamp(min=2)
    errors = (
        (middle - centres[box]).abs() / sizes.clamp(min=stride) * 2 + (raw[:, 2:] - (sizes / (3 * stride)).log()).abs()
    ).sum(1)
    weights = wanted[box, cell] / torch.zeros(len(boxes)).index_add(0, box, wanted[box, cell])[box]
    return (focal.sum() + (errors * weights).sum()) / max(len(boxes), 1)


def _support_loss(output: Tensor, rows: Tensor) -> Tensor:
    column, row = ((rows[:, 2:4] + rows[:, 4:6]) / (2 * STRIDES[1])).long().T
    scores, faced = output[rows[:, 0].long(), :, row, column], rows[:, 7]
    known = faced != NONE
    here = functional.binary_cross_entropy_with_logits(scores[known, -1], faced[known], reduction="sum")
    return 0.6 * _mean_loss(scores[:, :-1], rows[:, 6].long()) + 1.5 * here / known.sum().clamp(min=1)
