"""Decoding many prompts of a Llama-like model as one sequence, with the replies that each would get alone.

A step of decoding costs a CPU nearly the same for one token as for fifty, since it is spent reading the weights. So
every unfinished reply adds its token to the same step. Prompts that begin alike form a group, whose common start is
read and held once; a mask lets each token see that start and its own branch, and nothing else. The starts
that were read last are kept for later groups, since the tools of a suite open every one of its prompts.
"""

import hashlib
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

_ATTENTION = "otoscope_packed"
_COMMON = -1
_CHUNK = 512
"""Tokens of a prompt read in one step, which bounds the memory of their mask and scores."""
_BLOCK = 16
"""Tokens. A start is kept and reused in whole blocks."""

Token = tuple[int, int, int]
"""Its id, its position in its prompt, and its branch."""


@dataclass(frozen=True)
class PromptGroup:
    prompts: Sequence[list[int]]

    @cached_property
    def common(self) -> int:
        """How many tokens they all begin with. Each keeps at least one of its own, from which its reply starts."""
        columns = enumerate(zip(*self.prompts, strict=False))
        shortest = min(map(len, self.prompts))
        return min(shortest - 1, next((at for at, column in columns if len(set(column)) > 1), shortest))

    def tokens(self) -> list[Token]:
        start = [(token, at, _COMMON) for at, token in enumerate(self.prompts[0][: self.common])]
        for branch, prompt in enumerate(self.prompts):
            start += [(token, at, branch) for at, token in enumerate(prompt[self.common :], self.common)]
        return start

    def room(self, max_tokens: int) -> int:
        """The most tokens that it comes to hold."""
        return self.common + sum(len(prompt) - self.common + max_tokens for prompt in self.prompts)


class _KeyValueCache:
    """The keys and values of one group, layer by layer."""

    def __init__(self, room: int) -> None:
        import torch

        self._room, self._layers = room, dict[int, Any]()
        self._held = torch.empty(0, 2, dtype=torch.long)
        self._behind: Any = None
        self._seen: Any = None

    def admit(self, tokens: Sequence[Token]) -> None:
        import torch

        new = torch.tensor(tokens)[:, 1:]
        self._held = torch.cat([self._held, new])
        positions, branches = self._held.T
        self._behind = new[:, :1] - positions
        self._seen = (self._behind >= 0) & ((branches == _COMMON) | (branches == new[:, 1:]))

    def block(self, number: int) -> list[Any]:
        """A copy of each layer's keys and values for one block of the common start."""
        return [layer[..., number * _BLOCK : (number + 1) * _BLOCK, :].clone() for layer in self._layers.values()]

    def begin_with(self, blocks: Sequence[list[Any]]) -> None:
        import torch

        size = len(blocks) * _BLOCK
        self._held = torch.stack([torch.arange(size), torch.full((size,), _COMMON)], dim=1)
        for layer, pieces in enumerate(zip(*blocks, strict=True)):
            self._layer(layer, pieces[0][0])[..., :size, :] = torch.cat(pieces, dim=-2)

    def _layer(self, layer: int, key: Any) -> Any:
        if layer not in self._layers:
            self._layers[layer] = key.new_empty(2, *key.shape[:2], self._room, key.shape[3])
        return self._layers[layer]

    def attend(self, layer: int, query: Any, key: Any, value: Any, scale: float, window: int | None) -> Any:
        import torch

        keys, values = self._layer(layer, key)[..., : len(self._held), :]
        keys[:, :, -key.shape[2] :], values[:, :, -key.shape[2] :] = key, value
        seen = self._seen & (self._behind < window) if window else self._seen
        return torch.nn.functional.scaled_dot_product_attention(query, keys, values, seen, scale=scale, enable_gqa=True)


