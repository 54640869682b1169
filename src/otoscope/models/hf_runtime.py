"""What every transformers model shares: where it runs, and how it decodes."""

import threading
from typing import Any

from otoscope.core.request import Finish, Reply, Request, Usage


def quieten_transformers() -> None:
    """Its progress bars and advice would tear the run's own progress display."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def load_weights(model_class: Any, folder: str, device: str) -> Any:
    import torch

    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    # Most CPUs emulate half precision, several times slower.
    dtype = torch.float32 if device == "cpu" else "auto"
    model, report = model_class.from_pretrained(folder, dtype=dtype, output_loading_info=True)
    # transformers fills missing weights with random numbers and carries on.
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"the checkpoint lacks {len(missing)} weights, such as {missing[0]}")
    return model.to(device).eval()


def complete(model: Any, tokenizer: Any, inputs: Any, request: Request, closed: threading.Event) -> Reply:
    """Decode as the request says, whatever the checkpoint's own generation settings are."""
    import torch

    sampling: dict[str, Any] = {"do_sample": request.temperature > 0}
    if request.temperature > 0:
        sampling |= {"temperature": request.temperature, "top_k": 0, "top_p": 1.0}
    ends = model.generation_config.eos_token_id
    ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
    with torch.inference_mode():
        output = model.generate(
            **inputs.to(model.device),
            **sampling,
            max_new_tokens=request.max_tokens,
            min_length=0,
            num_beams=1,
            repetition_penalty=1.0,
            no_repeat_ngram_size=0,
            eos_token_id=sorted(ends) or None,
            stopping_criteria=[lambda ids, scores, **_: torch.full((len(ids),), closed.is_set(), device=ids.device)],
        )
    prompt_tokens = inputs["input_ids"].shape[1]
    new = output[0, 1 if model.config.is_encoder_decoder else prompt_tokens :].tolist()
    finish = Finish.STOP if new and new[-1] in ends else Finish.LENGTH
    text = tokenizer.decode(new, skip_special_tokens=True).strip()
    # Some chat templates open the thought themselves, so that a reply cut short would look like an answer.
    if tokenizer.decode(inputs["input_ids"][0, -8:]).rstrip().endswith("<think>"):
        text = f"<think>{text}"
    return Reply(text, finish, usage=Usage(prompt_tokens, len(new)))
