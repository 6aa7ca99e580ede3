"""Next-token logits for many sequences at once, reading each shared prefix only once.

The tokens read so far form a tree, with one slot of keys and values per node. A forward pass packs
the new nodes of many sequences into one row, with no padding, and lets each see only its ancestors.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import DynamicCache

CAPACITY = 12_288
# Larger passes multiply no faster, and every token in one pays attention to the others' prompts.
_NEW_TOKENS_PER_PASS = 320
_UNREAD = -1


class _Node:
    __slots__ = ("children", "position", "siblings", "slot", "token", "used")

    def __init__(self, token: int, position: int, siblings: dict[int, "_Node"]) -> None:
        self.token, self.position, self.siblings = token, position, siblings
        self.children: dict[int, _Node] = {}
        self.slot = _UNREAD
        self.used = 0


class _Path(NamedTuple):
    """A sequence's nodes. The first `shared` are also those of the path before it in the pass."""

    tokens: list[int]
    nodes: list[_Node]
    shared: int


class _Slots(DynamicCache):
    """A cache that writes to chosen slots, and shows the model the first `visible` ones."""

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self._capacity = capacity
        self._buffers: dict[int, list[torch.Tensor]] = {}
        self.targets = torch.empty(0)
        self.visible = 0

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: Any, **__: Any) -> Any:
        states = keys, values
        if layer not in self._buffers:
            self._buffers[layer] = [s.new_empty(1, s.shape[1], self._capacity, s.shape[3]) for s in states]
        return tuple(
            buffer.index_copy_(2, self.targets, new)[:, :, : self.visible]
            for buffer, new in zip(self._buffers[layer], states, strict=True)
        )

    def move(self, sources: torch.Tensor, destinations: torch.Tensor) -> None:
        for pair in self._buffers.values():
            for buffer in pair:
                buffer.index_copy_(2, destinations, buffer.index_select(2, sources))


