"""Records what the local models' PyTorch originals say, for tests/libs/test_local_models.py.

    PYTHONPATH=libs python scripts/record_model_outputs.py

Run it when a model changes, in an environment of its own with `torch`, `transformers` and
`platformdirs`. It uses nothing of Ibid's conversion, only the models' names.
"""

import json
import runpy
from pathlib import Path

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

ROOT = Path(__file__).parents[1]
RECORD = ROOT / "tests/libs/pytorch_outputs.json"
KEPT = 48  # numbers of each vector

_HISTORY = " ".join(f"In {1900 + n} the ferry carried {7 * n + 3} carts." for n in range(34))
PAIRS = [
    ("The harbour bridge opened in March 1932.", "The bridge opened in 1932."),
    ("The harbour bridge opened in March 1932.", "The bridge never opened."),
    ("The harbour bridge opened in March 1932.", "The bridge is painted grey."),
    ("Revenue rose 12% to €4.1 billion, while costs fell.", "Revenue went up."),
    ("Revenue rose 12% to €4.1 billion, while costs fell.", "Costs rose."),
    ("Zoë Müller's café (北京) sells naïve art — and tea.", "Zoë Müller sells tea."),
    ("The drug is safe for adults if it is taken with food.", "The drug is safe for children."),
    ("Otters eat fish, frogs and crabs.", "What do otters eat?"),
    ("Copper conducts electricity well.", "What do otters eat?"),
    # Long enough for DeBERTa's distances to share buckets.
    (f"The ferry was built in Leith. {_HISTORY}", "The ferry was built in Leith."),
    (f"The ferry was built in Leith. {_HISTORY}", "The ferry was built in Oslo."),
]


def run(model, kind, inputs):
    name = {"pretrained_model_name_or_path": model.repository, "revision": model.revision}
    tokenizer, network = AutoTokenizer.from_pretrained(**name), kind.from_pretrained(**name).eval()
    with torch.no_grad():
        return network.config, [network(**tokenizer(*x, return_tensors="pt")) for x in inputs]


def main() -> None:
    models = runpy.run_path(str(ROOT / "libs/ibid/local_models/catalogue.py"))["MODELS"]
    config, judged = run(models["entailment"], AutoModelForSequenceClassification, PAIRS)
    order = [config.label2id[label] for label in ("entailment", "neutral", "contradiction")]
    _, ranked = run(
        models["reranker"], AutoModelForSequenceClassification, [p[::-1] for p in PAIRS]
    )
    _, embedded = run(models["embedder"], AutoModel, [[f"passage: {text}"] for text, _ in PAIRS])
    rows = []
    for pair, nli, rank, tokens in zip(PAIRS, judged, ranked, embedded, strict=True):
        vector = tokens.last_hidden_state[0].mean(0)
        rows.append(
            {
                "pair": pair,
                "entailment": rounded(nli.logits[0].softmax(0)[order]),
                "relevance": rounded(rank.logits[0])[0],
                "embedding": rounded((vector / vector.norm())[:KEPT]),
            }
        )
    RECORD.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


def rounded(values) -> list[float]:
    return [round(value, 4) for value in values.tolist()]


if __name__ == "__main__":
    main()
