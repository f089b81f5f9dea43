"""DT_Team at SemEval-2017 Task 1 (Maharjan et al. 2017). Section numbers are that paper's."""