class PrefixCache:
    """The keys and values of the starts that were read last, up to `tokens` in all."""

    def __init__(self, tokens: int) -> None:
        self._most = tokens // _BLOCK
        self._blocks: dict[bytes, list[Any]] = {}
        """Under a hash of all the tokens up to the block's end, the least recently used first."""

    def restore(self, start: list[int], memory: _KeyValueCache) -> int:
        """Returns how many tokens of `start` need not be read."""
        known = [self._blocks[key] for key in takewhile(self._blocks.__contains__, self._keys(start))]
        memory.begin_with(known)
        return len(known) * _BLOCK

    def keep(self, start: list[int], memory: _KeyValueCache) -> None:
        keys = self._keys(start)
        known = {key: self._blocks.pop(key) for key in keys if key in self._blocks}
        while len(self._blocks) + len(keys) > self._most:
            del self._blocks[next(iter(self._blocks))]
        # Backwards, so that a start is forgotten from its end.
        for number, key in reversed(list(enumerate(keys))):
            self._blocks[key] = known.get(key) or memory.block(number)

    def _keys(self, start: list[int]) -> list[bytes]:
        keys, digest = [], hashlib.sha256()
        for number in range(min(self._most, len(start) // _BLOCK)):
            digest.update(repr(start[number * _BLOCK : (number + 1) * _BLOCK]).encode())
            keys.append(digest.digest())
        return keys


def _attend(module: Any, query: Any, key: Any, value: Any, _: Any, **given: Any) -> tuple[Any, None]:
    """In the form of transformers' `AttentionInterface`."""
    import torch

    memories, sizes = given["packed"]
    parts = zip(memories, *(each.split(sizes, dim=2) for each in (query, key, value)), strict=True)
    settings = given["scaling"], given.get("sliding_window")
    attended = [memory.attend(module.layer_idx, *own, *settings) for memory, *own in parts]
    return torch.cat(attended, dim=2).transpose(1, 2), None


@dataclass
class Branch:
    """One prompt's reply."""

    number: int
    """Of its prompt, counted through all the groups."""
    memory: _KeyValueCache
    place: int
    """In its group."""
    prompt: list[int]
    written: list[int] = field(default_factory=list)
    seconds: float = 0.0
    """Its even share of each step that it took part in."""


def bytes_a_token(model: Any) -> int:
    return sum(2 * layer.self_attn.k_proj.out_features * int(model.dtype.itemsize) for layer in model.model.layers)


def prepare(model: Any) -> None:
    """After this, the model can only be run by `decode`."""
    from transformers import AttentionInterface

    AttentionInterface.register(_ATTENTION, _attend)
    model.set_attn_implementation(_ATTENTION)


def decode(
    model: Any,
    groups: Sequence[PromptGroup],
    *,
    max_tokens: int,
    ends: Collection[int],
    choose: Callable[[Any, list[int]], list[int]],
    check: Callable[[], None],
    prefixes: PrefixCache,
) -> Iterator[Branch]:
    """Yields each reply as it ends.

    `choose` picks a token from each row of scores, and is told the number of each row's prompt.
    `check` is called before each step, and may raise to give up.
    """

    def step(
        fed: dict[_KeyValueCache, list[Token]], wanted: list[int], writing: list[Branch], paying: list[Branch]
    ) -> None:
        check()
        started = time.perf_counter()
        chosen = choose(_scores(model, fed, wanted), [branch.number for branch in writing])
        for branch, token in zip(writing, chosen, strict=True):
            branch.written.append(token)
        for branch in paying:
            branch.seconds += (time.perf_counter() - started) / len(paying)

    going: list[Branch] = []
    for group in groups:
        memory, common = _KeyValueCache(group.room(max_tokens)), group.prompts[0][: group.common]
        tokens = group.tokens()[prefixes.restore(common, memory) :]
        own = [Branch(len(going) + place, memory, place, prompt) for place, prompt in enumerate(group.prompts)]
        for start in range(0, len(tokens), _CHUNK):
            chunk = tokens[start : start + _CHUNK]
            last = {
                row: own[place]
                for row, (_, at, place) in enumerate(chunk)
                if place != _COMMON and at == len(own[place].prompt) - 1
            }
            step({memory: chunk}, list(last), list(last.values()), own)
        # Only now is it known that nothing in them overflowed.
        prefixes.keep(common, memory)
        going += own
    while True:
        ended = [branch.written[-1] in ends or len(branch.written) >= max_tokens for branch in going]
        yield from (branch for branch, over in zip(going, ended, strict=True) if over)
        if not (going := [branch for branch, over in zip(going, ended, strict=True) if not over]):
            return
        fed: dict[_KeyValueCache, list[Token]] = {}
        for branch in going:
            at = len(branch.prompt) + len(branch.written) - 1
            fed.setdefault(branch.memory, []).append((branch.written[-1], at, branch.place))
        step(fed, list(range(len(going))), going, going)


def _scores(model: Any, fed: dict[_KeyValueCache, list[Token]], wanted: list[int]) -> Any:
    """Those of the token that follows each of the `wanted` among all that are fed."""
    import torch

    with torch.inference_mode():
        for memory, tokens in fed.items():
            memory.admit(tokens)
        ids, positions, _ = torch.tensor([token for tokens in fed.values() for token in tokens]).T
        packed = list(fed), [len(tokens) for tokens in fed.values()]
        states = model.model(ids[None], position_ids=positions[None], use_cache=False, packed=packed)
        return model.lm_head(states.last_hidden_state[0, wanted])
