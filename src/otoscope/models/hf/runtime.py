"""What every transformers model shares: where it runs, how much it holds, and how it decodes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from otoscope.core.errors import CallFailed, RunStopped, TooLong
from otoscope.core.request import Finish, Reply, Request, Usage
from otoscope.models.base import LocalModel, require
from otoscope.models.hf import onednn as hf_onednn
from otoscope.models.hf.thinking import reply_text
from otoscope.models.hf.torchvision_check import set_aside_if_broken

_END_OF_TURN = ("<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<end_of_turn>", "<turn|>")
"""Some checkpoints, the Omni models among them, list no such token, and would write on into the next turn."""
OUT_OF_MEMORY = re.compile("out of memory|(can't|failed to) allocated? memory|CUBLAS_STATUS_ALLOC_FAILED", re.I)
STEP_SECONDS = ("second_per_grid_ts", "video_second_per_grid")
"""The inputs that give the length of one step of a video."""


def quieten_transformers() -> None:
    """Its progress bars and advice would tear the run's own progress display. Call it before any import of it."""
    set_aside_if_broken()
    from transformers.utils import logging

    logging.set_verbosity_error()
    # `disable_progress_bar` would also hide the progress of every later download.
    logging.set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))


def load_tokenizer(folder: str) -> Any:
    from transformers import AutoTokenizer

    # Where mistral-common is installed for Voxtral, it would take over Mistral's text models and change their prompts.
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, mistral_format=False)
    # Without its files, transformers makes a tokenizer that turns every prompt into nothing.
    if len(tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()) < 2:
        raise ValueError("the checkpoint has no vocabulary; save the tokenizer beside the model")
    return tokenizer


def load_template(folder: str, tokenizer: Any) -> Any:
    """The processor's chat template, which knows media, where it has one apart from the tokenizer's."""
    from transformers import ProcessorMixin

    settings, _ = ProcessorMixin.get_processor_dict(folder)
    template = settings.get("chat_template") or tokenizer.chat_template
    return template["default"] if isinstance(template, dict) else template


def load_weights(model_class: Any, config: Any, tokenizer: Any, folder: str, device: str) -> Any:
    import torch

    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    elif device.startswith("cuda") and not torch.cuda.is_available():
        raise ValueError(f"PyTorch finds no GPU for --device {device}")
    # Straight onto the GPU, since a machine may have less memory than its GPU has.
    placement = {} if device == "cpu" else {"device_map": device}
    require(f"--device {device}", *["accelerate"] * bool(placement))
    model, report = model_class.from_pretrained(
        folder,
        config=config,
        dtype=_precision(device),
        output_loading_info=True,
        trust_remote_code=False,
        # If it found the adapter itself, it would report on the adapter's weights in place of the model's.
        adapter_kwargs={"subfolder": "no-adapter"},
        **placement,
    )
    # transformers fills missing weights with random numbers and carries on.
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"the checkpoint lacks {len(missing)} weights, such as {missing[0]}")
    if (Path(folder) / "adapter_config.json").is_file():
        require(f"the adapter in {folder}", "peft", extra="audio")
        model.load_adapter(folder)
    model.generation_config = _plain_decoding(model.generation_config, tokenizer)
    if device == "cpu" and model.dtype == torch.float32 and hf_onednn.pays():
        hf_onednn.reroute(model)
    return model.eval()


def _precision(device: str) -> str:
    # Most CPUs emulate half precision, several times slower.
    return "float32" if device == "cpu" else "auto"


def _plain_decoding(own: Any, tokenizer: Any) -> Any:
    """Of a checkpoint's own settings, only the tokens that start and end a reply.

    Overriding the others one by one would miss some of the dozens that change what is written.
    """
    from transformers import GenerationConfig

    ends = end_tokens(own.eos_token_id, tokenizer)
    kept = ("bos_token_id", "pad_token_id", "decoder_start_token_id", "forced_bos_token_id")
    return GenerationConfig(
        eos_token_id=ends or None, use_cache=True, **{name: getattr(own, name, None) for name in kept}
    )


