"""Joint Match², as published by Wang et al. (SIGIR 2020), with the paper's ablations and baselines."""