class TokenTree:
    def __init__(self, model: Any, capacity: int = CAPACITY) -> None:
        self._model = model
        self._capacity = capacity
        self._slots = _Slots(capacity)
        self._roots: dict[int, _Node] = {}
        self._stored: list[_Node] = []  # in slot order
        self._clock = 0

    @staticmethod
    def suits(model: Any) -> bool:
        """Whether attention is all that carries the past; a recurrent state cannot branch."""
        layers = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
        return model.is_backend_compatible() and layers <= {"full_attention", "sliding_attention"}

    def next_logits(self, sequences: Sequence[list[int]]) -> torch.Tensor:
        return torch.cat([self._forward(*batch) for batch in self._passes(sequences)])

    def _passes(self, sequences: Sequence[list[int]]) -> Iterator[tuple[list[_Path], list[_Node]]]:
        """Groups of paths, each with all its nodes. Of each, only the part that is new is walked."""
        paths: list[_Path] = []
        nodes: dict[_Node, None] = {}
        unread = 0
        for sequence in sequences:
            path = self._path(sequence, paths[-1] if paths else None)
            added = [node for node in path.nodes[path.shared :] if node not in nodes]
            cost = sum(node.slot == _UNREAD for node in added)
            if paths and (unread + cost > _NEW_TOKENS_PER_PASS or len(nodes) + len(added) > self._capacity):
                yield paths, list(nodes)
                # That pass may have read or evicted a part of this path.
                path = self._path(sequence, None)
                added = path.nodes
                paths, nodes, unread, cost = [], {}, 0, sum(node.slot == _UNREAD for node in added)
            paths.append(path)
            nodes.update(dict.fromkeys(added))
            unread += cost
        yield paths, list(nodes)

    def _path(self, tokens: list[int], before: _Path | None) -> _Path:
        nodes: list[_Node] = []
        if before:
            lengths = range(1, min(len(tokens), len(before.tokens)) + 1)
            nodes = before.nodes[: bisect_left(lengths, True, key=lambda n: tokens[:n] != before.tokens[:n])]
        shared = len(nodes)
        level = nodes[-1].children if nodes else self._roots
        for position, token in enumerate(tokens[shared:], shared):
            node = level.get(token)
            if node is None:
                node = level[token] = _Node(token, position, level)
            nodes.append(node)
            level = node.children
        return _Path(tokens, nodes, shared)

    def _forward(self, paths: list[_Path], visible: list[_Node]) -> torch.Tensor:
        ends = {path.nodes[-1] for path in paths}
        queries = [node for node in visible if node.slot == _UNREAD or node in ends]
        self._bring_to_front(visible)

        rows = {node: row for row, node in enumerate(queries)}
        on_path = np.zeros((len(queries), len(visible)), dtype=bool)
        slots = np.empty(len(visible), dtype=np.intp)
        for _, nodes, shared in paths:
            slots[shared : len(nodes)] = [node.slot for node in nodes[shared:]]
            member = np.zeros(len(visible), dtype=bool)
            member[slots[: len(nodes)]] = True
            on_path[[rows[node] for node in nodes[shared:] if node in rows]] = member

        positions = self._tensor([node.position for node in queries])
        distance = positions[:, None] - self._tensor([n.position for n in self._stored[: len(visible)]])
        self._slots.targets = self._tensor([node.slot for node in queries])
        self._slots.visible = len(visible)
        output = self._model(
            input_ids=self._tensor([[node.token for node in queries]]),
            position_ids=positions[None],
            attention_mask=self._masks(self._tensor(on_path) & (distance >= 0), distance),
            cache=self._slots,
            use_cache=True,
            logits_to_keep=self._tensor([rows[path.nodes[-1]] for path in paths]),
        )
        return output.logits[0].float().cpu()

    def _masks(self, ancestors: torch.Tensor, distance: torch.Tensor) -> Any:
        def additive(allowed: torch.Tensor) -> torch.Tensor:
            mask = torch.zeros_like(allowed, dtype=self._model.dtype)
            return mask.masked_fill_(~allowed, torch.finfo(mask.dtype).min)[None, None]

        config = self._model.config.get_text_config()
        window = getattr(config, "sliding_window", None)
        if not window:
            return additive(ancestors)
        sliding = additive(ancestors & (distance < window))
        if not getattr(config, "layer_types", None):
            return sliding
        return {"full_attention": additive(ancestors), "sliding_attention": sliding}

    def _bring_to_front(self, visible: list[_Node]) -> None:
        """Give the first slots to these nodes, so that attention needs no gathering and skips the rest."""
        self._clock += 1
        for node in visible:
            node.used = self._clock
        idle = [node for node in self._stored if node.used != self._clock]
        room = self._capacity - len(visible)
        if len(idle) > room:
            # A parent is used whenever its child is, so this order never leaves an orphan.
            idle.sort(key=lambda node: (-node.used, node.position))
            for node in idle[room:]:
                del node.siblings[node.token]
            del idle[room:]

        moves: list[tuple[int, int]] = []
        self._stored = _place(visible, 0, moves) + _place(idle, len(visible), moves)
        if moves:
            self._slots.move(*self._tensor(moves).T)

    def _tensor(self, values: Any) -> torch.Tensor:
        return torch.as_tensor(values, device=self._model.device)


def _place(nodes: list[_Node], first: int, moves: list[tuple[int, int]]) -> list[_Node]:
    """Fill the slots from `first` on with these nodes, moving as few as possible."""
    slots = range(first, first + len(nodes))
    placed = {node.slot: node for node in nodes if node.slot in slots}
    free = (slot for slot in slots if slot not in placed)
    for node in [node for node in nodes if node.slot not in slots]:
        slot = next(free)
        if node.slot != _UNREAD:
            moves.append((node.slot, slot))
        node.slot, placed[slot] = slot, node
    return [placed[slot] for slot in slots]
