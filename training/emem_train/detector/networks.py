"""The finder, which boxes things and says what they rest on, and the namer, which tells what a crop shows.

Both take pictures as bytes, with channels last. Every weight is a matrix, which is what the Muon optimiser needs.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from emem_agent.perception.labels import STATES, DetectorLabels, Layer
from emem_agent.perception.views import CROP, OVERVIEW

_PRIOR = -4.0  # Few cells are the centre of anything.


class ConvBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self._shape, self._stride = (outputs, size, size, inputs), stride
        self.matrix = nn.Parameter(torch.randn(outputs, size * size * inputs) / (size * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.matrix.view(self._shape).permute(0, 3, 1, 2)
        return functional.relu_(self.norm(functional.conv2d(x, weight, None, self._stride, self._shape[1] // 2)))


class HalvingBlock(nn.Module):
    """Halves the size."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.down, self.same = ConvBlock(inputs, outputs, stride=2), ConvBlock(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = self.down(x)
        return x + self.same(x)  # type: ignore[no-any-return]


def _patches(pictures: Tensor, side: int, patch: int) -> Tensor:
    """Folds each square of pixels into channels, since a convolution over three channels is slow."""
    cells = side // patch
    folded = pictures.reshape(-1, cells, patch, cells, patch * 3).transpose(2, 3)
    return (folded.reshape(-1, cells, cells, patch * patch * 3).float() / 64 - 2).permute(0, 3, 1, 2)


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


class FinderNetwork(nn.Module):
    """For each cell and layer: a score, and a box's centre and size. For each coarser cell: what an item
    there rests on, and last whether that is the receptacle that the robot faces.
    """

    grid: Tensor

    def __init__(self, labels: DetectorLabels) -> None:
        super().__init__()
        self.stem = ConvBlock(48, 32, 1)
        self.stages = nn.ModuleList(
            [HalvingBlock(32, 48), HalvingBlock(48, 96), HalvingBlock(96, 112), HalvingBlock(112, 112)]
        )
        self.view = nn.Embedding(labels.views, 96)
        nn.init.normal_(self.view.weight, std=0.1)
        axis = torch.linspace(-1, 1, OVERVIEW // 16)
        x, y = torch.meshgrid(axis, axis, indexing="xy")
        self.register_buffer("grid", torch.stack([x, y, x.abs(), y.abs(), x * x + y * y])[None], persistent=False)
        self.position = nn.Conv2d(5, 96, 1)
        self.ups = nn.ModuleList([ConvBlock(112, 96), ConvBlock(96, 96), ConvBlock(96, 48, 1), ConvBlock(48, 48)])
        self.support_head = nn.Conv2d(96, len(labels.supports) + 1, 1)
        self.large_head = nn.Conv2d(96, 5 * (len(Layer) - 1), 1)
        self.small_head = nn.Conv2d(48, 5, 1)
        for head in (self.large_head, self.small_head):
            assert head.bias is not None
            head.bias.data[::5] = _PRIOR

    def forward(self, frames: Tensor, views: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Items come on a fine grid, and the other layers and the supports on one of half its size."""
        fine = self.stages[0](self.stem(_patches(frames, OVERVIEW, 4)))
        coarse = self.stages[1](fine)
        coarse = coarse + (self.position(self.grid) + self.view(views)[:, :, None, None]).to(coarse.dtype)
        wide = self.stages[2](coarse)
        wide = self.ups[0](wide + _doubled(self.stages[3](wide)))
        coarse = self.ups[1](coarse + _doubled(wide))
        fine = self.ups[3](fine + _doubled(self.ups[2](coarse)))
        return self.small_head(fine), self.large_head(coarse), self.support_head(coarse)


class NamerNetwork(nn.Module):
    """Scores for each kind and for none, for each colour, and for each state."""

    def __init__(self, labels: DetectorLabels) -> None:
        super().__init__()
        self._sizes = [len(labels.kinds) + 1, len(labels.colours), len(STATES)]
        self.body = nn.Sequential(ConvBlock(27, 32), HalvingBlock(32, 64), HalvingBlock(64, 96), ConvBlock(96, 192, 1))
        self.head = nn.Linear(4 * 192, sum(self._sizes))

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        features = functional.avg_pool2d(self.body(_patches(crops, CROP, 3)), 2)
        return tuple(self.head(features.flatten(1)).split(self._sizes, dim=1))
