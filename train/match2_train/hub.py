"""The pretrained models that bundles are built on, pinned to a revision."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class Pretrained:
    repository: str
    revision: str

    def file(self, name: str) -> Path:
        return Path(hf_hub_download(self.repository, name, revision=self.revision))

    def tokenizer(self) -> Tokenizer:
        """Returns the tokenizer without the padding and truncation that its file may turn on."""
        tokenizer = Tokenizer.from_file(str(self.file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


SENTENCE_ENCODER = Pretrained("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
CROSS_ENCODER = Pretrained("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