def end_tokens(stated: int | list[int] | None, tokenizer: Any) -> list[int]:
    """`stated` are the checkpoint's own."""
    listed = stated if isinstance(stated, list) else [stated]
    # mistral-common's tokenizer has no added tokens, and its own end of a turn is `eos_token`.
    added = {} if callable(tokenizer.added_tokens_decoder) else tokenizer.get_added_vocab()
    found = {*listed, tokenizer.eos_token_id, *map(added.get, _END_OF_TURN)}
    return sorted(token for token in found if token is not None)


def complete(model: Any, tokenizer: Any, inputs: Mapping[str, Any], request: Request, owner: LocalModel) -> Reply:
    """Decode as the request says. A prompt that does not fit raises `TooLong`; it is never cut."""
    import torch

    prompt = inputs["input_ids"][0].tolist()
    require_room(len(prompt), model.config, tokenizer, request, owner.name)

    def watch(_: Any, scores: Any) -> Any:
        owner.require_open()
        return checked_scores(scores, owner)

    sampling: dict[str, Any] = {"do_sample": request.temperature > 0}
    if request.temperature > 0:
        sampling |= {"temperature": float(request.temperature), "top_k": 0}
    try:
        with torch.inference_mode(), _seeded(request.seed, model.device):
            output = model.generate(
                **{name: _placed(name, value, model) for name, value in inputs.items()},
                **sampling,
                max_new_tokens=request.max_tokens,
                logits_processor=[watch],
            )
    except RuntimeError as error:
        if not (isinstance(error, torch.OutOfMemoryError) or OUT_OF_MEMORY.search(str(error))):
            raise
        output = None
    if output is None:
        # Only here is the error gone, and with it the tensors that its traceback held.
        torch.cuda.empty_cache()
        raise TooLong(f"{owner.name} ran out of memory on {len(prompt)} tokens")
    written = output[0, 1 if model.config.is_encoder_decoder else len(prompt) :].tolist()
    return as_reply(tokenizer, prompt, written, model.generation_config.eos_token_id or [])


@contextmanager
def _seeded(seed: int | None, device: Any) -> Iterator[None]:
    """`generate` takes no generator, so the process's own is seeded, and then put back as it was."""
    import torch

    own = {"devices": []} if device.type == "cpu" else {"devices": [device], "device_type": device.type}
    with torch.random.fork_rng(enabled=seed is not None, **own):
        if seed is not None:
            (torch.default_generator if device.type == "cpu" else torch).manual_seed(seed)
        yield


def checked_scores(scores: Any, owner: LocalModel) -> Any:
    # The best of scores that overflowed is token 0, which would be marked as the model's answer.
    if scores.isnan().any():
        raise not_a_number(owner.name)
    return scores


def not_a_number(name: str) -> CallFailed:
    return CallFailed(f"{name} computed NaN; its weights are damaged, or overflow in half precision")


def as_reply(tokenizer: Any, prompt: list[int], written: list[int], ends: list[int]) -> Reply:
    return reply_of(len(prompt), written, ends, lambda said: reply_text(tokenizer, prompt, said))


def reply_of(prompt_tokens: int, written: list[int], ends: list[int], decode: Callable[[list[int]], str]) -> Reply:
    ended = bool(written) and written[-1] in ends
    text = decode(written[:-1] if ended else written)
    return Reply(text, Finish.STOP if ended else Finish.LENGTH, usage=Usage(prompt_tokens, len(written)))


def _placed(name: str, value: Any, model: Any) -> Any:
    if isinstance(value, bool):
        return value
    # In half precision, the picture of a long video would drift from its sound by seconds.
    is_feature = value.is_floating_point() and name not in STEP_SECONDS
    return value.to(model.device, model.dtype if is_feature else value.dtype)


def require_room(tokens: int, config: Any, tokenizer: Any, request: Request, name: str) -> None:
    """A prompt may be as long as the model was trained for, less what its reply may need."""
    text_config = config.get_text_config()
    context = getattr(text_config, "max_position_embeddings", None) or getattr(text_config, "n_positions", None)
    context = int(context or tokenizer.model_max_length)
    reply = 0 if config.is_encoder_decoder else request.max_tokens
    if reply >= context:
        raise RunStopped(f"{name} holds {context} tokens in all; set --max-tokens well below that")
    require_within(tokens, context - reply, name)


def require_within(tokens: int, room: int | None, name: str) -> None:
    if room and tokens > room:
        raise TooLong(f"{tokens} tokens do not fit the {room} that {name} takes", excess=tokens / room)
