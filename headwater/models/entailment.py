"""A local entailment model, run with Transformers. Its scores are kept in the user's cache folder."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from headwater.graph.entailment.model import EntailmentModel, Pair, Scores
from headwater.graph.errors import HeadwaterError
from headwater.loaders.options import Progress
from headwater.models.options import DEFAULT_ENTAILMENT_MODEL, ModelOptions

_BATCH_PAIRS = 8  # A CPU gains little from more, and progress would be reported less often.
_MAX_TOKENS = 512  # The longest input on which these models are trained.
_LIBRARIES = ("torch", "transformers")


def entailment_model(options: ModelOptions, progress: Progress) -> EntailmentModel | None:
    """Return the model that the options ask for, if any. Naming a model asks for it."""
    if not options.entail and options.entail_model is None:
        return None
    if not all(map(find_spec, _LIBRARIES)):
        raise HeadwaterError("--entail needs the `models` extra: run `pip install '.[models]'` in Headwater's folder.")
    return LocalEntailmentModel(options.entail_model or DEFAULT_ENTAILMENT_MODEL, progress)


def model_identity(name: str) -> list[object]:
    """Return a key that identifies the model. A folder's model can be replaced under the same name."""
    files = sorted(filter(Path.is_file, Path(name).glob("*")))
    return [name, *((str(file.resolve()), file.stat().st_mtime_ns) for file in files)]


class LocalEntailmentModel:
    """`name` is a name on the Hugging Face Hub, or a folder. The model is loaded when a pair is not in the cache."""

    def __init__(self, name: str, progress: Progress | None = None) -> None:
        self._name, self._progress = name, progress or (lambda *_: None)
        self.english_only = name == DEFAULT_ENTAILMENT_MODEL  # Another model's languages are the user's choice.
        self._cache = ScoreCache(name)
        self._lock = threading.Lock()  # A tokenizer cannot be used by two threads at once.

    def score(self, pairs: Sequence[Pair]) -> list[Scores]:
        with self._lock:
            known = self._cache.read(pairs)
            # Pairs of like length go together, since a batch is padded to its longest.
            missing = sorted(set(pairs) - known.keys(), key=lambda pair: (sum(map(len, pair)), pair))
            for done in range(0, len(missing), _BATCH_PAIRS):
                batch = missing[done : done + _BATCH_PAIRS]
                scored = dict(zip(batch, self._classifier(batch), strict=True))
                self._cache.write(scored)
                known |= scored
                self._progress("Checking entailment", done + len(batch), len(missing))
            return [known[pair] for pair in pairs]

    @cached_property
    def _classifier(self) -> Callable[[Sequence[Pair]], list[Scores]]:
        self._progress("Loading the entailment model", 0, 1)
        return load_classifier(self._name)


def load_classifier(name: str) -> Callable[[Sequence[Pair]], list[Scores]]:
    """Return a function that scores one batch. Only safetensors weights are read, and no code of the model's is run."""
    try:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        labels = {str(label).lower(): int(index) for index, label in config.id2label.items()}
        if not labels.keys() >= set(Scores._fields):
            raise ValueError("it has no labels named entailment and contradiction")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        # Half-precision weights are several times slower on a CPU.
        model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
        if loading["missing_keys"]:
            raise ValueError("some of its weights are missing, so its scores would be random")
    except Exception as error:  # The libraries raise many unrelated types for a missing or damaged file.
        reason = str(error).strip().partition("\n")[0]
        raise HeadwaterError(
            f"The entailment model {name} cannot be loaded: {reason.rstrip('.')}. --entail-model takes the name on "
            "the Hugging Face Hub, or the folder, of a three-label NLI model with safetensors weights."
        ) from error

    def classify(batch: Sequence[Pair]) -> list[Scores]:
        # The tokenizer refuses a lone surrogate. A separator token in ledger text must stay text.
        texts = [[text.encode(errors="replace").decode() for text in side] for side in zip(*batch, strict=True)]
        options: dict[str, Any] = {"padding": True, "truncation": True, "split_special_tokens": True}
        inputs = tokenizer(*texts, max_length=_MAX_TOKENS, return_tensors="pt", **options)
        with torch.inference_mode():
            rows = model(**inputs).logits.softmax(-1).tolist()
        return [Scores(*(row[labels[field]] for field in Scores._fields)) for row in rows]

    return classify


class ScoreCache:
    """Scores by a hash of the model and the pair. No ledger text is stored, and a cache that fails is passed over."""

    def __init__(self, name: str) -> None:
        self._path = user_cache_path("headwater") / "entailment.db"
        self._model = model_identity(name)

    def read(self, pairs: Sequence[Pair]) -> dict[Pair, Scores]:
        query = "SELECT entailment, contradiction FROM scores WHERE key = ?"
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as database:
            rows = {pair: database.execute(query, [self._key(pair)]).fetchone() for pair in pairs}
            return {pair: Scores(*row) for pair, row in rows.items() if row}
        return {}

    def write(self, scored: dict[Pair, Scores]) -> None:
        rows = [(self._key(pair), *scores) for pair, scores in scored.items()]
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, entailment, contradiction)")
        return database

    def _key(self, pair: Pair) -> bytes:
        return hashlib.sha256(json.dumps([self._model, pair]).encode()).digest()
