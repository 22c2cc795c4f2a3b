"""Prints pytrec_eval's mean figures for a qrels file and a run file, as JSON."""

import json
import statistics
import sys
from pathlib import Path

import pytrec_eval

NAMES = {
    "ndcg@10": "ndcg_cut_10",
    "mrr": "recip_rank",
    "map": "map",
    "recall@1": "recall_1",
    "recall@10": "recall_10",
}

qrels = pytrec_eval.parse_qrel(Path(sys.argv[1]).read_text().splitlines())
run = pytrec_eval.parse_run(Path(sys.argv[2]).read_text().splitlines())
by_query = pytrec_eval.RelevanceEvaluator(qrels, set(NAMES.values())).evaluate(run).values()
means = {ours: statistics.mean(q[theirs] for q in by_query) for ours, theirs in NAMES.items()}
print(json.dumps(means))
