"""The pretrained models that bundles are built on, pinned to a revision."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
from tokenizers import Tokenizer

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class Pretrained:
    repository: str
    revision: str

    @staticmethod
    def pinned(repository: str, revision: str) -> "Pretrained":
        """Resolves a branch or tag. The hub's cache names each snapshot's folder after its commit."""
        return Pretrained(repository, Pretrained(repository, revision).file("config.json").parent.name)

    def file(self, name: str) -> Path:
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except (EntryNotFoundError, HfHubHTTPError) as error:
            raise OSError(f"cannot get {name} of {self.repository} at {self.revision} from the hub: {error}") from error

    def tokenizer(self) -> Tokenizer:
        """Returns the tokenizer without the padding and truncation that its file may turn on."""
        tokenizer = Tokenizer.from_file(str(self.file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


SENTENCE_ENCODER = Pretrained("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
QUESTION_ENCODER = Pretrained(
    "ibm-granite/granite-embedding-small-english-r2", "2ab6fa8ea2d674564defd37171ae19079b864b33"
)
LARGE_ENCODER = Pretrained("ibm-granite/granite-embedding-english-r2", "47ea694b257b703fee9253d75c2b1f2985180498")
MULTILINGUAL_ENCODER = Pretrained(
    "ibm-granite/granite-embedding-97m-multilingual-r2", "d0638e6c9b1f30388df3fd3187951b547c422883"
)
CROSS_ENCODER = Pretrained("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
