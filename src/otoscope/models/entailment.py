"""The local grader's model: whether one English text follows from another."""

from typing import TYPE_CHECKING

from otoscope.core.errors import RunStopped
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.models.base import Identity, LocalModel, ModelOptions

if TYPE_CHECKING:
    from tokenizers import Tokenizer

    from otoscope.models.deberta import DebertaClassifier

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
"""Fixed, so that a score does not move when the repository does."""
_LABELS = ("entailment", "neutral", "contradiction")
_MOST_TOKENS = 384


class Entailment(LocalModel):
    """A request's two parts are the premise and the hypothesis. The reply is a label, with its probability."""

    accepts = Capabilities(frozenset({"text"}))
    _classifier: "DebertaClassifier"
    _tokenizer: "Tokenizer"

    def __init__(self, options: ModelOptions) -> None:
        super().__init__("the local grader")
        self._cache = options.cache

    def identity(self) -> Identity:
        return {"model": "local", "weights": REPOSITORY, "revision": REVISION}

    def load(self) -> None:
        try:
            from tokenizers import Tokenizer

            from otoscope.models.checkpoint import find_checkpoint
            from otoscope.models.deberta import DebertaClassifier

            checkpoint = find_checkpoint(f"{REPOSITORY}@{REVISION}", self._cache)
            self._tokenizer = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self._classifier = DebertaClassifier(
                checkpoint.folder / "model.safetensors", checkpoint.read("config.json")
            )
        except Exception as error:  # the hub, the tokenizer and the weights each raise their own
            cause = str(error).partition(". Check the name")[0] or type(error).__name__
            raise RunStopped(
                f"the local grader could not be loaded: {cause}. It needs 380 MB from Hugging Face once, or a copy "
                "of them under HF_HOME. Or name another with --grader MODEL, or keep the scoring rules' guesses with "
                "--grader rules"
            ) from error

    def generate(self, request: Request) -> Reply:
        premise, hypothesis = (str(part).encode(errors="replace").decode() for part in request.parts)
        probabilities = self._classifier.probabilities(self._tokenizer.encode(premise, hypothesis).ids)
        return Reply(_LABELS[probabilities.argmax()], value=round(float(probabilities.max()), 4))
