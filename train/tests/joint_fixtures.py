"""A BERT small enough to train in a test, and model-written triples for it.

As a script, for onnx/joint_test.go: installs a bundle of each variant in the MATCH2_HOME it is given, reads
requests from standard input, and prints PyTorch's scores for them by the bundle's name. Further arguments name
the only bundles to make.
"""

import json
import string
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import BertWordPieceTokenizer

from match2_train.hub import Pretrained
from match2_train.joint.export import export_joint
from match2_train.joint.loop import Cutter, new_model, score
from match2_train.joint.presets import SIMILARITIES, VARIANTS, Settings
from match2_train.joint.triples import Triple

L, H, HEADS, POSITIONS = 2, 16, 2, 256
TINY_BERT = Pretrained("tiny-bert", "0" * 40)
SETTINGS = Settings(question_tokens=12, answer_tokens=20, batch=8, encoder=TINY_BERT)
VERBS, THINGS = ["install", "remove", "update", "restart"], ["printer", "router", "browser", "camera", "server"]


def triples():
    """Each question has its duplicate, and an archived question about another verb and thing."""
    topics = list(product(VERBS, THINGS))
    return [
        Triple(f"{verb} {thing}", "How do I {} the {}?".format(*other), "Choose {} on the {}.".format(*other), label)
        for i, (verb, thing) in enumerate(topics)
        for other, label in [(topics[i], True), (topics[i - 6], False)]
    ]


def write_tiny_bert(root):
    """Lays it out as MATCH2_HOME/pretrained does, and returns a stand-in for Pretrained.file."""
    folder = root / TINY_BERT.repository / TINY_BERT.revision
    folder.mkdir(parents=True)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *VERBS, *THINGS, "how", "do", "the", "choose", "on", *"?."]
    words += [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    BertWordPieceTokenizer({word: i for i, word in enumerate(words)}).save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": H, "num_hidden_layers": L, "num_attention_heads": HEADS, "intermediate_size": 2 * H}
    sizes |= {"vocab_size": len(words), "max_position_embeddings": POSITIONS, "type_vocab_size": 2}
    (folder / "config.json").write_text(json.dumps(sizes | {"layer_norm_eps": 1e-12, "id2label": {"0": "score"}}))

    torch.manual_seed(0)
    tables = {"word": len(words), "position": POSITIONS, "token_type": 2}
    tensors = {f"bert.embeddings.{name}_embeddings.weight": torch.randn(rows, H) for name, rows in tables.items()}
    shapes = {"bert.embeddings.LayerNorm": (H,), "bert.pooler.dense": (H, H), "classifier": (1, H)}
    square = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    layer = dict.fromkeys(square, (H, H)) | {"intermediate.dense": (2 * H, H), "output.dense": (H, 2 * H)}
    layer |= {"attention.output.LayerNorm": (H,), "output.LayerNorm": (H,)}
    shapes |= {f"bert.encoder.layer.{i}.{name}": shape for i in range(L) for name, shape in layer.items()}
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = 0.2 * torch.randn(shape) + 0.5 * (len(shape) == 1)
        tensors[f"{name}.bias"] = 0.1 * torch.randn(shape[0])
    save_file(tensors, folder / "model.safetensors")
    return lambda _, name: folder / name


@torch.no_grad()
def scrambled(**changes):
    """Returns a model whose two BERTs differ, and in which no bias or statistic is at its neutral value."""
    model = new_model(replace(SETTINGS, **changes)).cpu()
    for parameter in model.parameters():
        parameter += 0.05 * torch.randn_like(parameter)
    # Statistics that fit the similarity function let its values reach the score.
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm1d):
            module.momentum = 1.0
    model.train()(list(map(Cutter(model.settings), triples())))
    return model.eval()


def main(home, only):
    Pretrained.file = write_tiny_bert(home / "pretrained")
    lists = [
        [Triple(request["query"], c["question"], c["answer"], False) for c in request["candidates"]]
        for request in json.load(sys.stdin)
    ]
    settings = {name: {"similarity": name} for name in SIMILARITIES}
    settings |= {name: {"variant": name} for name in VARIANTS if name != "match2"}
    scores = {}
    for name in only or settings:
        export_joint(model := scrambled(**settings[name]), home / "models" / name)
        scores[name] = [score(model, rows).double().sigmoid().tolist() for rows in lists]
    json.dump(scores, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
