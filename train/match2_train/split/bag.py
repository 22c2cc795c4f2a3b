"""A text as the sum of its distinct tokens' vectors. Only a model of one archive has such vectors."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor
from torch.nn import functional as F

from ..export.graph import Graph


class Bag(NamedTuple):
    rows: Tensor  # (vocabulary,), each token's row of `vectors`
    vectors: Tensor  # (rows, width)

    def sums(self, texts: Sequence[Sequence[int]]) -> Tensor:
        distinct = [dict.fromkeys(ids) for ids in texts]
        starts = torch.tensor([0, *accumulate(map(len, distinct))][:-1], dtype=self.rows.dtype)
        rows = self.rows[torch.from_numpy(np.fromiter(chain(*distinct), np.int64))]
        return F.embedding_bag(rows, self.vectors, starts, mode="sum")

    def nodes(self, graph: Graph) -> str:
        """`sums`, of a graph's inputs. A token that occurs n times counts 1/n each time."""
        op = graph.op
        mask = op("Unsqueeze", op("Cast", "attention_mask", to=TensorProto.FLOAT), [1])
        same = op("Equal", op("Unsqueeze", "input_ids", [1]), op("Unsqueeze", "input_ids", [2]))
        counts = op("MatMul", mask, op("Cast", same, to=TensorProto.FLOAT))
        vectors = op("Gather", self.vectors.half().numpy(), op("Gather", self.rows.numpy(), "input_ids"))
        shares = op("Div", mask, op("Max", counts, 1.0))
        return op("Squeeze", op("MatMul", shares, op("Cast", vectors, to=TensorProto.FLOAT)), [1])
